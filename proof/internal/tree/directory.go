package tree

import (
	"context"
	"path"
	"slices"
	"strings"

	"guard.example/guard/proof/internal/object"
)

// FollowDirectory returns where a new file belongs if its directory was renamed between two trees, and otherwise "".
// As in git, a directory is renamed if it is gone, and to wherever more of its files went than anywhere else.
func (s *Store) FollowDirectory(ctx context.Context, pair Pair, file object.Path) (object.Path, error) {
	for dir := path.Dir(string(file)); dir != "."; dir = path.Dir(dir) {
		to, err := s.directories.Get(directory{pair, dir}, func() (string, error) { return s.renamedDirectory(ctx, pair, dir) })
		if err != nil {
			return "", err
		}
		if to != "" {
			return object.Path(path.Join(to, string(file[len(dir):]))), nil
		}
	}
	return "", nil
}

// directory is a directory of the first of two trees.
type directory struct {
	pair Pair
	path string
}

// renamedDirectory returns the new name of a directory, "." for the top, or "" if it has none.
func (s *Store) renamedDirectory(ctx context.Context, pair Pair, dir string) (string, error) {
	diff, err := s.Diff(ctx, pair)
	if diff = under(diff, dir); err != nil || slices.ContainsFunc(diff, func(c object.Change) bool { return object.Exists(c.New) }) {
		return "", err
	}
	to, err := s.newDirectory(ctx, pair, dir, diff)
	if to == "" {
		return "", err
	}
	// Listing the whole tree is the only way to learn that no unchanged file is left there.
	all, err := s.Diff(ctx, Pair{To: pair.To})
	if err != nil || len(under(all, dir)) > 0 {
		return "", err
	}
	return to, nil
}

// under returns the part of a diff that is inside a directory. In the order of paths, "0" comes right after "/".
func under(diff []object.Change, dir string) []object.Change {
	start, _ := find(diff, object.Path(dir+"/"))
	end, _ := find(diff, object.Path(dir+"0"))
	return diff[start:end]
}

// newDirectory returns the directory that most of the deleted files went to, or "" if there is none.
func (s *Store) newDirectory(ctx context.Context, pair Pair, dir string, deleted []object.Change) (string, error) {
	votes := map[string]int{}
	winner, most := "", 0
	for _, change := range deleted {
		moved, err := s.Follow(ctx, pair, change.Path)
		if err != nil {
			return "", err
		}
		below := path.Dir(string(change.Path))[len(dir):]
		to, keepsPlace := strings.CutSuffix("./"+path.Dir(string(moved.Path)), below)
		if !moved.Exists() || !keepsPlace {
			continue
		}
		to = path.Clean(to)
		if votes[to]++; votes[to] > most {
			winner, most = to, votes[to]
		} else if votes[to] == most {
			winner = ""
		}
	}
	return winner, nil
}
