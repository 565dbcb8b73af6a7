package soak

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

// mutation breaks guard on purpose, by replacing text that occurs once in one file.
type mutation struct {
	file, old, new string
}

// TestSabotageIsCaught shows that the model is no formality. Where a proof is broken, every tip is still kept.
func TestSabotageIsCaught(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		mutation
		want error
	}{
		"kept tips reach no reflog": {
			mutation{"internal/keep/reflog.go", "if len(wrappers) == 0 {", "if len(wrappers) >= 0 {"}, errLost,
		},
		"refs that go together vouch for each other": {
			mutation{"proof/witness.go", "going[u.Ref] || !lasts", "!lasts && false"}, errAllowed,
		},
		"a landing need not match": {
			mutation{"proof/internal/landing/progress.go", "c.holds(ctx); !holds {", "c.holds(ctx); !holds && err != nil {"}, errAllowed,
		},
		"a lease needs no sight of the old tip": {
			mutation{"proof/proofs.go", "holds, err := e.graph.Reach(seen...).Has(p.old)", "holds, err := true, error(nil)"}, errAllowed,
		},
		"no squash is found": {
			mutation{"proof/proofs.go", "p.grant(Content, witness)", "_ = witness"}, errRefused,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := readableWorld(t)
			w.Env = w.Env.With("PATH=" + tc.build(t) + string(filepath.ListSeparator) + w.Env.Value("PATH"))
			m := newModel(w, 1, tally{})
			if err := m.run(stepsPerWorld); !errors.Is(err, tc.want) {
				t.Fatalf("the model ended with %v, want %q", err, tc.want)
			}
			t.Logf("caught in step %d", m.steps)
		})
	}
}

// build returns a folder with the broken binaries. The checkout is not written.
func (m mutation) build(t *testing.T) string {
	t.Helper()
	checkout := testrepos.Checkout()
	original := filepath.Join(checkout, m.file)
	source, err := os.ReadFile(original)
	if err != nil {
		t.Fatal(err)
	}
	if n := strings.Count(string(source), m.old); n != 1 {
		t.Fatalf("the mutation no longer applies: %s has %q %d times, want once", m.file, m.old, n)
	}
	dir := testrepos.New(t).At("broken")
	dir.Write("mutant.go", strings.Replace(string(source), m.old, m.new, 1))
	overlay, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{original: dir.Path("mutant.go")}})
	if err != nil {
		t.Fatal(err)
	}
	dir.Write("overlay.json", string(overlay))
	if err := testrepos.Build(dir.Dir, checkout, "-overlay="+dir.Path("overlay.json"), "-ldflags=-s -w"); err != nil {
		t.Fatal(err)
	}
	return dir.Dir
}
