package install

import (
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

// untouched returns a check that no file in some directories has been written, a log included.
func untouched(top *testrepos.Repo, dirs string) func(after string) {
	list := func() string {
		return top.Sh(`find ` + dirs + ` | sort; find ` + dirs + ` -type f -exec cksum {} + | sort`)
	}
	before := list()
	return func(after string) {
		top.T.Helper()
		if now := list(); now != before {
			lines, was := strings.Split(now, "\n"), strings.Split(before, "\n")
			top.T.Fatalf("%s wrote to the original:\n%q\nwas\n%q", after, without(lines, was...), without(was, lines...))
		}
	}
}

// drill installs and uninstalls in a copy, and checks the original after each step. An install ends by verifying.
func drill(copied *testrepos.Repo, original func(after string), target ...string) {
	copied.T.Helper()
	for i, command := range []string{"install", "install", "uninstall", "install", "uninstall"} {
		if said := copied.Guard(append([]string{command, consent}, target...)...); i == 1 {
			contains(copied.T, said, "already installed")
		}
		original(command)
	}
}

func TestACopiedRepositoryLeavesTheOriginalAlone(t *testing.T) {
	const tree = "--server srv"
	for name, c := range map[string]struct {
		setUp, in, target string
		// wanting says that verify finds a gap in the copy.
		wanting bool
	}{
		"a linked work tree elsewhere":  {`cd dev; git config core.hooksPath .hooks; git worktree add -q ../../elsewhere/linked`, "dev", "", false},
		"a linked work tree beside it":  {`cd dev; git config core.hooksPath .hooks; git worktree add -q ../linked`, "dev", "", false},
		"an absolute core.hooksPath":    {`cd dev; git config core.hooksPath "$PWD/.hooks"`, "dev", "", true},
		"hooks that are a link":         {`cd dev; mkdir .hooks; rm -r .git/hooks; ln -s "$PWD/.hooks" .git/hooks`, "dev", "", true},
		"hooks shared by relative path": {`git -C srv/app.git config core.hooksPath ../../hooks`, ".", tree, true},
		"hooks shared by absolute path": {`git -C srv/app.git config core.hooksPath "$PWD/hooks"`, ".", tree, false},
		"a link within the tree":        {`ln -s "$PWD/srv/app.git" srv/alias.git`, ".", tree, false},
		"a link to another disk":        {`git init -q --bare ../elsewhere/lib.git; ln -s "$PWD/../elsewhere" srv/team`, ".", tree, false},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSceneIn(t, "original")
			if !strings.HasPrefix(name, "a link ") {
				s.needs(false) // Config hooks are in the git directory.
			}
			top, target := s.At("."), strings.Fields(c.target)
			s.At("elsewhere")
			s.At("original").Sh(c.setUp)
			s.At("original/" + c.in).Sh("guard install " + consent + " " + c.target)
			top.Sh("cp -a original copy; cp -a original second")
			original, copied := untouched(top, "original elsewhere"), s.At("copy/"+c.in)
			if c.wanting {
				contains(t, gaps(copied, target...)[0].Gap.Problem, "installed for another repository")
			}
			drill(copied, original, target...)
			s.At("second/" + c.in).Sh("guard uninstall " + consent + " " + c.target)
			original("an uninstall with no install before it")
			// A directory that the copy's config does not lead to is not known to be the copy's.
			if left := top.Sh(`grep -rl 'Written by guard' copy second || :`); left != "" && name != "hooks shared by absolute path" && name != "a linked work tree beside it" {
				t.Errorf("shims are left in the copies:\n%s", left)
			}
		})
	}
}

func TestAMovedRepositoryWritesNothingWhereItWas(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.dev.Sh(`git config core.hooksPath "$PWD/.hooks"; guard install ` + consent + `; mv ../dev ../moved`)
	moved := s.At("moved")
	gaps(moved)
	contains(t, moved.Exits(3, "guard", "install", consent).Stderr, "correct that setting")
	moved.Sh(`test ! -e ../dev; git config core.hooksPath .hooks; guard install ` + consent)
	s.guarded(moved)
}

func TestAMovedRepositoryRejoinsItsSharedHooks(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	s.At(".").Sh(`git config --global core.hooksPath "$PWD/hooks"; git init -q other; (cd other; guard install); (cd dev; guard install); mv dev moved`)
	moved := s.At("moved")
	moved.Sh(gaps(moved)[0].Gap.Repair)
	s.At("other").Guard("uninstall", consent)
	s.guarded(moved)
}

