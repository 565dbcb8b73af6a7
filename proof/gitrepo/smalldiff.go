package gitrepo

import (
	"bytes"
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// smallDiff is how many directories cat-file gives, one by one, in about half the time that diff-tree takes to start.
// A wide tree counts once more for each wideTree bytes.
const smallDiff, wideTree = 12, 16 << 10

// smallChanges is Changes, for as long as the Repo has had few directories to compare.
func (r *Repo) smallChanges(ctx context.Context, pairs []proof.Pair) (diffs [][]proof.Change, ok bool) {
	if r.changes.process != nil || r.compared+len(pairs) > smallDiff {
		return nil, false
	}
	diffs = make([][]proof.Change, len(pairs))
	for i, pair := range pairs {
		if diffs[i], ok = r.compare(ctx, git.HashOf(pair.To), "", pair.From, pair.To); !ok {
			return nil, false
		}
	}
	return diffs, true
}

// compare returns the files that differ between two versions of a directory, in the order of diff-tree.
func (r *Repo) compare(ctx context.Context, hash git.Hash, dir string, from, to proof.ID) (changes []proof.Change, ok bool) {
	if r.compared++; r.compared > smallDiff {
		return nil, false
	}
	old, ok := r.smallTree(ctx, hash, from)
	if !ok {
		return nil, false
	}
	new, ok := r.smallTree(ctx, hash, to)
	if !ok {
		return nil, false
	}
	for len(old)+len(new) > 0 {
		var before, after entry
		switch {
		case len(new) == 0 || len(old) > 0 && old[0].name < new[0].name:
			before, old = old[0], old[1:]
		case len(old) == 0 || new[0].name < old[0].name:
			after, new = new[0], new[1:]
		default:
			before, old, after, new = old[0], old[1:], new[0], new[1:]
		}
		if before == after {
			continue
		}
		path := dir + max(before.name, after.name)
		found := []proof.Change{{Path: proof.Path(path), Old: before.file(), New: after.file()}}
		if strings.HasSuffix(path, "/") {
			if found, ok = r.compare(ctx, hash, path, before.file().ID, after.file().ID); !ok {
				return nil, false
			}
		}
		changes = append(changes, found...)
	}
	return changes, true
}

// entry is a line of a tree. A directory's name ends in a slash, which is how git sorts it.
type entry struct {
	name, rawID string
	mode        proof.Mode
}

func (e entry) file() proof.File {
	return proof.File{Mode: e.mode, ID: proof.ID(hex.EncodeToString([]byte(e.rawID)))}
}

// smallTree returns the entries of a tree, or of a commit's. The zero id has none.
func (r *Repo) smallTree(ctx context.Context, hash git.Hash, id proof.ID) (entries []entry, ok bool) {
	if id == "" {
		return nil, true
	}
	objects, ok := r.readSmall(ctx, id+"^{tree}")
	if !ok || objects[0].Type != proof.TreeObject {
		return nil, false
	}
	if r.compared += len(objects[0].Content) / wideTree; r.compared > smallDiff {
		return nil, false
	}
	return parseTree(objects[0].Content, hash)
}

// parseTree fails unless git could have written the tree.
func parseTree(tree []byte, hash git.Hash) (entries []entry, ok bool) {
	for len(tree) > 0 {
		raw, rest, ok := hash.CutEntry(tree)
		mode, err := parseMode(raw.Mode)
		isNamed := len(raw.Name) > 0 && !bytes.ContainsRune(raw.Name, '/')
		if !ok || err != nil || filemode.FileMode(mode).IsMalformed() || !isNamed || bytes.Count(raw.ID, []byte{0}) == len(raw.ID) {
			return nil, false
		}
		e := entry{string(raw.Name), string(raw.ID), mode}
		if mode == proof.Mode(filemode.Dir) {
			e.name += "/"
		}
		entries, tree = append(entries, e), rest
	}
	return entries, slices.IsSortedFunc(entries, func(a, b entry) int { return strings.Compare(a.name, b.name) })
}
