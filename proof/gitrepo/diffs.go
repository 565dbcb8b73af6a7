package gitrepo

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// diffTree returns a git that compares pairs of trees, whatever the repository's diff settings say.
func diffTree(g git.Git, options ...string) server {
	return server{
		// diff-tree loads the index, which may be large, and has no use for it.
		git: g.With("GIT_INDEX_FILE=/nonexistent/index"),
		// Without --ignore-submodules, an "ignore = all" in .gitmodules would hide a change.
		args: append([]string{"diff-tree", "--stdin", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none"}, options...),
	}
}

// manyPairs is how many diffs make it worth starting a git that is limited to some paths.
const manyPairs = 64

// Changes implements [proof.History].
func (r *Repo) Changes(ctx context.Context, pairs []proof.TreePair, paths []proof.Path) ([][]proof.Change, error) {
	if len(pairs) == 0 {
		return nil, nil
	}
	ask := r.changes.ask
	if len(paths) > 0 && len(pairs) >= manyPairs {
		limited := server{git: r.changes.git, args: append(slices.Clone(r.changes.args), "--")}
		for _, path := range paths {
			limited.args = append(limited.args, ":(top,literal)"+string(path))
		}
		ask = limited.askOnce
	}
	diffs := make([][]proof.Change, len(pairs))
	err := ask(ctx, request(pairs), func(answers *bufio.Reader) error {
		return readDiffs(answers, len(pairs), func(pair int, change proof.Change, _ proof.Path) {
			diffs[pair] = append(diffs[pair], change)
		})
	})
	if err != nil {
		return nil, err
	}
	return diffs, nil
}

// Renames implements [proof.History].
func (r *Repo) Renames(ctx context.Context, pair proof.TreePair) (map[proof.Path]proof.Path, error) {
	renames := map[proof.Path]proof.Path{}
	err := r.renames.ask(ctx, request([]proof.TreePair{pair}), func(answers *bufio.Reader) error {
		return readDiffs(answers, 1, func(_ int, change proof.Change, to proof.Path) { renames[change.Path] = to })
	})
	return renames, err
}

// endOfRequest is no id, so git repeats it and flushes its output.
const endOfRequest = "-\n"

func request(pairs []proof.TreePair) []byte {
	var input []byte
	for _, pair := range pairs {
		from := pair.From
		if from == "" {
			from = git.HashOf(pair.To).ID(git.Object{Type: proof.TreeObject})
		}
		input = fmt.Appendf(input, "%s %s\n", from, pair.To)
	}
	return append(input, endOfRequest...)
}

// readDiffs reads the answer to a request: for each pair its own line, and then its changes.
// to is the new path of a renamed file.
func readDiffs(answers *bufio.Reader, pairs int, visit func(pair int, change proof.Change, to proof.Path)) error {
	for pair := -1; ; {
		next, err := answers.Peek(1)
		if err != nil {
			return err
		}
		if next[0] == ':' && pair >= 0 && pair < pairs {
			change, to, err := readChange(answers)
			if err != nil {
				return err
			}
			visit(pair, change, to)
			continue
		}
		line, err := answers.ReadString('\n')
		if pair++; err != nil || line == endOfRequest && pair == pairs {
			return err
		}
		// git passes over a pair whose tree is missing, and only complains.
		if line == endOfRequest || pair >= pairs {
			return errors.New("a tree is missing")
		}
	}
}

// readChange reads ":OLDMODE NEWMODE OLD NEW STATUS\0PATH\0", with a second path after a rename.
func readChange(answers *bufio.Reader) (change proof.Change, to proof.Path, err error) {
	record, err := answers.ReadSlice(0)
	if err != nil {
		return change, "", err
	}
	fields := bytes.Fields(record[1 : len(record)-1])
	if len(fields) != 5 {
		return change, "", fmt.Errorf("%.80q describes no change", record)
	}
	var oldErr, newErr error
	change.Old, oldErr = parseFile(fields[0], fields[2])
	change.New, newErr = parseFile(fields[1], fields[3])
	isRename := fields[4][0] == 'R'
	if change.Path, err = readPath(answers); isRename && err == nil {
		to, err = readPath(answers)
	}
	return change, to, cmp.Or(oldErr, newErr, err)
}

func parseFile(octal, hex []byte) (proof.File, error) {
	mode, modeErr := parseMode(octal)
	id, idErr := proof.ParseID(string(hex))
	return proof.File{Mode: mode, ID: id}, cmp.Or(modeErr, idErr)
}

func readPath(answers *bufio.Reader) (proof.Path, error) {
	path, err := answers.ReadString(0)
	return proof.Path(strings.TrimSuffix(path, "\x00")), err
}
