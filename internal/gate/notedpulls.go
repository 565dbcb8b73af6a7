package gate

import (
	"fmt"
	"os"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Pull refs that a command has just seen on a remote are noted in files, where the hook of its deletion finds them.
const (
	pullsDir      = "pulls"
	pullsLifetime = 10 * time.Minute
)

// NotePulls lets the clone's own hook count pull refs, until forget is called.
func (g Gate) NotePulls(pulls []proof.Ref) (forget func(), _ error) {
	if len(pulls) == 0 {
		return func() {}, nil
	}
	var lines []byte
	for _, pull := range pulls {
		lines = fmt.Appendf(lines, "%s %s\n", pull.ID, pull.Name)
	}
	dir, name := g.state(), pullsDir+"/"+state.Name(string(NewOperation()))
	dir.RemoveOlder(pullsDir, pullsLifetime)
	return func() { _ = os.Remove(dir.Path(name)) }, dir.Write(name, lines) // What stays lapses.
}

// notedPulls passes over what it cannot read, which then vouches for nothing.
func (g Gate) notedPulls() (pulls []proof.Ref) {
	dir := g.state()
	files, _ := os.ReadDir(dir.Path(pullsDir))
	for _, file := range files {
		name := pullsDir + "/" + file.Name()
		if !dir.Fresh(name, pullsLifetime) {
			continue
		}
		lines, _ := os.ReadFile(dir.Path(name))
		for line := range strings.Lines(string(lines)) {
			value, ref, _ := strings.Cut(strings.TrimSpace(line), " ")
			if id, _ := proof.ParseID(value); id != "" && git.IsPullHead(proof.RefName(ref)) {
				pulls = append(pulls, proof.Ref{Name: proof.RefName(ref), ID: id})
			}
		}
	}
	return pulls
}
