package install

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

const consent = "--confirm-destructive"

// scene is a server and a clone of it. Both have a branch t, whose commit is on no other ref.
type scene struct {
	*testrepos.World
	server, dev *testrepos.Repo
}

func newScene(t *testing.T) scene { return newSceneIn(t, ".") }

// newSceneIn makes the test a parallel one, and builds a scene in a directory of its world.
func newSceneIn(t *testing.T, dir string) scene {
	t.Helper()
	t.Parallel()
	w := testrepos.New(t)
	dev := w.Init(filepath.Join(dir, "dev"))
	dev.Sh("unmerged")
	server := w.Publish(dev, filepath.Join(dir, "srv/app.git"))
	dev.Git("remote", "add", "origin", server.Dir)
	return scene{w, server, dev}
}

func (s scene) configHooks() bool { return s.GitAtLeast(git.ConfigHooks) }

// needs skips a test that is about the other way of installing.
func (s scene) needs(configHooks bool) {
	s.T.Helper()
	if s.configHooks() != configHooks {
		s.T.Skipf("needs a git for which config hooks are %t", configHooks)
	}
}

// loses tries to delete t, here and on the server, and reports whether either went through. It puts t back.
func (s scene) loses(clone *testrepos.Repo) bool {
	s.T.Helper()
	pushed := s.serverLoses(clone)
	return deletes(clone, clone, "branch", "-D", "t") || pushed
}

func (s scene) serverLoses(clone *testrepos.Repo) bool {
	s.T.Helper()
	return deletes(s.server, clone, "push", s.server.Dir, ":refs/heads/t")
}

func deletes(side, from *testrepos.Repo, args ...string) bool {
	side.T.Helper()
	tip := side.Tip("refs/heads/t")
	result := from.Try("git", args...)
	if side.Tip("refs/heads/t") == tip {
		if !strings.Contains(result.Output(), "guard: refused") {
			side.T.Fatalf("git %s failed, but not for guard:\n%s", args[0], result.Output())
		}
		return false
	}
	side.Git("update-ref", "refs/heads/t", string(tip))
	return true
}

// guarded fails the test unless verify passes in the clone and is right to.
func (s scene) guarded(clone *testrepos.Repo) {
	s.T.Helper()
	clone.Guard("verify")
	if s.loses(clone) {
		s.T.Fatal("verify passed, and an unproven deletion went through")
	}
}

// listener is a hook that appends its arguments and input to ~/heard, and refuses a ref named banned.
const listener = `#!/bin/sh
input=$(cat)
printf '%s %s\n%s\n' "${0##*/}" "$*" "$input" >>"$HOME/heard"
case $input in *banned*) exit 1 ;; esac
`

// heard returns what listeners have written since the last call.
func (s scene) heard() string {
	s.T.Helper()
	return s.At("home").Sh("touch heard; cat heard; rm heard")
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}

// picture is every file, link and directory under some directories.
type picture map[string]fsplan.File

// photograph leaves out what git changes in the course of a test, and the log, which outlasts an uninstall.
func photograph(t testing.TB, root string) picture {
	t.Helper()
	p := picture{}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		_, notInGitDir := os.Stat(filepath.Join(filepath.Dir(path), "HEAD"))
		if name := entry.Name(); notInGitDir == nil && !strings.HasPrefix(name, "hooks") && !strings.HasPrefix(name, "config") && name != "guard-hooks" {
			if record := filepath.Join(path, "install.json"); name == "guard" {
				if f, _ := fsplan.Read(record); f.Exists {
					p[record] = f
				}
			}
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		p[path], err = fsplan.Read(path)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// unchanged returns a check that a directory is as it is now.
func unchanged(t testing.TB, root string) func(after string) {
	t.Helper()
	before := photograph(t, root)
	return func(after string) {
		t.Helper()
		now := photograph(t, root)
		for _, path := range with(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(now))...) {
			if before[path] != now[path] {
				t.Fatalf("after %s, %s is\n%+v\nand was\n%+v", after, path, now[path], before[path])
			}
		}
	}
}

// gaps runs guard verify, which must find some, and returns them.
func gaps(r *testrepos.Repo, args ...string) Coverage {
	r.T.Helper()
	var report struct{ Checks Coverage }
	result := r.Exits(1, "guard", append([]string{"verify", "--json"}, args...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || len(report.Checks.Gaps()) == 0 {
		r.T.Fatalf("no gaps (%v) in:\n%s", err, result.Output())
	}
	return report.Checks.Gaps()
}

const nobody = 65534

// handOver gives the world to an ordinary user if the test runs as root, and reports whether it did.
func (s scene) handOver() bool {
	s.T.Helper()
	if os.Geteuid() != 0 {
		return false
	}
	s.At(".").Sh("chmod 755 ..; chown -R 65534:65534 .")
	return true
}

// unprivileged runs guard as a user for whom permissions count.
func unprivileged(r *testrepos.Repo, args ...string) testrepos.Result {
	r.T.Helper()
	cmd := r.Command("guard", args...)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		r.T.Fatal(err)
	}
	return testrepos.Result{Status: cmd.ProcessState.ExitCode(), Stderr: string(out)}
}
