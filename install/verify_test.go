package install

import (
	"encoding/xml"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

// breakage is a way to break an install. $hook is the name of one of guard's hooks.
type breakage struct {
	script string
	// problem is part of what verify says.
	problem string
}

// wrap puts a script in the shim's place, which finds the shim as $shim.
const wrap = `wrap() { mv "$hooks/$hook" "$hooks/inner"; printf '#!/bin/sh\nshim=${0%%/*}/inner\n%s\n' "$1" >"$hooks/$hook"; chmod +x "$hooks/$hook"; }; wrap `

var shimBreakages = map[string]breakage{
	"deleted":           {`rm "$hooks/$hook"`, "no such hook"},
	"directory deleted": {`rm -r "$hooks"`, "no such hook"},
	"run bit lost":      {`chmod -x "$hooks/$hook"`, "run bit"},
	"emptied":           {`: >"$hooks/$hook"`, "does not pass"},
	"overwritten":       {`printf '#!/bin/sh\n# guard hook %s\n' "$hook" >"$hooks/$hook"`, "does not pass"},
	"edited":            {`awk 'NR == 3 { print "exit 0" } 1' "$hooks/$hook" >../edit; cat ../edit >"$hooks/$hook"`, "edited"},
	"dangling link":     {`rm "$hooks/$hook"; ln -s gone "$hooks/$hook"`, "does not pass"},
	"renamed":           {`mv "$hooks/$hook" "$hooks/$hook.old"`, "no such hook"},
	"hooks path moved":  {`git config core.hooksPath "$hooks/../other"`, "no such hook"},
	"status dropped":    {wrap + `'"$shim" "$@" || :'`, "exit status"},
	"input dropped":     {wrap + `'exec "$shim" "$@" </dev/null'`, "does not pass"},
	"output piped":      {wrap + `'"$shim" "$@" 2>&1 | cat >&2'`, "exit status"},
}

var configBreakages = map[string]breakage{
	"section removed":   {`git config --remove-section "hook.guard-$hook"`, "no such hook"},
	"event unset":       {`git config --unset "hook.guard-$hook.event"`, "no such hook"},
	"event reset":       {`git config --add "hook.guard-$hook.event" ''`, "does not reach"},
	"disabled":          {`git config "hook.guard-$hook.enabled" false`, "enabled is false"},
	"disabled globally": {`git config --global "hook.guard-$hook.enabled" false`, "enabled is false"},
	"command replaced":  {`git config "hook.guard-$hook.command" true`, "does not reach"},
	"status dropped":    {`git config "hook.guard-$hook.command" "($(git config "hook.guard-$hook.command") \"\$@\") || :"`, "exit status"},
	"overruled":         {`printf '[hook "guard-%s"]\ncommand = true\n' "$hook" >>"$hooks/../config"`, "does not reach"},
}

// eachBreakage runs a test for every breakage of every hook, under the git that it applies to.
func eachBreakage(t *testing.T, hooks []string, test func(s scene, b breakage, hook string)) {
	t.Helper()
	t.Parallel()
	breakages := shimBreakages
	if (scene{World: testrepos.New(t)}).configHooks() {
		breakages = configBreakages
	}
	for name, b := range breakages {
		for _, hook := range hooks {
			t.Run(name+"/"+hook, func(t *testing.T) { test(newScene(t), b, hook) })
		}
	}
}

// names fails the test unless a hook is among the gaps, with the given problem, and returns its repair.
func names(t testing.TB, found Coverage, aspect Aspect, problem string) string {
	t.Helper()
	for _, check := range found {
		if check.Aspect == aspect {
			contains(t, check.Gap.Problem, problem)
			return check.Gap.Repair
		}
	}
	t.Fatalf("%s is not among the gaps: %+v", aspect, found)
	return ""
}

func TestVerifyFindsEveryBreakageOfAClone(t *testing.T) {
	eachBreakage(t, []string{"pre-push", "reference-transaction"}, func(s scene, b breakage, hook string) {
		s.dev.With("hooks="+s.dev.Path(".git/hooks"), "hook="+hook).Sh("guard install; " + b.script)
		repair := names(s.T, gaps(s.dev), Aspect(hook), b.problem)
		if !s.loses(s.dev) {
			s.T.Fatal("the breakage breaks nothing")
		}
		s.dev.Sh(repair)
		s.guarded(s.dev)
	})
}

func TestVerifyFindsEveryBreakageOfAServer(t *testing.T) {
	eachBreakage(t, []string{"pre-receive"}, func(s scene, b breakage, hook string) {
		s.server.With("hooks="+s.server.Path("hooks"), "hook="+hook).Sh("guard install --server .; " + b.script)
		repair := names(s.T, gaps(s.server, "--server", "."), Aspect(hook), b.problem)
		gaps(s.dev, "--remote", "origin")
		if !s.serverLoses(s.dev) {
			s.T.Fatal("the breakage breaks nothing")
		}
		s.dev.Sh(repair + "; guard verify --remote origin")
		if s.serverLoses(s.dev) {
			s.T.Fatal("the repair repairs nothing")
		}
	})
}

func TestVerifyDoesNotHangOnAHookSavedWithCRLF(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.dev.Guard("install")
	s.dev.Write(".git/hooks/pre-push", strings.ReplaceAll(s.dev.Read(".git/hooks/pre-push"), "\n", "\r\n"))
	s.dev.Sh(names(t, gaps(s.dev), "pre-push", `/bin/sh\r`))
	s.guarded(s.dev)
}

func TestVerifyDoesNotHangOnADirectoryInAHooksPlace(t *testing.T) {
	s := newScene(t)
	s.dev.Sh("mkdir .git/hooks/pre-push")
	names(t, gaps(s.dev), "pre-push", "is a directory")
}

func TestVerifyWorksWhereLocalPushesAreForbidden(t *testing.T) {
	s := newScene(t)
	s.dev.Sh("git config protocol.file.allow never; guard install; GIT_ALLOW_PROTOCOL=https guard verify")
}

func TestAHooksPathThroughAFileGetsAVerdict(t *testing.T) {
	s := newScene(t)
	s.dev.Sh("git config core.hooksPath .git/hooks; guard install; git worktree add -q ../linked")
	if linked := s.At("linked"); s.configHooks() {
		linked.Guard("install")
		s.guarded(linked)
	} else if found := gaps(s.dev); found[0].Subject != linked.Dir || !s.loses(linked) {
		t.Fatalf("the gap is not in the linked work tree: %+v", found)
	}
}

func TestVerifyLooksInEveryWorkTree(t *testing.T) {
	s := newScene(t)
	s.dev.Sh(`guard install; git config extensions.worktreeConfig true; git worktree add -q ../linked`)
	linked := s.At("linked")
	linked.Sh(`git config --worktree core.hooksPath ../none; git config --worktree hook.guard-reference-transaction.enabled false`)
	if found := gaps(s.dev); found[0].Subject != linked.Dir || !s.loses(linked) {
		t.Fatalf("the gap is not in the linked work tree: %+v", found)
	}
	if s.configHooks() {
		// install does not write a work tree's own config, and says that it has not succeeded.
		contains(t, s.dev.Exits(1, "guard", "install").Stdout, "remove that setting from the worktree git config")
		linked.Git("config", "--worktree", "--remove-section", "hook.guard-reference-transaction")
	}
	s.dev.Guard("install")
	s.guarded(linked)
}

func TestVerifyLooksInAWorkTreeThatWasMovedByHand(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.dev.Sh("git config core.hooksPath .hooks; guard install " + consent + "; git worktree add -q ../linked; mv ../linked ../moved")
	moved := s.At("moved")
	moved.Sh(gaps(moved)[0].Gap.Repair + " " + consent)
	s.guarded(moved)
}

func TestAnEmptyHooksPathGetsAVerdict(t *testing.T) {
	s := newScene(t)
	original := unchanged(t, s.dev.Dir)
	s.dev.Sh("guard install; git config core.hooksPath ''")
	if s.configHooks() {
		s.dev.Guard("install")
		s.guarded(s.dev)
	} else {
		gaps(s.dev)
	}
	s.dev.Sh("guard uninstall " + consent + "; git config --unset core.hooksPath")
	original("uninstall")
}

func TestVerifyFindsAnEventThatIsSwitchedOff(t *testing.T) {
	s := newScene(t)
	s.needs(true)
	s.dev.Sh("guard install; git config hook.pre-push.enabled false")
	if verdict := s.dev.Try("guard", "verify"); (verdict.Status == 0) == s.loses(s.dev) {
		t.Fatalf("verify is wrong:\n%s", verdict.Output())
	}
}

func TestVerifyJudgesTheExpiryThatGCUses(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		script            string
		early, repairable bool
	}{
		"default overruled":   {script: `git config gc.reflogExpire now`},
		"pattern after ours":  {script: `git config 'gc.*.reflogExpire' now`},
		"pattern for others":  {script: `git config --global 'gc.refs/*.reflogExpire' now`},
		"longer pattern":      {script: `git config --global 'gc.*.reflogExpire' 1.year`},
		"pin changed":         {`git config 'gc.*GUARD_KEPT_HEAD.reflogExpire' 1.week`, true, true},
		"pin removed":         {`git config --remove-section 'gc.*GUARD_KEPT_HEAD'; git config gc.reflogExpire now`, true, true},
		"pattern before ours": {`printf '[gc "*_HEAD"]\nreflogExpire = now\n' | cat - .git/config >c; mv c .git/config`, true, true},
		"global pattern":      {`git config --global 'gc.*.reflogExpire' now`, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.dev.Sh("guard install; " + c.script)
			// expires has git say whether it would drop a kept tip that is 20 days old.
			expires := func() bool {
				s.dev.Sh(`git update-ref -d GUARD_KEPT_HEAD
					GIT_COMMITTER_DATE="@$(($(date +%s) - 20 * 86400)) +0000" git update-ref --create-reflog -m kept GUARD_KEPT_HEAD t
					git reflog expire --all`)
				return s.dev.Git("reflog", "show", "GUARD_KEPT_HEAD") == ""
			}
			if expires() != c.early {
				t.Fatalf("git does not agree that early is %t", c.early)
			}
			if !c.early {
				s.dev.Guard("verify")
				return
			}
			repair := names(t, gaps(s.dev), "expiry", "gc discards")
			if !c.repairable {
				contains(t, repair, "global git config")
				s.dev.Exits(1, "guard", "install")
				return
			}
			if s.dev.Sh(repair + "; guard verify"); expires() {
				t.Fatal("the repair repairs nothing")
			}
		})
	}
}

