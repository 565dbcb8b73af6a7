package reftx

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// renamedLog is where git puts a branch's reflog while it renames the branch. A vetoed rename leaves it there.
const renamedLog = "logs/refs/.tmp-renamed-log"

// rename recognises the renaming of a ref. git reports the deletion of the old name, then that of any ref in the way,
// and never the new name. It returns the lines that are left to judge.
func (f files) rename(ctx context.Context, caller git.Caller, lines []Line) (Transaction, []Line, error) {
	if len(lines) != 1 || !lines[0].Deletes() {
		return Transaction{}, lines, nil
	}
	caller, err := f.Autocorrected(ctx, caller)
	destination, renaming := f.renaming(caller)
	if err != nil || !renaming {
		return Transaction{}, lines, err
	}
	name := lines[0].Ref
	isSource := !f.has("logs/"+name) && (f.has(renamedLog) || name != destination)
	switch {
	case !isSource:
		return Transaction{Renaming: true, TooLate: true}, lines, nil
	case destination == "" || destination == name:
		return Transaction{Renaming: true}, nil, nil
	default:
		// This is the last moment at which a failure to keep the ref in the way can stop git without harm.
		return Transaction{Renaming: true}, []Line{{Update: proof.Update{Ref: destination}}}, nil
	}
}

// renaming reports whether git is giving a ref another name that holds work, and which one if that can be seen.
func (f files) renaming(caller git.Caller) (destination proof.RefName, _ bool) {
	words := slices.DeleteFunc(slices.Clone(caller.Args), func(arg string) bool { return strings.HasPrefix(arg, "-") })
	switch {
	case caller.ID == "":
		// Where the command cannot be seen, the reflog must have been put aside just now.
		const justNow = 5 * time.Second
		dir, err := os.Stat(f.path("logs/refs"))
		return "", err == nil && f.has(renamedLog) && time.Since(dir.ModTime()) < justNow
	case caller.Command == "branch" && len(words) > 0:
		// A later flag can take --move back. Newer git has --delete-merged, of which --delete is a prefix.
		return proof.Branch.Ref(words[len(words)-1]), caller.MayHave("move", "mM") && !caller.MayHave("delete-merged", "dD")
	case caller.Command == "refs" && len(words) == 3 && words[0] == "rename":
		return proof.RefName(words[2]), proof.RefName(words[2]).HoldsWork()
	default:
		return "", false
	}
}
