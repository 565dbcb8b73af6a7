package install

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

func TestAChainedHookFindsItsWay(t *testing.T) {
	t.Parallel()
	const hook = `hook() { printf '#!/bin/sh\n%s\n' "$2" >"$1"; chmod +x "$1"; }; cd .git/hooks; `
	for name, c := range map[string]struct{ before, after string }{
		"plain":               {before: `cp "$listener" pre-push`},
		"without #!":          {before: `tail -n +2 "$listener" >pre-push; chmod +x pre-push`},
		"relative link":       {before: `mkdir ../../tools; cp "$listener" ../../tools/all; ln -s ../../tools/all pre-push`},
		"link to a neighbour": {before: `cp "$listener" all; ln -s all pre-push`},
		"by dirname":          {before: `cp "$listener" .lib; hook pre-push '. "$(dirname "$0")/.lib"'`},
		"by parent directory": {before: `cp "$listener" ../lib; hook pre-push '. "$(dirname "$(dirname "$0")")/lib"'`},
		"later neighbour":     {before: `hook pre-push '. "$0.d/lib"'`, after: `mkdir pre-push.d; cp "$listener" pre-push.d/lib`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.arrange(hook + c.before)
			s.dev.Guard("install")
			s.arrange(hook + c.after)
			s.dev.Git("push", "origin", "main:one", "main:two")
			contains(t, s.heard(), "pre-push origin "+s.server.Dir, "refs/heads/one", "refs/heads/two")
			s.dev.Exits(1, "git", "push", "origin", "main:banned")
			s.guarded(s.dev)
		})
	}
}

func TestAChainedHookGetsExactlyWhatGitSent(t *testing.T) {
	s := newScene(t)
	s.dev.Write(".git/hooks/reference-transaction", "#!/bin/sh\n{ echo \"$@\"; cat; } >>\"$HOME/heard\"\n")
	// More than a pipe holds, and then a transaction that guard has to judge.
	const work = `seq -f 'create refs/notes/a-name-that-is-long-enough/%g HEAD' 700 | git update-ref --stdin; git branch -q merged; git branch -qd merged`
	s.At(".").Sh("cp -a dev plain")
	s.At("plain").Sh(work)
	want := s.heard()
	s.dev.Guard("install")
	s.heard()
	s.dev.Sh(work)
	var got []string
	for line := range strings.SplitSeq(s.heard(), "\n") {
		if strings.Contains(line, " refs/") {
			got = append(got, line)
		}
	}
	if lines := strings.Count(want, " refs/"); len(got) != lines || lines < 1400 {
		t.Fatalf("the hook heard %d updates, and %d without guard", len(got), lines)
	}
	contains(t, want, got[0], got[len(got)-1])
}

func TestAHookWithoutItsRunBitStaysOff(t *testing.T) {
	s := newScene(t)
	s.arrange(layouts["hook without a run bit"])
	s.dev.Guard("install")
	s.dev.Git("push", "origin", "main:banned")
}

func TestVerifySparesTheUsersHooks(t *testing.T) {
	s := newScene(t)
	s.arrange(`cp "$listener" .git/hooks/pre-push; git config hook.mine.event pre-push; git config hook.mine.command ~/listener`)
	s.dev.Sh("guard install; guard verify")
	if heard := s.heard(); heard != "" {
		t.Fatalf("a hook ran:\n%s", heard)
	}
}

func TestNobodysHookIsLost(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ script, saved string }{
		"shim edited":      {`sed -i.x 's/^exit 0/make lint/' .git/hooks/pre-push`, "make lint"},
		"shim overwritten": {`printf '#!/bin/sh\n' >.git/hooks/pre-push`, listener},
	} {
		for _, command := range []string{"install", "uninstall"} {
			t.Run(name+"/"+command, func(t *testing.T) {
				s := newScene(t)
				s.needs(false)
				s.arrange(`cp "$listener" .git/hooks/pre-push; guard install; ` + c.script)
				contains(t, s.dev.Guard(command, consent), "pre-push.saved")
				contains(t, s.dev.Read(".git/hooks/pre-push.saved"), c.saved)
			})
		}
	}
}

func (s scene) clone(release git.Version) Clone {
	repo := s.dev.Open()
	repo.Release = release
	binary := testrepos.Binaries() + "/guard"
	return Clone{Host{Git: repo.Git, InvokedAs: binary, Executable: binary, Progress: func(int, int) {}}, repo}
}

// steps plans an install as if git were the given release.
func (s scene) steps(release git.Version) []fsplan.Step {
	s.T.Helper()
	plan, err := s.clone(release).Install(s.T.Context())
	if err != nil {
		s.T.Fatal(err)
	}
	change := plan.Changes()[0]
	if err := change.log.MakeDir("."); err != nil {
		s.T.Fatal(err)
	}
	return change.steps
}

func TestAnInstallCanBeKilledAfterAnyStep(t *testing.T) {
	s := newScene(t)
	s.arrange(`cp "$listener" .git/hooks/all; ln -s all .git/hooks/pre-push`)
	original := unchanged(t, s.dev.Dir)
	for done := range len(s.steps(git.Oldest)) {
		if err := fsplan.Apply(s.steps(git.Oldest)[:done]); err != nil {
			t.Fatal(err)
		}
		s.dev.Exits(1, "git", "push", "origin", "main:banned")
		contains(t, s.heard(), "banned")
		s.dev.Guard("uninstall", consent)
		original("uninstall")
	}
}

func TestAStalePlanIsRolledBack(t *testing.T) {
	s := newScene(t)
	s.arrange(layouts["both hooks taken"])
	steps := s.steps(git.Oldest)
	s.dev.Git("config", "alias.st", "status")
	original := unchanged(t, s.dev.Dir)
	if err := fsplan.Apply(steps); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Fatalf("got %v, want a changed config", err)
	}
	original("a stale plan")
}

func TestAChainedHookThatWasCleanedAwayIsNamed(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.arrange(layouts["hooks in the work tree"])
	s.dev.Sh("guard install " + consent + "; git clean -qfdx")
	for _, command := range []string{"install", "uninstall"} {
		contains(t, s.dev.Guard(command, "--dry-run"), ".githooks.chained/pre-push is gone", "git restore")
	}
}

func TestOneInstallRunsAtATime(t *testing.T) {
	s := newScene(t)
	s.arrange(layouts["both hooks taken"])
	dir, err := os.Open(s.dev.Path(".git"))
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX); err != nil {
		t.Fatal(err)
	}
	original := unchanged(t, s.dev.Dir)
	contains(t, s.dev.Exits(4, "guard", "install").Stderr, dir.Name())
	original("an install beside another")
}

func TestInstallConvergesOnOneMechanism(t *testing.T) {
	s := newScene(t)
	s.arrange(layouts["both hooks taken"])
	s.dev.Guard("install")
	native := unchanged(t, s.dev.Dir)
	other := git.ConfigHooks
	if s.configHooks() {
		other = git.Oldest
	}
	if err := fsplan.Apply(s.steps(other)); err != nil {
		t.Fatal(err)
	}
	if !s.configHooks() {
		contains(t, gaps(s.dev)[0].Gap.Problem, "config hook", "ignores")
	}
	s.dev.Guard("install")
	native("installing under this git again")
}
