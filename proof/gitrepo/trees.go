package gitrepo

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// treeCache holds raw trees, and starts afresh when they take too much memory.
type treeCache struct {
	trees map[proof.ID][]byte
	size  int
}

const treeCacheSize = 32 << 20

// File implements [proof.History].
func (r *Repo) File(ctx context.Context, commit proof.ID, path proof.Path) (proof.File, error) {
	entry := proof.File{Mode: proof.Mode(filemode.Dir), ID: commit + "^{tree}"}
	for name := range strings.SplitSeq(string(path), "/") {
		if entry.Mode != proof.Mode(filemode.Dir) {
			return proof.File{}, nil
		}
		tree := entry.ID
		content, err := r.tree(ctx, tree)
		if err != nil {
			return proof.File{}, err
		}
		if entry, err = findEntry(content, name, git.HashOf(commit)); err != nil {
			return proof.File{}, fmt.Errorf("tree %s: %w", tree, err)
		}
	}
	if entry.Mode == proof.Mode(filemode.Dir) {
		return proof.File{}, nil
	}
	return entry, nil
}

func (r *Repo) tree(ctx context.Context, id proof.ID) ([]byte, error) {
	tree, cached := r.trees.trees[id]
	if cached {
		return tree, nil
	}
	if err := r.read(ctx, []proof.ID{id}, func(_ proof.ID, content []byte) { tree = bytes.Clone(content) }); err != nil {
		return nil, err
	}
	if tree == nil {
		return nil, fmt.Errorf("tree %s is too large", id)
	}
	r.trees.size += len(tree)
	if r.trees.trees == nil || r.trees.size > treeCacheSize {
		r.trees = treeCache{trees: map[proof.ID][]byte{}, size: len(tree)}
	}
	r.trees.trees[id] = tree
	return tree, nil
}

func findEntry(tree []byte, name string, hash git.Hash) (proof.File, error) {
	for len(tree) > 0 {
		raw, rest, ok := hash.CutEntry(tree)
		if !ok {
			return proof.File{}, errors.New("malformed entry")
		}
		if string(raw.Name) == name {
			mode, err := parseMode(raw.Mode)
			return proof.File{Mode: mode, ID: proof.ID(hex.EncodeToString(raw.ID))}, err
		}
		tree = rest
	}
	return proof.File{}, nil
}

// parseMode reads a mode as git does, to which the group-writable files of early repositories are plain files.
func parseMode(octal []byte) (proof.Mode, error) {
	const typeBits, regularType, ownerRuns = 0o170000, 0o100000, 0o100
	number, err := strconv.ParseUint(string(octal), 8, 32)
	if err != nil {
		return 0, err
	}
	mode := filemode.FileMode(number)
	switch {
	case mode&typeBits != regularType:
		mode &= typeBits
	case mode&ownerRuns != 0:
		mode = filemode.Executable
	default:
		mode = filemode.Regular
	}
	return proof.Mode(mode), nil
}