func TestACopiedWorkTreeIsNotTheOriginals(t *testing.T) {
	s := newScene(t)
	s.dev.Sh(`guard install; git worktree add -q ../linked; cp -a ../linked ../copy`)
	contains(t, s.At("copy").Exits(3, "guard", "uninstall", consent).Stderr, "is a copy of the work tree")
	s.guarded(s.dev)
}

func TestACopiedHomeLeavesTheOriginalAlone(t *testing.T) {
	s := newScene(t)
	s.needs(true)
	top := s.At(".")
	at := func(home string) *testrepos.Repo {
		r := s.At(".")
		r.Env = r.Env.Without("GIT_CONFIG_GLOBAL", "XDG_CONFIG_HOME").With("HOME=" + top.Path(home))
		return r
	}
	s.At("original")
	at("original").Guard("install", "--global")
	top.Sh("cp -a original copy; cp -a original second")
	original := untouched(top, "original")
	contains(t, gaps(at("copy"), "--global")[0].Gap.Problem, "before this home was copied")
	drill(at("copy"), original, "--global")
	at("second").Guard("uninstall", "--global", consent)
	original("an uninstall with no install before it")

	top.Sh("mv original moved")
	gaps(at("moved"), "--global")
	at("moved").Sh("guard install --global; guard verify --global; test ! -e original")
}

// copyTo copies or moves the forge. It corrects app.ini, as an admin would, and nothing else.
func (f fakeForge) copyTo(command, name string) *testrepos.Repo {
	f.At(".").Sh(command + " forgejo " + name + `; sed "s#/forgejo#/` + name + `#" ` + name + `/app.ini >edited; mv edited ` + name + `/app.ini`)
	return f.At(name)
}

// forgeSetUps are the ways in which a forge's files can name a place by its absolute path.
var forgeSetUps = map[string]func(fakeForge){
	"hooks in each repository": func(fakeForge) {},
	"central hooks":            fakeForge.centralize,
	"a template in the tree": func(f fakeForge) {
		f.work.Sh(`mkdir ours; touch ours/description; git config -f data/home/.gitconfig init.templateDir "$PWD/ours"`)
	},
	"a template elsewhere": func(f fakeForge) {
		f.At("elsewhere").Sh(`touch description; git config -f ../forgejo/data/home/.gitconfig init.templateDir "$PWD"`)
	},
	"an owner on another disk": func(f fakeForge) { f.work.Sh(`ln -s "$PWD/../elsewhere" ` + forgejoRoot + `/ann`) },
}

func TestACopiedForgeLeavesTheOriginalAlone(t *testing.T) {
	for name, setUp := range forgeSetUps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFakeForge(t)
			f.At("elsewhere")
			setUp(f)
			_, clone := f.create("app")
			f.guard(0, "install")
			original := untouched(f.At("."), "forgejo elsewhere")
			copied := f.copyTo("cp -a", "copy")
			contains(t, gaps(copied, "--forge", "app.ini")[0].Gap.Problem, "before the forge was copied")
			drill(copied, original, "--forge", "app.ini")
			f.copyTo("cp -a", "second").Guard("uninstall", "--forge", "app.ini", consent)
			original("an uninstall with no install before it")
			refusesDeletion(clone)
		})
	}
}

func TestAMovedForgeWritesNothingWhereItWas(t *testing.T) {
	for name, setUp := range forgeSetUps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFakeForge(t)
			f.At("elsewhere")
			setUp(f)
			f.create("app")
			f.guard(0, "install")
			moved := f.copyTo("mv", "moved")
			gaps(moved, "--forge", "app.ini")
			if name == "a template in the tree" && !f.GitAtLeast(git.ConfigHooks) {
				contains(t, moved.Exits(3, "guard", "install", "--forge", "app.ini").Stderr, "forgejo/ours, which does not exist")
				moved.Git("config", "-f", "data/home/.gitconfig", "init.templateDir", moved.Path("ours"))
			}
			moved.Sh("guard install --forge app.ini; guard verify --forge app.ini; guard uninstall --forge app.ini " + consent + "; test ! -e ../forgejo")
		})
	}
}

