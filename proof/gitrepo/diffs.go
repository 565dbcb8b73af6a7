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

// diffTree returns a git that compares pairs of commits, whatever the repository's diff settings say.
func diffTree(g git.Git, options ...string) batchProcess {
	return batchProcess{
		// diff-tree loads the index, which may be large, and has no use for it.
		// Neighbouring commits share their deltas, so a small cache is as good, and git is faster for not growing it.
		git: g.With("GIT_INDEX_FILE=/nonexistent/index", "GIT_FLUSH=0").Configured("core.deltaBaseCacheLimit=8m"),
		// Without --ignore-submodules, an "ignore = all" in .gitmodules would hide a change.
		args: append([]string{"diff-tree", "--stdin", "--always", "-r", "-z", "--raw", "--no-abbrev", "--ignore-submodules=none"}, options...),
	}
}

const (
	// somePairs is how many diffs make it worth starting a git that is limited to some paths,
	// and manyPairs how many are worth a git on each processor.
	somePairs = 64
	manyPairs = 1024
)

// Changes implements [proof.History].
func (r *Repo) Changes(ctx context.Context, pairs []proof.Pair, paths []proof.Path) ([][]proof.Change, error) {
	if diffs, ok := r.smallChanges(ctx, pairs); ok {
		return diffs, nil
	}
	r.prefetchTrees(ctx, pairs)
	lines, err := r.requestLines(ctx, pairs)
	if len(lines) == 0 {
		return nil, err
	}
	diffs := make([][]proof.Change, len(pairs))
	read := func(ctx context.Context, ask askFunc, parser diffParser, start, end int) error {
		return parser.askDiffs(ctx, ask, lines[start:end], func(pair int, change proof.Change, _ proof.Path) {
			diffs[start+pair] = append(diffs[start+pair], change)
		})
	}
	limited := batchProcess{git: r.changes.git, args: append(slices.Clone(r.changes.args), "--")}
	for _, path := range paths {
		limited.args = append(limited.args, ":(top,literal)"+string(path))
	}
	switch {
	case len(pairs) >= manyPairs:
		err = inParallel(ctx, len(pairs), func(ctx context.Context, start, end int) error {
			return read(ctx, limited.askOnce, newDiffParser(), start, end)
		})
	case len(pairs) >= somePairs && len(paths) > 0:
		err = read(ctx, limited.askOnce, r.parser, 0, len(pairs))
	default:
		err = read(ctx, r.changes.ask, r.parser, 0, len(pairs))
	}
	if err != nil {
		return nil, err
	}
	for i, diff := range diffs {
		diffs[i] = slices.Clone(diff) // The caller keeps them, and growing has left up to as much again unused.
	}
	return diffs, nil
}

// Renames implements [proof.History].
func (r *Repo) Renames(ctx context.Context, pair proof.Pair) (map[proof.Path]proof.Path, error) {
	lines, err := r.requestLines(ctx, []proof.Pair{pair})
	if err != nil {
		return nil, err
	}
	renames := map[proof.Path]proof.Path{}
	return renames, r.parser.askDiffs(ctx, r.renames.ask, lines, func(_ int, change proof.Change, to proof.Path) { renames[change.Path] = to })
}

// requestLines writes each pair as a commit and a parent for it. Given trees, git would hash each and never free it,
// so they serve only where there is no parent to name.
func (r *Repo) requestLines(ctx context.Context, pairs []proof.Pair) ([]string, error) {
	lines := make([]string, len(pairs))
	for i, pair := range pairs {
		lines[i] = string(pair.To + " " + pair.From)
		if pair.From != "" {
			continue
		}
		tree, err := r.tree(ctx, pair.To+"^{tree}")
		if err != nil {
			return nil, err
		}
		hash := git.HashOf(pair.To)
		lines[i] = string(hash.ID(git.Object{Type: proof.TreeObject}) + " " + hash.ID(git.Object{Type: proof.TreeObject, Content: tree}))
	}
	return lines, nil
}

// endOfRequest is no id, so git repeats it and flushes its output.
const endOfRequest = "-\n"

// changeVisitor is given each change of the pair with the given position. to is the new path of a renamed file.
type changeVisitor func(pair int, change proof.Change, to proof.Path)

// diffParser reads git's diffs. The same paths and ids come up in many of them, and it keeps one copy of each.
type diffParser struct {
	paths map[string]proof.Path
	ids   map[string]proof.ID
}

func newDiffParser() diffParser { return diffParser{map[string]proof.Path{}, map[string]proof.ID{}} }

func (p diffParser) askDiffs(ctx context.Context, ask askFunc, lines []string, visit changeVisitor) error {
	return ask(ctx, append(git.Lines("", lines), endOfRequest...), func(answers *bufio.Reader) error {
		return p.readDiffs(answers, len(lines), visit)
	})
}

// readDiffs reads the answer to a request: for each pair a heading, and then its changes.
func (p diffParser) readDiffs(answers *bufio.Reader, pairs int, visit changeVisitor) error {
	for pair := -1; ; {
		next, err := answers.Peek(1)
		if err != nil {
			return err
		}
		if next[0] == ':' && pair >= 0 && pair < pairs {
			change, to, err := p.readChange(answers)
			if err != nil {
				return err
			}
			visit(pair, change, to)
			continue
		}
		heading, err := readHeading(answers)
		if pair++; err != nil || heading == endOfRequest && pair == pairs {
			return err
		}
		// git passes over a pair that it cannot read, and only complains.
		if heading == endOfRequest || pair >= pairs {
			return errors.New("a commit or a tree is missing")
		}
	}
}

// readHeading reads up to the NUL that ends a commit's heading, or the newline that ends any other.
func readHeading(answers *bufio.Reader) (string, error) {
	var heading []byte
	for {
		b, err := answers.ReadByte()
		if heading = append(heading, b); err != nil || b == 0 || b == '\n' {
			return string(heading), err
		}
	}
}

// readChange reads ":OLDMODE NEWMODE OLD NEW STATUS\0PATH\0", with a second path after a rename.
func (p diffParser) readChange(answers *bufio.Reader) (change proof.Change, to proof.Path, err error) {
	record, err := answers.ReadSlice(0)
	if err != nil {
		return change, "", err
	}
	var fields [5][]byte
	rest := record[1 : len(record)-1]
	for i := range fields {
		fields[i], rest, _ = bytes.Cut(rest, []byte(" "))
		if len(fields[i]) == 0 {
			return change, "", fmt.Errorf("%.80q describes no change", record)
		}
	}
	var oldErr, newErr error
	change.Old, oldErr = p.parseFile(fields[0], fields[2])
	change.New, newErr = p.parseFile(fields[1], fields[3])
	isRename := fields[4][0] == 'R'
	if change.Path, err = p.readPath(answers); isRename && err == nil {
		to, err = p.readPath(answers)
	}
	return change, to, cmp.Or(oldErr, newErr, err)
}

func (p diffParser) parseFile(octal, hex []byte) (proof.File, error) {
	id, known := p.ids[string(hex)]
	if !known {
		var err error
		text := string(hex)
		if id, err = proof.ParseID(text); err != nil {
			return proof.File{}, err
		}
		p.ids[text] = id
	}
	mode, err := parseMode(octal)
	return proof.File{Mode: mode, ID: id}, err
}

func (p diffParser) readPath(answers *bufio.Reader) (proof.Path, error) {
	text, err := answers.ReadString(0)
	text = strings.TrimSuffix(text, "\x00")
	path, known := p.paths[text]
	if !known {
		path = proof.Path(text)
		p.paths[text] = path
	}
	return path, err
}
