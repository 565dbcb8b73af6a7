package install

import (
	"strings"
	"testing"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/state"
	"guard.example/guard/testrepos"
)

// layouts are the states in which install may find a clone. $listener is a hook to copy.
var layouts = map[string]string{
	"fresh":                  ``,
	"no hooks directory":     `rm -r .git/hooks`,
	"both hooks taken":       `cp "$listener" .git/hooks/pre-push; printf '#!/bin/sh\n' >.git/hooks/reference-transaction; chmod 700 .git/hooks/reference-transaction`,
	"hook without a run bit": `cp "$listener" .git/hooks/pre-push; chmod 600 .git/hooks/pre-push`,
	"dangling link":          `ln -s ../../gone .git/hooks/pre-push`,
	"binary hook":            `cp "$(which true)" .git/hooks/pre-push`,
	"linked hooks directory": `rm -r .git/hooks; mkdir tools; cp "$listener" tools/pre-push; ln -s ../tools .git/hooks`,
	"hooks in the work tree": `mkdir .githooks; cp "$listener" .githooks/pre-push; save hooks; git config core.hooksPath .githooks`,
	"missing hooks path":     `git config core.hooksPath tools/git/hooks`,
	"shared hooks path":      `mkdir ~/hooks; cp "$listener" ~/hooks/pre-push; git config --global core.hooksPath '~/hooks'`,
	"linked work trees":      `git config core.hooksPath .hooks; git worktree add -q ../linked; git worktree add -q ../gone; rm -r ../gone`,
	"separate git directory": `git init -q --separate-git-dir ../elsewhere.git`,
	"config without an end":  `printf '[user]\n\tname = Dev' >>.git/config`,
	"config from Windows":    `printf '\357\273\277' >c; awk '{ print $0 "\r" }' .git/config >>c; mv c .git/config`,
	"linked config":          `mv .git/config ../config; ln -s ../../config .git/config`,
	"reflogs off":            `git config core.logAllRefUpdates false`,
	"eager gc":               `git config --global gc.reflogExpire now; git config 'gc.*.reflogExpireUnreachable' now`,
}

func (s scene) arrange(script string) {
	s.T.Helper()
	home := s.At("home")
	home.Write("listener", listener)
	s.dev.With("listener=" + home.Path("listener")).Sh(script)
}

func TestInstallIsUndoneByteForByte(t *testing.T) {
	t.Parallel()
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) {
			s := newSceneIn(t, `it's a "directory" $x`)
			s.arrange(layout)
			s.At("home").Write("heard", "")
			gaps(s.dev)
			s.heard()
			original := unchanged(t, s.Dir)
			contains(t, s.dev.Guard("install", "--dry-run"), "pre-push")
			original("a dry run")

			s.dev.Guard("install", consent)
			installed := unchanged(t, s.Dir)
			contains(t, s.dev.Guard("install"), "already installed")
			s.guarded(s.dev)
			s.heard()
			installed("a second install")

			s.dev.Exits(2, "guard", "uninstall")
			s.dev.Guard("uninstall", consent)
			original("uninstall")
		})
	}
}

func TestEachChangeIsLoggedOnce(t *testing.T) {
	s := newScene(t)
	s.dev.Sh("guard install; guard install; git branch -D t || :; guard uninstall " + consent + "; guard uninstall")
	log, err := audit.Read(t.Context(), state.In(s.dev.Path(".git")), audit.Query{}, nil)
	var surfaces []string
	for _, record := range log.Records {
		surfaces = append(surfaces, string(record.Surface))
	}
	if got, want := strings.Join(surfaces, " "), "uninstall reference-transaction install"; got != want || err != nil {
		t.Fatalf("the log has %q (%v), want %q", got, err, want)
	}
}

func TestUninstallKeepsLaterSettings(t *testing.T) {
	s := newScene(t)
	s.dev.Sh("git config core.logAllRefUpdates false; guard install; git config core.editor ed; git config alias.st status")
	contains(t, s.dev.Guard("install"), "already installed")
	s.dev.Guard("uninstall", consent)
	config := s.dev.Git("config", "--local", "--list")
	contains(t, config, "core.editor=ed", "alias.st=status", "core.logallrefupdates=false")
	if strings.Contains(strings.ToLower(config), "guard") || strings.Contains(config, "core.logallrefupdates=true") {
		t.Fatalf("guard's settings are still there:\n%s", config)
	}
}

