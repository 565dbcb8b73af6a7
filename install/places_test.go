package install

import (
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shim"
	"guard.example/guard/testrepos"
)

func TestAPlainInstallKnowsAServersRepository(t *testing.T) {
	s := newScene(t)
	for name, script := range map[string]string{
		"no remote": "git init -q --bare",
		"a setting": "git clone -q --bare ../dev .; git config receive.denyDeletes false",
		"a hook":    "git clone -q --bare ../dev .; touch hooks/post-receive",
		"shared":    "git clone -q --bare ../dev .; git config core.sharedRepository group",
	} {
		bare := s.At(name)
		bare.Sh(script)
		contains(t, bare.Exits(3, "guard", "install").Stderr, "guard install --server")
		bare.Sh(names(t, gaps(bare), "pre-receive", "not installed"))
		contains(t, bare.Guard("verify"), "pre-receive")
	}
}

func TestABareCloneCanBecomeAServer(t *testing.T) {
	s := newScene(t)
	bare := s.At("cache.git")
	bare.Sh("git clone -q --bare ../dev .; printf '#!/bin/sh\n' >hooks/pre-push; chmod +x hooks/pre-push")
	original := unchanged(t, bare.Dir)
	bare.Sh("guard install; guard verify; guard install --server .")
	contains(t, s.dev.Exits(1, "git", "push", "-f", bare.Dir, "main:t").Stderr, "guard: refused")
	bare.Guard("uninstall", "--server", ".", consent)
	original("uninstall")

	bare.Sh("guard install; git worktree add -q ../tree main")
	contains(t, bare.Exits(3, "guard", "install", "--server", ".").Stderr, "guarded as a clone")
}

func TestAPlainInstallGuardsPushesIntoAClone(t *testing.T) {
	s := newScene(t)
	for name, script := range map[string]string{
		"bare":     "git clone -q --bare ../dev .",
		"mirror":   "git clone -q --mirror ../dev .",
		"deployed": "git clone -q ../dev .; git branch -q t origin/t; git remote remove origin; git config receive.denyCurrentBranch updateInstead",
	} {
		clone := s.At(name)
		clone.Sh(script)
		original := unchanged(t, clone.Dir)
		contains(t, clone.Sh("guard install; guard verify"), "pre-receive")
		for _, refspec := range []string{"+main:t", ":t"} {
			s.dev.Refuses(clone, "git push "+clone.Dir+" "+refspec)
		}
		clone.Guard("uninstall", consent)
		original("uninstall")
		s.dev.Allows(clone.Guarded(), "git push "+clone.Dir+" main:new; git push "+clone.Dir+" :new main:other")
	}
}

func TestSafeBareRepositoryAndGitConfig(t *testing.T) {
	s := newScene(t)
	top := s.At(".").With("GIT_CONFIG=" + s.At("home").Path(".gitconfig"))
	s.At(".").Sh("git clone -q --bare dev bare.git; git -C bare.git worktree add -q ../tree main; git config --global safe.bareRepository explicit")
	original := unchanged(t, s.Dir)
	top.Sh("guard install --server srv; guard verify --server srv; cd tree; guard install; guard verify; ! git branch -D t")
	top.Sh("guard uninstall --server srv " + consent + "; cd tree; guard uninstall " + consent)
	original("uninstall")

	f := newFakeForge(t)
	_, clone := f.create("app")
	f.work.Git("config", "-f", "data/home/.gitconfig", "safe.bareRepository", "explicit")
	f.guard(0, "install")
	refusesDeletion(clone)
}

func TestRefsOutsideTheGitDirectory(t *testing.T) {
	s := newScene(t)
	if !s.GitAtLeast(git.ConfigHooks) {
		t.Skip("needs git 2.54")
	}
	outside := s.At("outside")
	outside.With("GIT_REFERENCE_BACKEND=files://"+s.At("refs").Dir).Git("init", "-q", "--ref-format=files")
	outside.Sh("git fetch -q --update-head-ok ../dev main:main t:t; guard install; git gc -q")
	if deletes(outside, outside, "branch", "-D", "t") {
		t.Fatal("an unproven deletion went through")
	}
}

func TestNoMirrorPushWithoutTheBinary(t *testing.T) {
	t.Parallel()
	body := shim.PrePush.Script("/gone/guard")
	for name, body := range map[string]string{"proc": body, "ps": strings.ReplaceAll(body, "/proc/", "/gone/")} {
		t.Run(name, func(t *testing.T) {
			testrepos.Need(t, "ps")
			s := newScene(t)
			s.dev.Write(".git/inner", "#!/bin/sh\n"+body)
			s.dev.Write(".git/hooks/pre-push", "#!/bin/sh\n.git/inner \"$@\" || exit\n")
			s.dev.Sh("git branch -qD t; git config help.autocorrect immediate; git config alias.all 'push --mirror'; git push -q origin main:more")
			for _, push := range []string{
				"git push --mirror origin", "git push origin --mi", "git psuh --mirror origin", "git all origin",
				"git config remote.origin.mirror true; GIT_CONFIG=/dev/null git push origin",
			} {
				contains(t, s.dev.Exits(1, "sh", "-c", push).Stderr, "guard: refused to mirror")
			}
		})
	}
}

func TestAForgeThatIgnoresTheTemplate(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	scene{World: f.World}.needs(false)
	bare, clone := f.create("app")
	bare.Sh("rm -r description info hooks/*.sample")
	contains(t, f.guard(1, "install").Stdout, "GAP new repositories", "without git's template")
	refusesDeletion(clone)
	f.guard(1, "install")
	contains(t, bare.Exits(3, "guard", "verify").Stderr, "--forge")

	bare.Sh("touch -t 200001010000 HEAD")
	f.create("templated")
	f.guard(0, "verify")
}
