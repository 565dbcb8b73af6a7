package install

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

func TestServerTree(t *testing.T) {
	s := newSceneIn(t, `it's a "directory"`)
	root := s.At(`it's a "directory"/srv`)
	s.server.Write("hooks/pre-receive", listener)
	root.Sh(`git init -q --bare 'team/new one'; git init -q checkout; git init -q --bare ../outside.git; ln -s ../outside.git linked.git; ln -s .. up`)
	original := unchanged(t, s.Dir)
	root.Guard("install", "--server", ".", "--dry-run")
	original("a dry run")

	root.Guard("install", "--server", ".")
	installed := unchanged(t, s.Dir)
	if report := root.Guard("verify", "--server", "."); strings.Count(report, "ok ") != 3 || strings.Count(report, "skipped ") != 1 {
		t.Fatalf("want the three bare repositories, and a line for the checkout:\n%s", report)
	}
	root.Guard("install", "--server", ".")
	installed("verify and a second install")
	if got := root.Git("-C", "team/new one", "config", "--get-regexp", "logallref|pushoptions"); strings.Count(got, "true") != 2 {
		t.Fatalf("reflogs or push options are off:\n%s", got)
	}
	s.dev.Git("push", "origin", "main:fine")
	contains(t, s.heard(), "refs/heads/fine")
	s.dev.Exits(1, "git", "push", "origin", "main:banned")
	if s.serverLoses(s.dev) {
		t.Fatal("an unproven deletion went through")
	}

	root.Git("init", "-q", "--bare", "late.git")
	for _, check := range gaps(root, "--server", ".") {
		contains(t, check.Subject, "late.git")
	}
	root.Sh("guard uninstall --server . " + consent + "; rm -r late.git")
	s.heard()
	original("uninstall")
}

func TestAServerCoversABareRepositoryUnderAnyName(t *testing.T) {
	s := newScene(t)
	root := s.At("srv")
	root.Guard("install", "--server", ".")
	for _, dir := range []string{"b/.git", "app.git/wiki.git", "app.git/wiki.git/more/deep.git", "deployed/.git"} {
		root.Git("clone", "-q", "--bare", "app.git", dir)
		late := scene{s.World, s.At("srv/" + dir), s.dev}
		if dir == "deployed/.git" {
			late.server.Sh("git config receive.fsckObjects true; git worktree add -q --detach ../../www")
		}
		original := unchanged(t, late.server.Dir)
		if subject := gaps(root, "--server", ".")[0].Subject; subject != late.server.Dir {
			t.Fatalf("the gap is in %s, want %s", subject, late.server.Dir)
		}
		root.Sh("guard install --server .; guard uninstall --server . " + consent)
		original("uninstall")
		root.Guard("install", "--server", ".")
		if late.serverLoses(s.dev) {
			t.Fatalf("an unproven deletion went through in %s", dir)
		}
		late.server.Guard("verify")
	}
}

func TestAServerNamesWhatItSkips(t *testing.T) {
	s := newScene(t)
	root := s.At("srv")
	root.Sh(`git clone -q app.git checkout; git -C checkout worktree add -q --detach ../linked
		git clone -q --bare app.git mine/.git; git -C mine worktree add -q --detach main
		git init -q --separate-git-dir ../away.git away; git init -q broken; echo '[' >broken/.git/config`)
	mine := unchanged(t, root.Path("mine"))
	installing, verifying := root.Guard("install", "--server", "."), root.Guard("verify", "--server", ".")
	mine("an install")
	var report struct{ Checks, Skipped Coverage }
	if err := json.Unmarshal([]byte(root.Guard("verify", "--server", ".", "--json")), &report); err != nil {
		t.Fatal(err)
	}
	got := map[string]SkipCode{}
	for _, check := range report.Skipped {
		got[filepath.Base(check.Subject)] = check.Skipped
		contains(t, installing, "skipped "+check.Subject+": ")
		contains(t, verifying, "skipped "+check.Subject+": ")
	}
	want := map[string]SkipCode{"checkout": HasWorkTree, "mine": HasWorkTree, "away": Elsewhere, "broken": Unreadable}
	if !maps.Equal(got, want) || len(report.Checks.BySubject()) != 1 {
		t.Fatalf("skipped %v, want %v and the checks of app.git alone:\n%s", got, want, verifying)
	}
}

