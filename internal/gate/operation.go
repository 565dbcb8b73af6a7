package gate

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"io"
	"os"
	"slices"
	"sort"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Operation names one run of git or of guard, so that a change is kept and logged once however many hooks see it.
// It has no bearing on any verdict. The zero value is an operation that cannot be recognised again.
type Operation string

// operationVariable hands a command's operation to the hooks of the git that it starts.
const operationVariable = "GUARD_OPERATION"

// NewOperation returns the operation of one of guard's own commands.
func NewOperation() Operation { return Operation(rand.Text()) }

// Variable returns the environment entry that makes a git part of the operation.
func (o Operation) Variable() string { return operationVariable + "=" + string(o) }

// OperationOf returns the operation that a hook runs in. It is a command's only if that command started git.
func OperationOf(env git.Env, caller git.Caller) Operation {
	if inherited := env.Value(operationVariable); inherited != "" {
		return Operation(inherited)
	}
	if caller.ID == "" {
		return ""
	}
	host, _ := os.Hostname() // Nodes on shared storage count their processes separately.
	return Operation(host + " " + caller.ID)
}

// keyOf stands for one tip of one ref. Its first half stands for the ref alone.
func keyOf(ref proof.RefName, old proof.ID) []byte {
	ofRef, ofTip := sha256.Sum256([]byte(ref)), sha256.Sum256([]byte(old))
	return slices.Concat(ofRef[:keySize/2], ofTip[:keySize/2])
}

const (
	keySize           = 32
	operationsDir     = "operations"
	operationLifetime = time.Hour
)

// keptKeys is the file of the sorted keys that an operation has kept and logged. Older git runs a hook for each ref of a
// large operation, so a look-up must not read it whole. If the file fails, a change is only kept and logged twice.
type keptKeys struct {
	*os.File // A nil file fails every call, and so reads as empty.
	dir      state.Dir
	name     string
	size     int64
}

func (o Operation) keptKeys(dir state.Dir) keptKeys {
	k := keptKeys{dir: dir}
	if o == "" {
		return k
	}
	if k.name = operationsDir + "/" + state.Name(string(o)); dir.Fresh(k.name, operationLifetime) {
		k.File, _ = os.Open(dir.Path(k.name))
		k.size, _ = k.Seek(0, io.SeekEnd)
	}
	return k
}

func (k keptKeys) has(prefix []byte) bool {
	_, found := sort.Find(int(k.size/keySize), func(i int) int {
		var key [keySize]byte
		_, _ = k.ReadAt(key[:], int64(i)*keySize)
		return bytes.Compare(prefix, key[:len(prefix)])
	})
	return found
}

func (k keptKeys) add(keys [][]byte) {
	if k.name == "" {
		return
	}
	earlier := make([]byte, k.size/keySize*keySize)
	if n, _ := k.ReadAt(earlier, 0); n == len(earlier) {
		keys = slices.AppendSeq(keys, slices.Chunk(earlier, keySize))
	}
	slices.SortFunc(keys, bytes.Compare)
	k.dir.RemoveOlder(operationsDir, operationLifetime)
	_ = k.dir.Write(k.name, bytes.Join(keys, nil))
}

// HasKept reports whether the operation has kept a tip of the ref. It starts no git.
func (o Operation) HasKept(dir state.Dir, ref proof.RefName) bool {
	kept := o.keptKeys(dir)
	defer kept.Close()
	return kept.has(keyOf(ref, "")[:keySize/2])
}