func TestAMovedCloneStaysGuardedAndACopyStandsAlone(t *testing.T) {
	s := newScene(t)
	s.arrange(layouts["hooks in the work tree"])
	s.dev.Guard("install", consent)
	s.At(".").Sh("cp -a dev copy; mv dev moved")
	moved, copied := s.At("moved"), s.At("copy")
	copied.Guard("uninstall", consent)
	if status := copied.Git("status", "--porcelain", "--ignored"); status != "" || !s.loses(copied) {
		t.Fatalf("guard is still in the copy:\n%s", status)
	}
	contains(t, moved.Guard("install"), "already installed")
	s.guarded(moved)
}

func TestUninstallWithoutARecord(t *testing.T) {
	s := newScene(t)
	s.arrange(layouts["both hooks taken"])
	original := unchanged(t, s.dev.Dir)
	s.dev.Sh("guard install; rm -r .git/guard; guard uninstall " + consent)
	original("uninstall")
}

func TestARecordFromALaterReleaseIsLeftAlone(t *testing.T) {
	s := newScene(t)
	s.dev.Write(".git/guard/install.json", `{"version": 2, "hooks": {}}`)
	contains(t, s.dev.Exits(3, "guard", "install").Stderr, "install.json", "format 2")
}

func TestAWorkTreeIsWrittenOnlyWithConsent(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.arrange(layouts["hooks in the work tree"])
	original := unchanged(t, s.Dir)
	contains(t, s.dev.Exits(2, "guard", "install").Stderr, ".githooks/pre-push")
	original("an install without consent")
	contains(t, s.dev.Guard("install", consent), ".githooks/pre-push is tracked")
	if status := s.dev.Git("status", "--porcelain"); status != "M .githooks/pre-push" {
		t.Fatalf("git status shows:\n%s", status)
	}
}

func TestASharedDirectoryServesUntilItsLastCloneLeaves(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.arrange(layouts["shared hooks path"])
	other := s.Init("other")
	original := unchanged(t, s.Dir)
	contains(t, s.dev.Guard("install"), "every repository that uses that directory")
	other.Guard("install")
	contains(t, s.server.Exits(3, "guard", "install", "--server", ".").Stderr, "guarded as a clone")
	contains(t, other.Guard("uninstall", consent), "stay in")
	s.guarded(s.dev)
	s.dev.Guard("uninstall", consent)
	original("the last uninstall")
}

func TestWhatCannotBeDoneIsNamedAndNotBegun(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		layout, complaint string
		status            int
		shimsOnly         bool
	}{
		"held config lock":    {`touch .git/config.lock`, "config.lock", 4, false},
		"read-only git dir":   {`chmod 555 .git`, "cannot write in", 3, false},
		"read-only hooks":     {`chmod 555 .git/hooks`, "cannot write in", 3, true},
		"hooks are off":       {`git config core.hooksPath /dev/null`, "core.hooksPath switches hooks off", 3, true},
		"hooks path a file":   {`git config core.hooksPath app.txt`, "app.txt: it is not a directory", 3, true},
		"hook is a directory": {`mkdir .git/hooks/reference-transaction`, "neither a file nor a link", 3, true},
		"link to the hook":    {`ln -s pre-push .git/hooks/pre-commit`, "pre-commit is a link to it", 3, true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			if c.shimsOnly {
				s.needs(false)
			}
			s.arrange(`cp "$listener" .git/hooks/pre-push; ` + c.layout)
			t.Cleanup(func() { s.dev.Sh("chmod -R u+w .git") })
			s.handOver()
			original := unchanged(t, s.Dir)
			result := unprivileged(s.dev, "install")
			if contains(t, result.Output(), c.complaint); result.Status != c.status {
				t.Fatalf("exit status %d, want %d", result.Status, c.status)
			}
			original("a failed install")
		})
	}
}

func TestTheBinaryIsRecordedAsInvoked(t *testing.T) {
	s := newScene(t)
	bin := s.At(`my "bin" isn't\plain`).With("built=" + testrepos.Binaries())
	bin.Sh(`mkdir v1; cp "$built/guard" v1; ln -s v1/guard guard`)
	s.dev.Exits(0, bin.Path("guard"), "install")
	bin.Sh(`mv v1 v2; ln -sf v2/guard guard`)
	s.guarded(s.dev)

	bin.Sh("rm guard")
	s.dev.Sh("add a.txt a; git gc -q; git push -q origin main")
	contains(t, s.dev.Try("git", "branch", "-D", "t").Stderr, "cannot run", bin.Dir)
	if s.loses(s.dev) {
		t.Fatal("a deletion went through with no guard to ask")
	}
	names(t, gaps(s.dev), "reference-transaction", "cannot run "+bin.Dir)
	s.dev.Guard("install")
	s.guarded(s.dev)
}