func TestServerWithOneHooksDirectoryForAll(t *testing.T) {
	s := newScene(t)
	root := s.At("srv")
	s.At("hooks").Write("pre-receive", listener)
	root.Sh(`git init -q --bare other.git; for r in *.git; do git -C $r config core.hooksPath "$PWD/../hooks"; done`)
	original := unchanged(t, s.Dir)
	root.Guard("install", "--server", ".")
	contains(t, root.Guard("install", "--server", "."), "already installed")
	root.Sh("guard uninstall --server other.git " + consent + "; guard verify --server app.git; guard uninstall --server . " + consent)
	original("uninstall")
}

func TestAServerIsGuardedForAUserWithAnotherGlobalConfig(t *testing.T) {
	s := newScene(t)
	s.dev.Sh("git config --global core.hooksPath ~/hooks")
	original := unchanged(t, s.Dir)
	s.server.Guard("install", "--server", ".")
	if s.serverLoses(s.dev) || s.serverLoses(s.dev.With("GIT_CONFIG_GLOBAL="+s.At("home").Path("other"))) {
		t.Fatal("an unproven deletion went through")
	}
	s.server.Guard("uninstall", "--server", ".", consent)
	original("uninstall")
}

func TestABusyRepositoryDoesNotHoldUpTheRest(t *testing.T) {
	s := newScene(t)
	root := s.At("srv")
	root.Sh("git init -q --bare busy.git; touch busy.git/config.lock")
	busy := unchanged(t, root.Path("busy.git"))
	contains(t, root.Exits(4, "guard", "install", "--server", ".").Stderr, "busy.git/config.lock")
	busy("an install")
	root.Guard("verify", "--server", "app.git")
}

func TestRootLeavesAServerToItsOwner(t *testing.T) {
	s := newScene(t)
	s.server.Write("hooks/reference-transaction", "#!/bin/sh\nid -u >>'"+s.At("home").Path("heard")+"'\n")
	s.server.Sh("chmod 600 config")
	if !s.handOver() {
		t.Skip("needs root")
	}
	gaps(s.server, "--server", ".")
	s.server.Guard("install", "--server", ".")
	if foreign := s.server.Sh("find . ! -user 65534"); foreign != "" {
		t.Fatalf("root owns:\n%s", foreign)
	}
	if users := strings.Fields(s.heard()); len(with(users)) != 1 || users[0] != "65534" {
		t.Fatalf("the owner's hook ran as %v", users)
	}

	// With a binary that only root can reach, nobody could push.
	private := s.At("private").With("built=" + testrepos.Binaries())
	private.Sh(`cp "$built"/guard* .; chmod 700 .`)
	installed := unchanged(t, s.server.Dir)
	for status, dryRun := range []string{"--dry-run", "--dry-run=false"} {
		said := s.server.Exits(status, private.Path("guard"), "install", "--server", ".", dryRun).Stdout
		if !strings.Contains(said, "cannot run "+private.Path(receiveBinary)) || strings.Contains(said, "already") {
			t.Errorf("with %s, want the gap alone:\n%s", dryRun, said)
		}
		installed("an install from a private directory")
	}
	said := s.server.Exits(1, private.Path("guard"), "install", "--server", ".", "--json").Stdout
	if !strings.Contains(said, `"gaps"`) || strings.Contains(said, `"effect"`) || strings.Contains(said, `"audit"`) {
		t.Errorf("want the gap, and no claim of an install:\n%s", said)
	}

	// The owner's own private directory will do, whatever else on root's PATH is closed.
	private.Sh("mkdir -m 700 ../closed; chown 65534 .")
	s.server.Sh(`PATH=$PWD/../../closed:$PATH; ../../private/guard install --server .`)
	contains(t, s.server.Sh("cat hooks/pre-receive guard-hooks/pre-receive 2>/dev/null || :"), private.Path(receiveBinary))
}

func TestRootAsksWhetherTheOwnerCanReadTheSettings(t *testing.T) {
	s := newScene(t)
	s.server.Sh(`mkdir ../etc; git config guard.settings "$(dirname "$PWD")/etc/absent.toml"`)
	if !s.handOver() {
		t.Skip("needs root")
	}
	s.server.Guard("install", "--server", ".")
	for _, c := range []struct{ close, open, file string }{
		{"echo 'protected=[]' >guard.toml; chmod 600 guard.toml", "chown 65534 guard.toml", "guard.toml"},
		{"chown 0 ../etc; chmod 700 ../etc", "chmod 711 ../etc", "absent.toml"},
	} {
		s.server.Sh(c.close)
		names(t, gaps(s.server, "--server", "."), "settings", c.file+": permission denied")
		contains(t, s.server.Guard("install", "--server", ".", "--dry-run"), c.file+": permission denied")
		s.server.Sh(c.open + "; guard verify --server .")
	}
}

