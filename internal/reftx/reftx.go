// Package reftx turns the input of reference-transaction into the updates that are really about to happen.
//
// git tells this hook less than it seems to: old values are often zeros, packing a ref looks like deleting it, and
// so does renaming it. These rules rest on behaviour that git does not document, so tests pin them on each release.
package reftx

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/proof"
)

// The states in which guard acts.
const (
	Prepared  = "prepared"
	Committed = "committed"
)

// Line is an update as git reports it. Its Old is only what the command claimed, if anything.
type Line struct {
	proof.Update
	// Symbolic says that the ref becomes a symbolic ref. That drops its tip, so New is zero.
	Symbolic bool
}

// Read returns the lines about refs that hold work or can vouch for it: first those that the shim had read already,
// and then the rest.
func Read(early []string, rest io.Reader) ([]Line, error) {
	return input.Read(io.MultiReader(strings.NewReader(string(git.Lines("", early))), rest), parse)
}

func parse(text string) (Line, bool, error) {
	old, new, ref, err := input.Fields(text)
	if name := proof.RefName(ref); err != nil || !name.HoldsWork() && name.Kind() != proof.Tracking {
		return Line{}, false, err
	}
	none := strings.Repeat("0", 40)
	line := Line{Symbolic: strings.HasPrefix(new, "ref:")}
	if line.Symbolic {
		new = none
	}
	if strings.HasPrefix(old, "ref:") {
		old = none
	}
	line.Update, err = input.Update(old, new, ref)
	// git deletes a ref whose name it would never create, such as the "main 2" that a sync tool leaves, if it is a plain path.
	if errors.Is(err, input.ErrRefName) && line.Deletes() && path.Clean(ref) == ref && !strings.ContainsRune(ref, 0) {
		err = nil
	}
	return line, true, err
}

// MayDrop reports whether the line could delete a branch, or delete or move a tag or an archive.
func (l Line) MayDrop() bool {
	return l.Ref.HoldsWork() && (l.Deletes() || l.Ref.Kind() != proof.Branch)
}

// Transaction is what a prepared transaction does.
type Transaction struct {
	// Updates have the old values that the refs really have.
	Updates []proof.Update
	// Renaming says that git is renaming a branch. Updates then holds only the branch that this overwrites, if any.
	Renaming bool
	// TooLate says that git has already deleted the branch being renamed, and would not put it back after a veto.
	TooLate bool
}

// Resolve works out what the lines do to the repository.
func Resolve(ctx context.Context, repo *git.Repo, caller git.Caller, lines []Line) (Transaction, error) {
	var tx Transaction
	store, inFiles := files{repo, repo.RefsDir()}, !repo.Reftable()
	if inFiles {
		if lines = store.dropNoOps(lines); !slices.ContainsFunc(lines, Line.MayDrop) {
			return tx, nil
		}
		var err error
		if tx, lines, err = store.rename(ctx, caller, lines); err != nil {
			return tx, err
		}
	}
	names := make([]proof.RefName, len(lines))
	for i, line := range lines {
		names[i] = line.Ref
	}
	refs, err := repo.Resolve(ctx, names...)
	if err == nil && inFiles {
		err = store.addUnlisted(ctx, refs, lines)
	}
	if err != nil {
		return tx, err
	}
	for _, line := range lines {
		ref := refs[line.Ref]
		// A symbolic ref holds no tip. If git follows it, the ref that it leads to has a line of its own.
		if ref.Target == "" {
			tx.Updates = append(tx.Updates, proof.Update{Ref: cmp.Or(ref.Name, line.Ref), Old: ref.ID, New: line.New})
		}
	}
	return tx, nil
}
