package gate

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
	"slices"
	"sort"
	"strings"
	"time"

	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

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
	dir  state.Dir
	name string
	// file is nil if there is none to read.
	file *os.File
	size int64
}

func (o Operation) keptKeys(dir state.Dir) keptKeys {
	if o == "" {
		return keptKeys{}
	}
	k := keptKeys{dir: dir, name: operationsDir + "/" + state.Name(string(o))}
	if !dir.Fresh(k.name, operationLifetime) {
		return k
	}
	if file, err := os.Open(dir.Path(k.name)); err == nil {
		k.file = file
		k.size, _ = file.Seek(0, io.SeekEnd) // After a failure it is empty.
	}
	return k
}

func (k keptKeys) close() {
	if k.file != nil {
		_ = k.file.Close() // Nothing was written through it.
	}
}

func (k keptKeys) has(prefix []byte) bool {
	if k.file == nil {
		return false
	}
	_, found := sort.Find(int(k.size/keySize), func(i int) int {
		var key [keySize]byte
		_, _ = k.file.ReadAt(key[:], int64(i)*keySize) // Zeros are nobody's key.
		return bytes.Compare(prefix, key[:len(prefix)])
	})
	return found
}

func (k keptKeys) add(keys [][]byte) {
	if k.name == "" {
		return
	}
	if k.file != nil {
		earlier := make([]byte, k.size/keySize*keySize)
		if _, err := k.file.ReadAt(earlier, 0); err == nil {
			keys = slices.AppendSeq(keys, slices.Chunk(earlier, keySize))
		}
	}
	slices.SortFunc(keys, bytes.Compare)
	// A busy server has thousands of these files, so only one operation in sixteen looks at them all.
	if strings.HasSuffix(k.name, "0") {
		k.dir.RemoveOlder(operationsDir, operationLifetime)
	}
	_ = k.dir.Write(k.name, bytes.Join(keys, nil))
}

// HasKept reports whether the operation has kept a tip of the ref. It starts no git.
func (o Operation) HasKept(dir state.Dir, ref proof.RefName) bool {
	kept := o.keptKeys(dir)
	defer kept.close()
	return kept.has(keyOf(ref, "")[:keySize/2])
}
