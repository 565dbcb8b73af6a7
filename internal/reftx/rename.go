package reftx

import (
	"os"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// asideLog is where git puts a branch's reflog while it renames the branch. A vetoed rename leaves it there.
const asideLog = "logs/refs/.tmp-renamed-log"

// rename recognises git branch -m, which reports the deletion of the old name, then that of any branch in the way,
// and never the new name. It returns the lines that are left to judge.
func (f files) rename(caller git.Caller, lines []Line) (Transaction, []Line) {
	if len(lines) != 1 || lines[0].Ref.Kind() != proof.Branch || !lines[0].Deletes() || !f.renaming(caller) {
		return Transaction{}, lines
	}
	var destination proof.RefName
	for _, arg := range caller.Args {
		if !strings.HasPrefix(arg, "-") {
			destination = proof.Branch.Ref(arg)
		}
	}
	name := lines[0].Ref
	isSource := !f.has("logs/"+name) && (f.has(asideLog) || name != destination)
	switch {
	case !isSource:
		return Transaction{Renaming: true, TooLate: true}, lines
	case destination == "" || destination == name || !caller.MayHave("force", "fM"):
		return Transaction{Renaming: true}, nil
	default:
		// This is the last moment at which a failure to keep the branch in the way can stop git without harm.
		return Transaction{Renaming: true}, []Line{{Update: proof.Update{Ref: destination}}}
	}
}

func (f files) renaming(caller git.Caller) bool {
	if caller.ID != "" {
		// A later flag can take --move back. Newer git has --delete-merged, of which --delete is a prefix.
		return caller.Command == "branch" && caller.MayHave("move", "mM") && !caller.MayHave("delete-merged", "dD")
	}
	// Where the command cannot be seen, the reflog must have been put aside just now.
	const justNow = 5 * time.Second
	folder, err := os.Stat(f.path("logs/refs"))
	return err == nil && f.has(asideLog) && time.Since(folder.ModTime()) < justNow
}
