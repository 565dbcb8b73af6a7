package git

import (
	"bufio"
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// This file asks where the content of files is to be found.

// ChangedPaths returns the paths that some commits change against their first parents, each with its newest blob, or with
// zero if that commit deletes it. The commits are the newest, up to a limit, that a tip reaches and no base does.
func (g Git) ChangedPaths(ctx context.Context, tips, bases []proof.ID, limit int) (map[string]proof.ID, error) {
	if len(tips) == 0 {
		return map[string]proof.ID{}, nil
	}
	commits, err := g.commitsOutside(ctx, tips, bases, fmt.Sprint("--max-count=", limit))
	if err != nil {
		return map[string]proof.ID{}, err
	}
	steps := make([]Step, len(commits))
	for i, commit := range commits {
		steps[i].To = commit.ID
		if len(commit.Parents) > 0 {
			steps[i].From = commit.Parents[0]
		}
	}
	return g.ChangedIn(ctx, steps)
}

// Step leads from one commit to another. From is zero before a root commit.
type Step struct{ From, To proof.ID }

// ChangedIn is ChangedPaths for any steps, the newest first.
func (g Git) ChangedIn(ctx context.Context, steps []Step) (map[string]proof.ID, error) {
	changed := map[string]proof.ID{}
	if len(steps) == 0 {
		return changed, nil
	}
	var pairs []byte
	for _, step := range steps {
		pairs = append(pairs, strings.TrimSpace(string(step.To+" "+step.From))+"\n"...)
	}
	out, err := g.Feed(ctx, pairs,
		"diff-tree", "--stdin", "--root", "-r", "-z", "--raw", "--no-renames", "--no-commit-id", "--ignore-submodules")
	// Each change is ":MODE MODE ID ID STATUS", and then its path.
	for change := range slices.Chunk(strings.Split(string(out.Stdout), "\x00"), 2) {
		if fields := strings.Fields(change[0]); len(change) == 2 && len(fields) == 5 {
			if _, seen := changed[change[1]]; !seen {
				changed[change[1]], _ = proof.ParseID(fields[3])
			}
		}
	}
	return changed, err
}

// BlobsReachable returns those of the blobs that are in the tree of one of the tips, or of one of the newest commits that they
// reach, up to a limit. A tip may itself be a tree.
func (g Git) BlobsReachable(ctx context.Context, blobs, tips []proof.ID, limit int) (map[proof.ID]bool, error) {
	missing, err := g.Missing(ctx, blobs)
	wanted, held := 0, map[proof.ID]bool{}
	for id, isMissing := range missing {
		if !isMissing {
			wanted, held[id] = wanted+1, false
		}
	}
	for _, extent := range [...]string{"--no-walk", fmt.Sprint("--max-count=", limit)} {
		if err != nil || wanted == 0 {
			break
		}
		var out Output
		out, err = g.Feed(ctx, Lines("", tips),
			"rev-list", "--objects", "--no-object-names", "--missing=allow-any", extent, "--ignore-missing", "--stdin")
		for id := range strings.FieldsSeq(string(out.Stdout)) {
			if found, isWanted := held[proof.ID(id)]; isWanted && !found {
				wanted, held[proof.ID(id)] = wanted-1, true
			}
		}
	}
	return held, err
}

// IgnoredPaths returns those of a work tree's paths that are ignored, and not tracked.
func (g Git) IgnoredPaths(ctx context.Context, tree WorkTree, paths []string) (map[string]bool, error) {
	var input []byte
	for _, path := range paths {
		input = append(input, "./"+path+"\x00"...) // A colon at the start would begin a pathspec's magic.
	}
	out, err := g.InWorkTree(tree).Configured("core.fsmonitor=").Feed(ctx, input, "check-ignore", "-z", "--stdin")
	ignored := map[string]bool{}
	for path := range strings.SplitSeq(string(out.Stdout), "\x00") {
		ignored[strings.TrimPrefix(path, "./")] = path != ""
	}
	if ExitedWith(err, 1) {
		err = nil
	}
	return ignored, err
}

// BlobsAtHead returns the blob that HEAD has at each path, or zero where it has none.
func (g Git) BlobsAtHead(ctx context.Context, paths []string) ([]proof.ID, error) {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = "HEAD:" + path
		if strings.ContainsAny(path, "\r\n") {
			names[i] = "HEAD:" // Older git takes its input only in lines. This names a tree.
		}
	}
	return catFile(ctx, g, "--batch-check", names, func(answers *bufio.Reader) (proof.ID, error) {
		line, err := answers.ReadString('\n')
		value, rest, _ := strings.Cut(line, " ")
		if id, _ := proof.ParseID(value); strings.HasPrefix(rest, string(proof.BlobObject)) {
			return id, err
		}
		return "", err
	})
}
