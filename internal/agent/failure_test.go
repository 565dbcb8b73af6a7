package agent_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"guard.example/guard/internal/harness"
	"guard.example/guard/testrepos"
)

func TestAFailureLetsTheToolRunAndIsSaidOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ breaks, mends, cause string }{
		"no state directory": {`touch "$HOME/.local"`, `rm "$HOME/.local"`, "not a directory"},
		"a damaged index":    {`mv .git/index .git/good; echo junk >.git/index`, `mv .git/good .git/index`, "cannot look at"},
		"a broken config":    {`cp .git/config .git/good; echo '[' >>.git/config`, `mv .git/good .git/config`, "bad config"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent := busy(t, c.breaks)
			if notice := string(agent.Runs("true")); strings.Count(notice, "not being kept") != 1 || !strings.Contains(notice, c.cause) {
				t.Errorf("the notice is %q", notice)
			}
			agent.Sh(c.mends)
			if notice := agent.Runs("true"); notice != "" {
				t.Errorf("once mended: %s", notice)
			}
			agent.Sh(agent.Runs("rm notes.txt").Commands() + "grep -q WORK notes.txt")
		})
	}
}

func TestAFullDiskIsSaidAndSpoilsNothing(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	agent := busy(t, "")
	agent.Runs("true")
	agent.Sh("seq 100000 >large")
	// A limit on the size of files fails a write half way, as a full disk does.
	result := agent.Feed(agent.Input("PreToolUse", "Bash", testrepos.ToolInput{Command: "ls"}), "sh", "-c", "trap '' XFSZ; ulimit -f 64; exec guard hook agent claude")
	if result.Status != 0 || !strings.Contains(result.Stdout, "not being kept") {
		t.Errorf("%+v", result)
	}
	if listed := agent.Sh("guard snapshots"); !strings.Contains(listed, "large (the store could not be written)") {
		t.Errorf("the snapshots are\n%s", listed)
	}
	agent.Sh(agent.Runs("git clean -f").Commands() + `seq 100000 | cmp - large; ! find "$HOME" -name 'tmp-*' | grep .`)
}

func TestAFaultInReadingACommandCostsNoSnapshot(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	agent := busy(t, "")
	// The library that expands words panics at this one.
	if said := agent.Hook("PreToolUse", "Bash", testrepos.ToolInput{Command: `git clean -fdx; x=1; echo ${x@Q$x}`}); !strings.Contains(string(said), "a fault") {
		t.Errorf("the hook said %q", said)
	}
	agent.Sh("git clean -qfdx; guard recover --confirm-destructive; grep -q WORK notes.txt; grep -q WORK .env")
}

func TestARemovalThatCannotBeCheckedIsTold(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	agent := busy(t, "git init -q --bare ../other.git; echo '[' >>../other.git/config")
	if said := string(agent.Runs("rm -rf ../other.git")); strings.Count(said, "could not check") != 1 || !strings.Contains(said, "bad config") {
		t.Errorf("the hook said %q", said)
	}
}

func TestBadInputBlocksNoTool(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	agent := busy(t, "")
	const start = `{"hook_event_name":"PreToolUse","cwd":%q,"session_id":"%d","tool_input":`
	for i, c := range []struct{ input, said string }{
		{"junk", "no JSON"},
		{`{"hook_event_name":"PreToolUse"}`, ""}, // The same session has just been told.
		{start + `{"command":"` + strings.Repeat("x", 64<<20) + `"}}`, ""},
		{start + `"text"}`, ""},
		{start + `{"command":7}}`, ""},
		{start + `{"command":["bash","-lc","rm -rf .git"]}}`, "guard: refused"},
		{`{"hook_event_name":"Stop","cwd":"/"}`, ""},
		{`{"hook_event_name":"GuardProbe"}`, `{"guard":"ready"}`},
	} {
		if strings.HasPrefix(c.input, start) {
			c.input = fmt.Sprintf(start, agent.Dir, i) + c.input[len(start):]
		}
		result := agent.Feed(c.input, "guard", "hook", "agent", "claude")
		if refused := c.said == "guard: refused"; (result.Status == harness.RefusedStatus) != refused || !refused && result.Status != 0 ||
			!strings.Contains(result.Output(), c.said) || c.said == "" && result.Output() != "" {
			t.Errorf("for %.80s: %+v", c.input, result)
		}
	}
	agent.Sh(`grep -rq WORK_untracked "$HOME/.local/state"`)
}

func TestParallelSessionsEachHearOfTheirOwnLoss(t *testing.T) {
	t.Parallel()
	const sessions = 6
	first := busy(t, fmt.Sprintf(`for i in $(seq %d); do git worktree add -q ../tree$i; echo WORK_$i >../tree$i/mine$i; done`, sessions))
	var wait sync.WaitGroup
	notices := make([]testrepos.Notice, sessions)
	for i := range sessions {
		agent := (&testrepos.Repo{T: t, Dir: first.Path(fmt.Sprint("../tree", i+1)), Env: first.Env}).Agent()
		wait.Go(func() { notices[i] = agent.Runs("git clean -f") })
	}
	wait.Wait()
	for i, notice := range notices {
		if !strings.Contains(string(notice), fmt.Sprint("mine", i+1)) && !strings.Contains(string(notice), "more has vanished") {
			t.Errorf("session %d heard:\n%s", i+1, notice)
		}
		first.Sh(fmt.Sprintf("guard recover --confirm-destructive ../tree%[1]d/mine%[1]d; grep -q WORK_%[1]d ../tree%[1]d/mine%[1]d", i+1))
	}
}
