package install

import (
	"strings"
	"testing"
)

func TestGlobalNeedsConfigHooks(t *testing.T) {
	s := newScene(t)
	s.needs(false)
	original := unchanged(t, s.Dir)
	contains(t, s.dev.Exits(3, "guard", "install", "--global").Stderr, "git 2.54")
	contains(t, gaps(s.dev, "--global")[0].Gap.Repair, "upgrade git")
	original("a refused install")
}

func TestGlobal(t *testing.T) {
	s := newScene(t)
	s.needs(true)
	s.dev.Write(".git/hooks/pre-push", listener)
	home := s.At("home")
	original := unchanged(t, s.Dir)
	gaps(home, "--global")
	home.Guard("install", "--global")
	contains(t, home.Guard("install", "--global"), "already installed")
	home.Guard("verify", "--global")
	s.guarded(s.dev)
	s.dev.Exits(1, "git", "push", "origin", "main:banned")

	future := s.At("future")
	if out := future.Exits(0, "sh", "-ec", "git init -q new; git init -q --bare bare.git; git clone -q ../dev clone").Output(); out != "" {
		t.Fatalf("init and clone said:\n%s", out)
	}
	future.Sh("cd clone; guard verify; cd ../bare.git; git remote add origin ../clone; guard install; cd ..; rm -rf ../future")

	// With an install of its own as well, a clone runs guard once.
	s.dev.Guard("install")
	if refusal := s.dev.Exits(1, "git", "push", "origin", ":t").Stderr; strings.Count(refusal, "guard: refused") != 1 {
		t.Fatalf("want one refusal:\n%s", refusal)
	}
	contains(t, s.dev.Guard("uninstall", consent), "global install still guards")
	home.Guard("uninstall", "--global", consent)
	s.heard()
	original("uninstall")
}

func TestAGlobalConfigCopiedElsewhereBreaksNothing(t *testing.T) {
	s := newScene(t)
	s.needs(true)
	s.dev.Sh("guard install --global; rm -r ~/.config/guard")
	s.dev.Silently("add a a; git clone -q . ../copy; git init -q ../new")
	contains(t, gaps(s.dev, "--global")[0].Gap.Repair, "guard install --global")
	s.dev.Sh("guard install --global")
	s.guarded(s.dev)
}

func TestGlobalUnderDirectories(t *testing.T) {
	const dir = `my [src] "a*b"`
	s := newSceneIn(t, dir)
	s.needs(true)
	top, outside := s.At("."), s.Init("other/outside")
	original := unchanged(t, s.Dir)
	top.Guard("install", "--global", dir)
	contains(t, top.Guard("verify", "--global", dir), s.dev.Dir)
	s.guarded(s.dev)
	gaps(outside)
	gaps(top.With("TMPDIR="+s.At(dir).Dir), "--global")

	top.Sh("guard install --global other; cd other/outside; guard verify")
	s.dev.Git("config", "hook.guard-pre-push.enabled", "false")
	top.Sh(gaps(top, "--global", dir)[0].Gap.Repair)
	s.dev.Sh("guard verify; guard uninstall " + consent + "; git config --remove-section hook.guard-pre-push")

	top.Guard("uninstall", "--global", dir, consent)
	gaps(s.dev)
	outside.Guard("verify")
	top.Guard("uninstall", "--global", consent)
	original("uninstall")
}

func TestGlobalWritesTheFileThatGitWould(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ layout, variable, file string }{
		"none yet": {`rm .gitconfig`, "", ".gitconfig"},
		"linked":   {`mv .gitconfig dotfile; ln -s dotfile .gitconfig`, "", "dotfile"},
		"xdg":      {`mkdir -p xdg/git; mv .gitconfig xdg/git/config`, "XDG_CONFIG_HOME=xdg", "xdg/git/config"},
		"named":    {``, "GIT_CONFIG_GLOBAL=named", "named"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.needs(true)
			home := s.At("home")
			home.Sh(c.layout)
			if variable, path, set := strings.Cut(c.variable, "="); set {
				home = home.With(variable + "=" + home.Path(path))
			}
			original := unchanged(t, home.Dir)
			home.Sh("guard install --global; guard verify --global")
			contains(t, home.Read(c.file), "guard/gitconfig")
			home.Guard("uninstall", "--global", consent)
			original("uninstall")
		})
	}
}

func TestGlobalLeavesAloneAConfigThatIsNoFile(t *testing.T) {
	t.Parallel()
	for name, layout := range map[string]string{"dangling link": "ln -s dotfiles/gitconfig odd", "device": "mknod odd c 1 3"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.needs(true)
			home := s.At("home")
			if home.Try("sh", "-c", layout+" && { [ -h odd ] || cat odd; }").Status != 0 {
				t.Skip("cannot make a " + name)
			}
			home = home.With("GIT_CONFIG_GLOBAL=" + home.Path("odd"))
			original := unchanged(t, home.Dir)
			contains(t, home.Exits(3, "guard", "install", "--global").Stderr, home.Path("odd"), "neither a file")
			home.Guard("uninstall", "--global")
			original("a refused install")
		})
	}
}

func TestGlobalVerifyFindsAWorkTreeWhoseRepositoryIsElsewhere(t *testing.T) {
	s := newScene(t)
	s.needs(true)
	top := s.At(".")
	top.Sh(`mkdir -p src/pruned; echo 'gitdir: gone' >src/pruned/.git; git clone -q dev src/app; git -C src/app worktree add -q ../side
		guard install --global src`)
	if report := top.Guard("verify", "--global", "src"); strings.Count(report, "ok ") != 3 {
		t.Fatalf("want new clones and each work tree once:\n%s", report)
	}
	s.dev.Git("worktree", "add", "-q", "../src/linked")
	top.Sh(gaps(top, "--global", "src")[0].Gap.Repair)
	top.Guard("verify", "--global", "src")
	s.guarded(s.At("src/linked"))
}

func TestGlobalNeedsADirectoryThatItCanTry(t *testing.T) {
	s := newScene(t)
	s.needs(true)
	top := s.At(".")
	top.Sh("mkdir -m 555 src")
	s.handOver()
	original := unchanged(t, s.Dir)
	contains(t, unprivileged(top, "install", "--global", "src").Output(), "cannot try the hooks", top.Path("src"))
	original("a refused install")
}