func TestVerifyFindsABrokenSettingsFile(t *testing.T) {
	s := newScene(t)
	s.dev.Write(".guard.toml", "protectd = []\n")
	s.dev.Guard("install")
	names(t, gaps(s.dev), "settings", ".guard.toml")
}

func TestVerifyChangesNothing(t *testing.T) {
	s := newScene(t)
	s.arrange(`cp "$listener" .git/hooks/pre-push; git tag -am v1 v1; git config push.followTags true; git config push.pushOption x
		guard install; guard install --server ../srv`)
	const everything = "find dev srv -type f -exec cksum {} + | sort; find dev srv | sort"
	before := s.At(".").Sh(everything)
	s.dev.Sh("guard verify; guard verify --remote origin; guard verify --server ../srv")
	if after := s.At(".").Sh(everything); after != before {
		t.Fatalf("verify turned\n%s\ninto\n%s", before, after)
	}
}

func TestVerifyReportsAHeldLock(t *testing.T) {
	s := newScene(t)
	s.dev.Sh("guard install; touch .git/packed-refs.lock; [ ! -d .git/reftable ] || touch .git/reftable/tables.list.lock")
	s.dev.Exits(4, "guard", "verify")
}

func TestJUnit(t *testing.T) {
	s := newSceneIn(t, "<a & b>")
	s.dev.Sh("guard install; git config --replace-all core.logAllRefUpdates false")
	var report junitReport
	document := s.dev.Exits(1, "guard", "verify", "--junit").Stdout
	contains(t, document, ` errors="0" id="0" package="guard" timestamp="2`, ` hostname="`, ` time="0">`, `<failure type="gap"`, "<properties>", "<system-out>", "<system-err>")
	if err := xml.Unmarshal([]byte(document), &report); err != nil {
		t.Fatal(err)
	}
	var failed []string
	for _, c := range report.Suites[0].Cases {
		if c.Failure != nil {
			failed = append(failed, c.Class+" "+string(c.Name)+" "+c.Failure.Text)
		}
	}
	want := s.dev.Dir + " reflogs repair: guard install"
	if got := strings.Join(failed, "\n"); got != want || report.Failures != 1 || report.Tests != len(report.Suites[0].Cases) {
		t.Fatalf("got %q in %+v, want %q", got, report, want)
	}
}
