package install

import (
	"bytes"
	"regexp"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"guard.example/guard/testrepos"
)

// python runs a program with Debian's Python, which has the libraries.
func (s scene) python(r *testrepos.Repo, module, program string) {
	s.T.Helper()
	if r.Try(testrepos.Need(s.T, "/usr/bin/python3"), "-c", "import "+module).Status != 0 {
		testrepos.Need(s.T, "python3 with the module "+module)
	}
	r.Exits(0, "/usr/bin/python3", "-c", "import sys, "+module+"; path = sys.argv[1]; "+program, "config")
}

// libraries each rewrite the file named config in a directory.
var libraries = map[string]func(scene, *testrepos.Repo){
	"GitPython": func(s scene, r *testrepos.Repo) {
		s.python(r, "git", `c = git.GitConfigParser(path, read_only=False); c.set_value("user", "name", "Bot"); c.release()`)
	},
	"dulwich": func(s scene, r *testrepos.Repo) {
		s.python(r, "dulwich.config", `c = dulwich.config.ConfigFile.from_path(path); c.set("user", "name", "Bot"); c.write_to_path()`)
	},
	"libgit2": func(s scene, r *testrepos.Repo) { s.python(r, "pygit2", `pygit2.Config(path)["user.name"] = "Bot"`) },
	"go-git": func(s scene, r *testrepos.Repo) {
		c := config.New()
		var out bytes.Buffer
		if err := config.NewDecoder(strings.NewReader(r.Read("config"))).Decode(c); err != nil {
			s.T.Fatal(err)
		}
		if err := config.NewEncoder(&out).Encode(c.SetOption("user", "", "name", "Bot")); err != nil {
			s.T.Fatal(err)
		}
		r.Write("config", out.String())
	},
}

// namesAPart matches a header or a comment that is left of guard's lines.
var namesAPart = regexp.MustCompile(`(?im)^\[.*guard|by guard`)

func settingsOf(r *testrepos.Repo) string { return r.Sh("git config -f config --list | sort -u") }

func TestConfigSurvivesLibraries(t *testing.T) {
	t.Parallel()
	for name, rewrite := range libraries {
		t.Run(name, func(t *testing.T) {
			s := newSceneIn(t, `a "b" [c]; #d`)
			s.dev.Sh("git config core.logAllRefUpdates false; git remote set-url origin ../srv/app.git")
			s.server.Git("config", "--unset", "receive.advertisePushOptions")
			for dir, target := range map[*testrepos.Repo]string{s.At(`a "b" [c]; #d/dev/.git`): "", s.server: " --server ."} {
				dir.Git("config", "user.name", "Bot")
				before := settingsOf(dir)
				dir.Sh("guard install" + target)
				installed := settingsOf(dir)
				rewrite(s, dir)
				if now := settingsOf(dir); now != installed {
					t.Fatalf("the library turned\n%s\ninto\n%s", installed, now)
				}
				contains(t, dir.Sh("guard verify; guard install"+target), "already installed")
				dir.Sh("rm -r guard; guard uninstall " + consent + target)
				if now := settingsOf(dir); now != before || namesAPart.MatchString(dir.Read("config")) {
					t.Fatalf("uninstall left\n%s\nof\n%s", dir.Read("config"), before)
				}
			}
		})
	}
}

// markedConfig is how older installs wrote their settings.
const markedConfig = `[gc "*GUARD_KEPT_HEAD"] # added by guard install
	reflogExpire = "30.days" # added by guard install
	reflogExpireUnreachable = "30.days" # added by guard install
[hook "guard-pre-push"] # added by guard install
	command = "guard_hook() { [ -x \"${1##*/}\" ]; }; guard_hook" # added by guard install
	event = "pre-push" # added by guard install
`

func TestMarkedLinesAreRemovedWhateverALibraryDid(t *testing.T) {
	t.Parallel()
	for name, rewrite := range libraries {
		for _, commands := range []string{"", "guard install; guard verify; "} {
			t.Run(name+"/"+commands, func(t *testing.T) {
				s := newScene(t)
				dir := s.At("dev/.git")
				dir.Write("config", dir.Read("config")+markedConfig)
				const later = `git remote add fork https://me:made-up-word@example.com/café; git config branch.t.remote fork; git config user.name Bot`
				s.dev.Sh(later)
				var want []string
				for line := range strings.SplitSeq(settingsOf(dir), "\n") {
					if !strings.HasPrefix(line, "gc.") && !strings.HasPrefix(line, "hook.") {
						want = append(want, line)
					}
				}
				rewrite(s, dir)
				if out := s.dev.Exits(1, "guard", "verify").Output(); strings.Contains(out, "made-up-word") {
					t.Fatalf("verify shows a password:\n%s", out)
				}
				s.dev.Sh(commands + "guard uninstall " + consent)
				if got := settingsOf(dir); got != strings.Join(want, "\n") || namesAPart.MatchString(dir.Read("config")) {
					t.Fatalf("uninstall left\n%s", dir.Read("config"))
				}
			})
		}
	}
}

func TestAConfigHookWithoutItsScriptRefuses(t *testing.T) {
	t.Parallel()
	for _, damage := range []string{"rm -r .git/guard-hooks", "for f in .git/guard-hooks/*; do : >$f; done"} {
		s := scene{World: testrepos.New(t)}
		s.needs(true)
		dev := s.Init("dev")
		dev.Sh("unmerged; guard install; rm -r .git/guard .git/hooks; add a.txt a; " + damage)
		if dev.Try("git", "branch", "-D", "t"); dev.Tip("t") == "" {
			t.Fatalf("after %s, a deletion went through", damage)
		}
		dev.Sh(names(t, gaps(dev), "reference-transaction", "cannot read its script") + "; guard verify")
	}
}

func TestAWorkTreeCommitsWithoutTheBinary(t *testing.T) {
	s := newSceneIn(t, `worktrees/a [b] *\c`)
	bin := s.At("bin").With("built=" + testrepos.Binaries())
	bin.Sh(`cp "$built/guard" .`)
	s.dev.Exits(0, bin.Path("guard"), "install")
	bin.Sh("rm guard")
	s.dev.Sh("git worktree add -q ../linked; cd ../linked; mkdir sub; cd sub; add a.txt a; git gc -q; git push -q origin HEAD")
	if s.loses(s.At(`worktrees/a [b] *\c/linked`)) {
		t.Fatal("a deletion went through with no guard to ask")
	}
}