func TestAForgeWhoseDataWasCopiedUnderTheSameAppINI(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.create("app")
	f.guard(0, "install")
	f.work.Sh(`cp -a data new; printf '[server]\nAPP_DATA_PATH = new\n' >>app.ini`)
	contains(t, f.guard(1, "verify").Stdout, "before the forge was copied")
	drill(f.work, untouched(f.work, "data"), "--forge", "app.ini")
}

func TestACopyWhoseAppININamesTheOriginal(t *testing.T) {
	for name, c := range map[string]struct{ before, edit string }{
		"every path":             {"guard install --forge app.ini", `cp ../forgejo/app.ini .`},
		"the root":               {"guard install --forge app.ini", `printf '[repository]\nROOT = ../forgejo/` + forgejoRoot + `\n' >>app.ini`},
		"the git home":           {"guard install --forge app.ini", `echo "HOME_PATH = $PWD/../forgejo/data/home" >>app.ini`},
		"a copy of app.ini only": {"guard install --forge app.ini", `cp ../forgejo/app.ini .; rm -r data`},
		"an unguarded original":  {":", `cp ../forgejo/app.ini .`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testrepos.AnyGit(t)
			f := newFakeForge(t)
			f.create("app")
			f.work.Sh(c.before)
			original, copied := untouched(f.At("."), "forgejo"), f.copyTo("cp -a", "copy")
			copied.Sh(c.edit)
			for command, status := range map[string]int{"install": 3, "uninstall " + consent: 3, "log": 3, "verify": 1} {
				result := copied.Exits(status, "sh", "-c", "guard "+command+" --forge app.ini")
				contains(t, result.Output(), "belongs to the forge of "+f.work.Path("app.ini"), "correct WORK_PATH")
				original(command)
			}
			f.guard(0, "install")
		})
	}
}

func TestARestoredForgeKnowsItsPushers(t *testing.T) {
	t.Parallel()
	testrepos.AnyGit(t)
	f := newFakeForge(t)
	f.guard(0, "install")
	bare, clone := f.create("app")
	f.addUser(clone, bare, "ann", 1)
	clone.Sh(`topic; add t.txt first; git push -q ann t; amend t.txt second; git remote remove ann`)
	f.work = f.copyTo("cp -R", "copy") // With new times and inodes, as from an archive.
	f.server = []string{"HOME=" + f.work.Path("data/home")}
	f.guard(0, "install")
	f.addUser(clone, f.At("copy/"+forgejoRoot+"/ann/app.git"), "ann", 1)
	contains(t, clone.Exits(0, "git", "push", "-f", "ann", "t").Stderr, "(own)")
}

func TestRestoreInACopyDoesNotTellTheOriginal(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.centralize()
	hook := func(work *testrepos.Repo) {
		work.Write(centralDir+"/post-receive.d/gitea", "#!/bin/sh\nforgejo hook --config="+work.Path("app.ini")+" post-receive\n")
	}
	hook(f.work)
	bare, clone := f.create("app")
	f.guard(0, "install")
	branch := pushDraft(clone)
	bare.Git("branch", "-D", branch)
	f.work.Sh("rm data/home/announced")
	original, copied := untouched(f.At("."), "forgejo"), f.copyTo("cp -a", "copy")
	shell := f.At("copy/" + forgejoRoot + "/ann/app.git")

	contains(t, shell.Exits(3, "guard", "restore", branch, "--as", "first").Stderr, "restored in git alone", "guard install --forge")
	copied.Guard("install", "--forge", "app.ini")
	contains(t, shell.Exits(3, "guard", "restore", branch, "--as", "second").Stderr, "reports to the forge of "+f.work.Path("app.ini"))
	hook(copied)
	shell.Guard("restore", branch, "--as", "third")
	for _, name := range []string{"first", "second", "third"} {
		if shell.Tip(name) != clone.Tip(branch) {
			t.Errorf("%s is not restored", name)
		}
	}
	contains(t, copied.Read("data/home/announced"), "refs/heads/third")
	original("restore")

	f.At(".").Sh("cp -a forgejo/" + forgejoRoot + " backup; rm -r forgejo/data")
	contains(t, f.At("backup/ann/app.git").Exits(3, "guard", "restore", branch).Stderr, "restored in git alone", "leads to no repository root")
}
