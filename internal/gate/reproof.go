package gate

import (
	"fmt"
	"os"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// git 2.39 and older report the deletions of one command together, and then each again by itself. History does not
// change, so a proof stands for as long as the ref and its witness have not moved, and two files can show that.

// witnessesFile belongs to one run of git, whatever operation the environment names.
func witnessesFile(caller git.Caller) string {
	return operationsDir + "/" + state.Name(string(OperationOf(nil, caller))) + ".witnesses"
}

// NoteWitnesses stores the witness of each deletion that has been proven and kept. One that is missing is proven again.
func (g Gate) NoteWitnesses(caller git.Caller, d Decision) {
	// Other commands may run for so long that the settings change, or delete a ref that they have made again.
	if caller.Command != "branch" && caller.Command != "tag" || g.Repo.Reftable() || g.Repo.RefsDir() != g.Repo.CommonDir {
		return
	}
	var lines []byte
	for _, v := range d.Destructive() {
		if u := v.Update; u.Deletes() && v.Witness.ID != "" {
			lines = fmt.Appendf(lines, "\n%s\t%s\t%s\t%s", u.Ref, u.Old, v.Witness.Name, v.Witness.ID)
		}
	}
	if len(lines) == 0 {
		return
	}
	if file, err := g.state().Open(witnessesFile(caller)); err == nil {
		_, _ = file.Write(lines)
		_ = file.Close()
	}
}

// StillProven reports whether the caller has been allowed to delete a ref, by a proof that still stands. It starts no git.
func StillProven(g git.Git, caller git.Caller, ref proof.RefName) bool {
	lines, _ := os.ReadFile(state.In(g.CommonDirOfHook()).Path(witnessesFile(caller)))
	_, rest, _ := strings.Cut(string(lines), "\n"+string(ref)+"\t")
	line, _, _ := strings.Cut(rest, "\n")
	fields := strings.Split(line, "\t")
	if len(fields) != 3 || fields[2] == "" {
		return false
	}
	old, witness, witnessed := proof.ID(fields[0]), proof.RefName(fields[1]), proof.ID(fields[2])
	isAt := func(name proof.RefName, id proof.ID) bool {
		value, known := g.ValueInFiles(name)
		return known && value == id
	}
	// A ref that was only packed has gone with the first transaction.
	return isAt(ref, old) && isAt(witness, witnessed) || isAt(ref, "")
}