func TestASharedServerWarnsOfAPrivateBinary(t *testing.T) {
	s := newScene(t)
	bin := s.At("it's mine").With("built=" + testrepos.Binaries())
	bin.Sh(`cp "$built/guard" "$built/guard-receive" .; git init -q --bare --shared=group ../shared.git`)
	for _, c := range []struct {
		mode, server string
		warns        bool
	}{{"700", "shared.git", true}, {"750", "shared.git", false}, {"755", "shared.git", false}, {"700", "srv", false}} {
		bin.Sh("chmod " + c.mode + " .")
		said := s.At(".").Exits(0, bin.Path("guard"), "install", "--server", c.server, "--dry-run").Stdout
		if strings.Contains(said, bin.Dir+" is closed to others") != c.warns {
			t.Errorf("with mode %s, want a warning for %s: %t\n%s", c.mode, c.server, c.warns, said)
		}
	}
}

func TestAServerNeedsItsBinary(t *testing.T) {
	s := newScene(t)
	bin := s.At("bin").With("built=" + testrepos.Binaries())
	bin.Sh(`cp "$built/guard" .; ln -s "$(command -v git)" git`)
	result := s.server.With("PATH="+bin.Dir).Exits(3, "guard", "install", "--server", ".")
	contains(t, result.Stderr, "guard-receive", bin.Dir)
}

func TestARepositoryHasOneRole(t *testing.T) {
	s := newScene(t)
	s.server.Guard("install", "--server", ".")
	contains(t, s.server.Exits(3, "guard", "install").Stderr, "guarded as a server")
	s.server.Guard("verify", "--server", ".")
}

func TestRemote(t *testing.T) {
	s := newScene(t)
	s.dev.Guard("install")
	before := s.server.Refs()
	names(t, gaps(s.dev, "--remote", "origin"), "pre-receive", "does not answer")
	s.server.Write("hooks/pre-receive", "#!/bin/sh\nexit 1\n")
	names(t, gaps(s.dev, "--remote", "origin"), "pre-receive", "not with guard's answer")

	s.server.Guard("install", "--server", ".")
	s.dev.Sh("git config remote.origin.mirror true; guard verify --remote origin")
	s.dev.Sh(`git init -q --bare ../backup.git; for url in ../srv/app.git ../backup.git; do git config --add remote.origin.pushurl $url; done`)
	names(t, gaps(s.dev, "--remote", "origin"), "pre-receive", "1 of 2")
	if s.server.Refs() != before {
		t.Fatal("the server's refs changed")
	}
}

func TestUnguardedRemotesAreAskedAgain(t *testing.T) {
	s := newScene(t)
	forgets := func(command string) bool {
		return s.dev.Sh("mkdir -p .git/guard/unguarded; touch .git/guard/unguarded/memo; "+command+" >/dev/null 2>&1 || :; ls .git/guard/unguarded 2>/dev/null || :") == ""
	}
	for _, c := range []struct {
		command string
		want    bool
	}{
		{"guard install --dry-run", false},
		{"guard install", true},
		{"guard verify", false},
		{"guard verify --remote origin", false},
		{"guard install --server ../srv >/dev/null; guard verify --remote origin", true},
	} {
		if got := forgets(c.command); got != c.want {
			t.Errorf("%s forgets the unguarded remotes: %t, want %t", c.command, got, c.want)
		}
	}
}

func TestARemoteThatCannotBeAskedIsNoVerdict(t *testing.T) {
	s := newScene(t)
	locked := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer locked.Close()
	s.dev.Git("remote", "add", "locked", locked.URL+"/app.git")
	s.dev.Git("remote", "add", "gone", "../gone.git")
	for remote, complaint := range map[string]string{"locked": "cannot push to locked", "gone": "gone.git", "typo": "no remote named typo"} {
		contains(t, s.dev.Exits(3, "guard", "verify", "--remote", remote).Stderr, complaint)
	}
}
