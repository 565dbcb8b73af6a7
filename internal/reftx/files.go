package reftx

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// files is a repository whose refs are loose files and packed-refs. Its lock files tell what git is doing.
type files struct {
	*git.Repo
	dir string
}

func (f files) path(name proof.RefName) string { return filepath.Join(f.dir, string(name)) }

func (f files) has(name proof.RefName) bool {
	_, err := os.Lstat(f.path(name))
	return err == nil
}

// dropNoOps leaves out the lines that change no ref.
func (f files) dropNoOps(lines []Line) []Line {
	_, notLink := os.Readlink(f.path("packed-refs")) // The lock on a link is beside its target.
	packedLocked := f.has("packed-refs.lock") || notLink == nil
	lines = slices.DeleteFunc(lines, func(l Line) bool {
		switch {
		case l.Symbolic:
			return false
		case l.Deletes():
			// Every deletion locks packed-refs. This is a verify, or the pruning of a loose ref that has been packed.
			return !packedLocked && f.has(l.Ref+".lock")
		default:
			// Every update locks its ref. This is pack-refs, which may report a value that the ref has since left.
			return packedLocked && l.Old == "" && !f.has(l.Ref+".lock")
		}
	})
	if f.onlyPrunes(lines) {
		return nil
	}
	return lines
}

// onlyPrunes recognises pruning while some other process holds the lock on packed-refs. The real deletion of a ref
// that is both loose and packed looks the same, but a nested transaction without old values has come before it.
func (f files) onlyPrunes(lines []Line) bool {
	isOther := func(l Line) bool { return l.Old == "" || l.Symbolic || !l.Deletes() || !f.has(l.Ref) }
	if len(lines) == 0 || slices.ContainsFunc(lines, isOther) {
		return false
	}
	packed, err := os.ReadFile(f.path("packed-refs"))
	return err == nil && !slices.ContainsFunc(lines, func(l Line) bool {
		return !bytes.Contains(packed, fmt.Appendf(nil, "%s %s\n", l.Old, l.Ref))
	})
}
