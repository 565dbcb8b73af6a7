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
	diff, err := s.Diff(ctx, pair)
	for dir := path.Dir(string(file)); dir != "." && err == nil; dir = path.Dir(dir) {
		deleted := slices.DeleteFunc(slices.Clone(diff), func(c object.Change) bool { return object.Exists(c.New) || !under(c.Path, dir) })
		if len(deleted) == 0 {
			continue
		}
		var to string
		if to, err = s.newDirectory(ctx, pair, dir, deleted); to == "" {
			continue
		}
		remaining, err := s.Diff(ctx, Pair{To: pair.To})
		if err != nil || slices.ContainsFunc(remaining, func(c object.Change) bool { return under(c.Path, dir) }) {
			return "", err
		}
		return object.Path(path.Join(to, string(file[len(dir):]))), nil
	}
	return "", err
}

func under(file object.Path, dir string) bool { return strings.HasPrefix(string(file), dir+"/") }

// newDirectory returns the directory that most of the deleted files went to, "." for the top, or "" if there is none.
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
