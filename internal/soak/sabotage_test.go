package soak

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
	"guard.example/guard/testrepos/oracle"
)

// mutation breaks guard on purpose, by replacing text that occurs once in one file.
type mutation struct {
	file, old, new string
}

// TestSabotageIsCaught shows that the model is no formality. Where a proof is broken, every tip is still kept.
func TestSabotageIsCaught(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	for name, tc := range map[string]struct {
		mutation
		// habits are those that put the proof to use, and so find the fault soonest.
		habits [][]step
		want   error
	}{
		"kept tips reach no reflog": {
			mutation{"internal/keep/reflog.go", "if len(wrappers) == 0 {", "if len(wrappers) >= 0 {"}, leaseHabits, errLost,
		},
		"refs that go together vouch for each other": {
			mutation{"proof/witness.go", "going[u.Ref] || !lasts", "!lasts && false"}, copyHabits, errAllowed,
		},
		"a landing need not match": {
			mutation{"proof/internal/landing/progress.go", "c.holds(ctx); !holds {", "c.holds(ctx); !holds && err != nil {"}, habits, errAllowed,
		},
		"a lease needs no sight of the commits": {
			mutation{"proof/lease.go", "if seen && r.isYours(n) {", "if r.isYours(n) {"}, leaseHabits, errAllowed,
		},
		"a lease covers what is not yours": {
			mutation{"proof/lease.go", "if seen && r.isYours(n) {", "if seen {"}, leaseHabits, errAllowed,
		},
		"own covers another account's commit": {
			mutation{"proof/own.go", "case owner.IsPusher:", `case owner.IsPusher, owner.Other != "":`}, ownHabits, errAllowed,
		},
		"a rebase changes a commit's owner": {
			mutation{"internal/pusher/version.go", "if !slices.ContainsFunc(r.authored[c.Authored], isOthers) {", "if c != nil {"}, ownHabits, errAllowed,
		},
		"a similar branch carries a deleted one": {
			mutation{
				"proof/carried.go",
				" && a.Landing() != nil {\n\t\t\tp.grant(Carried, a.in)\n\t\t\tp.Landing = a.Landing().ID",
				" {\np.grant(Carried, a.in)",
			}, copyHabits, errAllowed,
		},
		"no squash is found": {
			mutation{"proof/proofs.go", "p.grant(Content, a.in)", "_ = a.in"}, habits, errRefused,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			modelFails(t, overlay(t, tc.mutation), tc.habits, stepsPerWorld, tc.want)
		})
	}
}

// TestEachConditionIsMissed takes each condition of "landed" out of the comparison. The model and the property test,
// as they run by default, must both find a wrong proof of the kind that the condition stands against.
func TestEachConditionIsMissed(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	without := func(condition string) mutation {
		return mutation{"proof/internal/landing/landed.go", "\t\tc." + condition + ",\n", ""}
	}
	// The search offers only commits that change a path of the run, which hides the lack of the second condition.
	// It is free to offer any other.
	offerTip := mutation{"proof/internal/search/branch.go", "var candidates []*graph.Node", "candidates := []*graph.Node{b.Tip()}"}
	// It also drops most commits that lack a change, which hides the lack of the third.
	dropNone := mutation{"proof/internal/search/branch.go", "commit); lacks || err != nil {", "commit); lacks && err != nil {"}
	for name, tc := range map[string]struct {
		mutations []mutation
		want      oracle.Verdict
	}{
		"out of reach":           {[]mutation{without("outOfReach")}, oracle.Reached},
		"changes a touched path": {[]mutation{without("changesATouchedPath"), offerTip}, oracle.Untouched},
		"holds the replay":       {[]mutation{without("holdsTheReplay"), dropNone}, oracle.Differs},
		"lacks undone work":      {[]mutation{without("lacksUndoneWork")}, oracle.UndoLost},
		"comes in order":         {[]mutation{without("comesInOrder")}, oracle.OutOfOrder},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			broken := overlay(t, tc.mutations...)
			modelFails(t, broken, storyHabits, *storySteps, errAllowed)

			cmd := exec.CommandContext(t.Context(), "go", "test", broken, "-vet=off", "-count=1", "-run=^TestProofsAgreeWithTheOracle$", "./proof")
			cmd.Dir, cmd.Env = testrepos.Checkout(), append(os.Environ(), "CGO_ENABLED=0")
			out, err := cmd.CombinedOutput()
			found := regexp.MustCompile(`-first-story \d+: a wrong proof: ` + string(tc.want)).Find(out)
			if err == nil || found == nil {
				t.Fatalf("the property test found no wrong proof where %s:\n%s", tc.want, out)
			}
			t.Logf("the property test caught it with %s", found)
		})
	}
}

// modelFails builds guard with an overlay, and runs the model until it goes wrong.
func modelFails(t *testing.T, overlay string, habits [][]step, steps int, want error) {
	t.Helper()
	binaries := t.TempDir()
	if err := testrepos.Build(binaries, testrepos.Checkout(), overlay, "-ldflags=-s -w"); err != nil {
		t.Fatal(err)
	}
	w := readableWorld(t)
	w.Env = w.Env.With("PATH=" + binaries + string(filepath.ListSeparator) + w.Env.Value("PATH"))
	m := newModel(w, 1)
	if err := m.run(habits, steps); !errors.Is(err, want) {
		t.Errorf("the model ended with %v, want %q", err, want)
		return
	}
	t.Logf("the model caught it in step %d", m.steps)
}

// overlay returns the flag with which go builds the mutations in, each to another file. The checkout is not written.
func overlay(t *testing.T, mutations ...mutation) string {
	t.Helper()
	dir, replace := testrepos.New(t).At("broken"), map[string]string{}
	for _, m := range mutations {
		original := filepath.Join(testrepos.Checkout(), m.file)
		source, err := os.ReadFile(original)
		if err != nil {
			t.Fatal(err)
		}
		if n := strings.Count(string(source), m.old); n != 1 {
			t.Fatalf("the mutation no longer applies: %s has %q %d times, want once", m.file, m.old, n)
		}
		dir.Write(m.file, strings.Replace(string(source), m.old, m.new, 1))
		replace[original] = dir.Path(m.file)
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		t.Fatal(err)
	}
	dir.Write("overlay.json", string(text))
	return "-overlay=" + dir.Path("overlay.json")
}
