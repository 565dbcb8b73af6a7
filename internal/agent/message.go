package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/snapshot"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// A message stays short whatever has vanished: a harness cuts a long one, and a model pays for every word.
const maxNames, maxLosses = 6, 4

// describe says what has vanished, and how to get it back.
func describe(losses []snapshot.Loss, cwd string) (lines []string) {
	var parts [][]string
	for _, loss := range losses {
		for _, tree := range loss.Trees {
			parts = append(parts, describeFiles(loss.After, tree))
		}
		if len(loss.Tips) > 0 {
			parts = append(parts, describeTips(loss, cwd))
		}
	}
	if more := len(parts) - maxLosses; more > 0 {
		parts = append(parts[:maxLosses], []string{"more has vanished, which guard snapshots lists"})
	}
	return slices.Concat(parts...)
}

// describeRemoval tells of the tool's own git directory, if it has gone in a way that the hook could not read beforehand.
func describeRemoval(r reach, script shell.Script) []string {
	moves := slices.ContainsFunc(script.Calls, func(c shell.Call) bool { return c.Program == "mv" })
	gitDir := r.Own.CommonDir
	if r.Own.Top == "" || moves || slices.Contains(r.RemovedWithoutLoss, gitDir) {
		return nil
	}
	if _, err := os.Lstat(gitDir); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return []string{"the git directory " + text.Escape(gitDir) + " is gone. guard has no copy of the commits and stashes that only it had"}
}

const keptWords = "guard has kept it. If it was not meant to go, bring it back with:"

func describeFiles(from snapshot.ID, tree snapshot.Tree) (lines []string) {
	var paths, unkept []string
	for _, file := range tree.Files {
		paths = append(paths, string(file.Path))
	}
	for _, skipped := range tree.Skipped {
		unkept = append(unkept, fmt.Sprintf("%s (%s)", string(skipped.Path), skipped.Why.Words()))
	}
	paths = slices.Compact(paths)
	if len(paths) > 0 {
		lines = []string{
			fmt.Sprintf("uncommitted work has vanished from %s: %s", tree.Path, text.Few(paths, maxNames)),
			keptWords,
			"  " + recoverCommand(from, tree, paths),
		}
	}
	if len(unkept) > 0 {
		lines = append(lines, fmt.Sprintf("gone from %s, and not kept: %s", tree.Path, text.Few(unkept, maxNames)))
	}
	return lines
}

// recoverCommand runs as printed, from any directory, and means the same files whatever vanishes later.
func recoverCommand(from snapshot.ID, tree snapshot.Tree, paths []string) string {
	top := string(tree.Path)
	words := []string{"guard recover"}
	if _, inWorkTree := git.Locate(top); inWorkTree {
		words = append(words, "--confirm-destructive")
	}
	// The directory of a submodule or a nested work tree that is gone is no place for its files: a new checkout would overwrite them.
	_, remains := git.LocateAt(top)
	if !remains || tree.Obstructed() {
		words = append(words, "--to", text.Quote(unused(text.Escape(top)+"-recovered")))
	}
	words = append(words, "--from", string(from))
	var named []string
	for _, path := range paths {
		named = append(named, text.Quote(filepath.Join(top, path)))
	}
	switch list := strings.Join(named, " "); {
	case !remains:
	case len(named) <= maxNames && printable(list):
		return strings.Join(append(words, list), " ")
	default:
		words = append(words, "--vanished")
	}
	if printable(top) {
		words = append(words, text.Quote(top))
	}
	return strings.Join(words, " ")
}

func printable(s string) bool { return text.Escape(s) == s }

func unused(path string) string {
	for n, name := 2, path; ; n, name = n+1, fmt.Sprint(path, "-", n) {
		if _, err := os.Lstat(name); err != nil {
			return name
		}
	}
}

func describeTips(loss snapshot.Loss, cwd string) (lines []string) {
	enter, leave := "", ""
	if at, _ := git.Locate(cwd); at.CommonDir != string(loss.Clone) {
		// An agent's shell stays where a command leaves it, which may be a submodule's git directory.
		enter, leave = "(cd "+text.Quote(git.RepoDir(string(loss.Clone)))+" && ", ")"
	}
	for _, tip := range loss.Tips[:min(len(loss.Tips), maxNames)] {
		what, command := describeTip(tip)
		if tip.Discarded {
			lines = append(lines, what+", and git has since discarded it")
		} else {
			lines = append(lines, what+". "+keptWords, "  "+text.Escape(enter+command+leave))
		}
	}
	if more := len(loss.Tips) - maxNames; more > 0 {
		lines = append(lines, text.Count(more, "more tip has", "more tips have")+" vanished, which guard snapshots lists")
	}
	return lines
}

func describeTip(tip snapshot.LostTip) (what, command string) {
	ref, short := proof.RefName(tip.Ref), tip.ID.Short()
	restore := "guard restore " + string(tip.ID) + " --as "
	switch {
	case ref == git.Stash:
		return "the stash " + short + " has vanished", restore + "stash-" + short + " && git stash apply stash-" + short
	case !strings.HasPrefix(string(ref), "refs/"):
		return "the commit " + short + " of a detached HEAD has vanished", restore + "detached-" + short
	case tip.Moved:
		return fmt.Sprintf("%s has left %s behind, whose work is nowhere else", tip.Ref, short), restore + text.Quote(string(ref)+"-"+short)
	}
	return fmt.Sprintf("%s has vanished, and the work of %s is nowhere else", tip.Ref, short), restore + text.Quote(string(ref))
}
