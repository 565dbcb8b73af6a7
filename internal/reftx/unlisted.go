package reftx

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// addUnlisted adds to refs those that git is about to drop under a name that it does not list.
func (f files) addUnlisted(ctx context.Context, refs map[proof.RefName]proof.Ref, lines []Line) error {
	var others []proof.RefName
	for _, line := range lines {
		if _, listed := refs[line.Ref]; listed || !line.MayDrop() || !line.Deletes() && !f.has(line.Ref) {
			continue
		}
		// This check is a little stricter than git. That does no harm: the ref is then read from its file.
		if plumbing.ReferenceName(line.Ref).Validate() == nil {
			others = append(others, line.Ref)
			continue
		}
		id, err := f.readInvalid(line.Ref)
		if err != nil {
			return err
		}
		refs[line.Ref] = proof.Ref{Name: line.Ref, ID: id}
	}
	found, err := f.Lookup(ctx, others...)
	if err != nil || len(found) == 0 {
		return err
	}
	all, err := f.Refs(ctx)
	for name, id := range found {
		refs[name] = f.listedSpelling(all, proof.Ref{Name: name, ID: id})
	}
	return err
}

// listedSpelling returns the listed spelling of a ref. Where the file system ignores case, git branch -D Topic deletes topic.
// Some also take an accented letter and its decomposed form for the same.
func (f files) listedSpelling(listed []proof.Ref, ref proof.Ref) proof.Ref {
	file, _ := os.Stat(f.path(ref.Name)) // No file is the same as a missing one.
	for _, other := range listed {
		if other.ID != ref.ID {
			continue
		}
		if otherFile, _ := os.Stat(f.path(other.Name)); git.Fold(other.Name) == git.Fold(ref.Name) || os.SameFile(file, otherFile) {
			return other
		}
	}
	return ref
}

// readInvalid returns the value of a ref whose name is not valid, which no command of git will print. It is zero if the ref
// is missing, symbolic or garbled.
func (f files) readInvalid(name proof.RefName) (proof.ID, error) {
	loose, err := os.ReadFile(f.path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		var id proof.ID
		if fields := strings.Fields(string(loose)); len(fields) > 0 {
			id, _ = proof.ParseID(strings.ToLower(fields[0]))
		}
		return id, err
	}
	packed, err := os.ReadFile(f.path("packed-refs"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	for line := range strings.Lines(string(packed)) {
		if value, ref, _ := strings.Cut(line, " "); ref == string(name)+"\n" {
			return proof.ParseID(value)
		}
	}
	return "", nil
}
