package soak

import (
	"testing"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

// readableWorld returns a world whose objects go-git can read, which rules out SHA-256.
func readableWorld(t *testing.T) *testrepos.World {
	w := testrepos.New(t)
	w.Env = w.Env.Without("GIT_DEFAULT_HASH")
	return w
}

// readableServer publishes a repository on a guarded server whose refs go-git can read, which rules out reftable.
func readableServer(w *testrepos.World, from *testrepos.Repo) *testrepos.Repo {
	files := *w
	files.Env = w.Env.Without("GIT_DEFAULT_REF_FORMAT")
	return guardedServer(&files, from, "server.git")
}

func guardedServer(w *testrepos.World, from *testrepos.Repo, name string) *testrepos.Repo {
	server := w.Publish(from, name)
	server.Guard("install", "--server", server.Dir)
	return server
}

func guardedClone(w *testrepos.World, from *testrepos.Repo, name string) *testrepos.Repo {
	clone := w.Clone(from, name)
	clone.Guard("install")
	return clone
}

// garbageCollection also empties the reflogs of branches, so that only guard holds what the refs do not.
var garbageCollection = []string{"-c", "gc.reflogExpire=now", "-c", "gc.reflogExpireUnreachable=now", "gc", "-q", "--prune=now"}

// shownLog is the output of guard log.
type shownLog struct {
	Records []struct{ Kept []string }
	Damaged int `json:"damaged_lines"`
}

func readLog(r *testrepos.Repo) shownLog {
	r.T.Helper()
	return testrepos.Decode[shownLog](r, r.Guard("log", "--json"))
}

func (l shownLog) kept() (tips []string) {
	for _, record := range l.Records {
		tips = append(tips, record.Kept...)
	}
	return tips
}
