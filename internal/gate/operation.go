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

// key stands for one tip of one ref. Its first half stands for the ref alone.
type key [32]byte

const refHalf = len(key{}) / 2

func keyOf(ref proof.RefName, old proof.ID) (k key) {
	ofRef, ofTip := sha256.Sum256([]byte(ref)), sha256.Sum256([]byte(old))
	copy(k[:refHalf], ofRef[:])
	copy(k[refHalf:], ofTip[:])
	return k
}

const (
	operationsDir = "operations"
	operationLife = time.Hour
)

// seen is the file of the sorted keys that an operation has kept and logged. Older git runs a hook for each ref of a
// large operation, so a look-up must not read it whole. If the file fails, a change is only kept and logged twice.
type seen struct {
	dir   state.Dir
	name  string
	file  *os.File
	count int
}

func (o Operation) seen(dir state.Dir) *seen {
	s := &seen{dir: dir}
	if o == "" {
		return s
	}
	s.name = operationsDir + "/" + state.Name(string(o))
	if !dir.Fresh(s.name, operationLife) {
		return s
	}
	if file, err := os.Open(dir.Path(s.name)); err == nil {
		size, _ := file.Seek(0, io.SeekEnd)
		s.file, s.count = file, int(size)/len(key{})
	}
	return s
}

func (s *seen) close() {
	if s.file != nil {
		_ = s.file.Close()
	}
}

func (s *seen) at(i int) (k key) {
	_, _ = s.file.ReadAt(k[:], int64(i*len(k)))
	return k
}

func (s *seen) hasPrefix(prefix []byte) bool {
	_, found := sort.Find(s.count, func(i int) int {
		k := s.at(i)
		return bytes.Compare(prefix, k[:len(prefix)])
	})
	return found
}

func (s *seen) has(k key) bool { return s.hasPrefix(k[:]) }

func (s *seen) add(keys []key) {
	if s.name == "" {
		return
	}
	earlier := make([]byte, s.count*len(key{}))
	if n, _ := s.file.ReadAt(earlier, 0); n == len(earlier) {
		for k := range slices.Chunk(earlier, len(key{})) {
			keys = append(keys, key(k))
		}
	}
	slices.SortFunc(keys, func(a, b key) int { return bytes.Compare(a[:], b[:]) })
	content := make([]byte, 0, len(keys)*len(key{}))
	for _, k := range keys {
		content = append(content, k[:]...)
	}
	s.dir.Sweep(operationsDir, operationLife)
	_ = s.dir.Write(s.name, content)
}

// HasKept reports whether the operation has kept a tip of the ref. It starts no git.
func (o Operation) HasKept(dir state.Dir, ref proof.RefName) bool {
	s := o.seen(dir)
	defer s.close()
	k := keyOf(ref, "")
	return s.hasPrefix(k[:refHalf])
}
