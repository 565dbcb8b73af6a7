package install

import (
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

// TestGiteaUpkeep does to a Gitea what its admin does. Each step leaves the instance as it found it.
func TestGiteaUpkeep(t *testing.T) {
	t.Parallel()
	forge := testrepos.NewGitea(t)
	v := visitOf(t, forge)
	clone := v.Create("app")
	v.Shell("alice/app.git").Write("hooks/reference-transaction", "#!/bin/sh\n# the admin's own\n")
	forge.Hand(forge.Root)
	const gitConfig = "data/home/.gitconfig"
	// A key that Gitea sets at every start, and that guard sets too.
	forge.Restart(func(appINI string) string { return appINI + "\n[git.config]\nguard.settings = /nowhere/guard.toml\n" })
	config, repository := forge.Work.Read(gitConfig), unchanged(t, v.Shell("alice/app.git").Dir)
	unguarded := func(after string) {
		repository(after)
		if now, top := forge.Work.Read(gitConfig), v.Shell(".").Sh("ls -A"); now != config || top != alice {
			t.Fatalf("after %s the root holds %q, and the git config is\n%s", after, top, now)
		}
	}

	v.admin(1, "verify")
	clone.Exits(1, "guard", "verify", "--remote", "origin")
	v.admin(0, "install", "--dry-run")
	unguarded("verify and a dry run")
	v.admin(0, "install")
	v.ownsEverything()
	contains(t, v.admin(0, "install").Stdout, "already installed")

	forge.Restart(strings.Clone)
	v.admin(0, "verify")
	refusesDeletion(clone)

	for name, step := range map[string]func(visit){
		"an adopted repository": adopted, "a lost run bit": lostRunBit, "a noexec mount": noexecMount, "a missing binary": binaryGone,
		"an older git": olderGit, "the instance's settings": instanceSettings, "a restore drill": restoreDrill,
	} {
		t.Run(name, func(t *testing.T) { step(visitOf(t, forge)) })
	}

	later := v.Create("later")
	v.admin(0, "uninstall", consent)
	unguarded("uninstall")
	if !losesWork(clone) || !losesWork(later) || !losesWork(v.Create("last")) {
		t.Error("guard still refuses")
	}
}

// losesWork reports whether an unproven deletion gets through.
func losesWork(clone *testrepos.Repo) bool {
	clone.T.Helper()
	return clone.Try("git", "push", "origin", ":"+pushDraft(clone)).Status == 0
}

// findsGap has verify name a gap, in these words, exactly when work can be lost. It reports whether it can.
func findsGap(clone *testrepos.Repo, appINI string, words ...string) bool {
	clone.T.Helper()
	if !losesWork(clone) {
		clone.Guard("verify", "--forge", appINI)
		return false
	}
	contains(clone.T, clone.Exits(1, "guard", "verify", "--forge", appINI).Stdout, words...)
	return true
}

const byInstall = "repair: guard install --forge"

func adopted(v visit) {
	v.Publish(v.Init("source"), "adopted.git").Sh(`mv "$PWD" ` + v.Shell("alice").Dir)
	v.forge.Hand(v.forge.Root)
	_, err := v.API.AdoptUnadoptedRepo(alice, "adopted")
	v.Must(err)
	clone := v.CloneURL(v.forge.HTTP("adopted"), "adopted")
	if findsGap(clone, v.forge.AppINI, "alice/adopted.git", byInstall) {
		v.admin(0, "install")
		refusesDeletion(clone)
	}
}

func lostRunBit(v visit) {
	clone := v.Create("bit")
	v.Shell("alice/bit.git").Sh(`chmod -x hooks/pre-receive`)
	findsGap(clone, v.forge.AppINI, "bit.git/hooks/pre-receive has lost its run bit", "gitea admin regenerate hooks")
	v.forge.Run("admin", "regenerate", "hooks")
	refusesDeletion(clone)
}

func noexecMount(v visit) {
	shell := v.Shell("alice/app.git")
	testrepos.Need(v.T, "unshare")
	const mount = `mount --bind . "$PWD" && mount -o remount,bind,noexec "$PWD"`
	if shell.Try("sh", "-c", `unshare --mount sh -c "$1"`, "sh", mount).Status != 0 {
		v.T.Skip("cannot mount in a namespace of this test's own")
	}
	result := shell.Try("unshare", "--mount", "sh", "-c", mount+` && guard verify --forge "$1"`, "sh", v.forge.AppINI)
	// A config hook is no file in the repository.
	if covered := v.GitAtLeast(git.ConfigHooks); covered != (result.Status == 0) || covered == strings.Contains(result.Stdout, "noexec") {
		v.T.Errorf("verify exited %d:\n%s", result.Status, result.Output())
	}
}

func binaryGone(v visit) {
	work := v.forge.Work
	v.At("admin").Sh(`cp -R ` + testrepos.Binaries() + ` ` + work.Path("bin"))
	v.At("admin").Exits(0, work.Path("bin/guard"), "install", "--forge", v.forge.AppINI)
	clone := v.Create("binary")
	v.At("admin").Sh(`rm -r ` + work.Path("bin"))
	clone.Sh(`add new.txt text`)
	cause := "cannot run " + work.Path("bin/guard-receive")
	contains(v.T, clone.Exits(1, "git", "push").Stderr, cause)
	contains(v.T, v.admin(1, "verify").Stdout, cause)
	v.admin(0, "install")
	clone.Git("push")
}

// olderGit goes back to a git without config hooks, and forward again.
func olderGit(v visit) {
	const system = "/usr/bin/git"
	if release, err := (git.Git{Path: system}).Version(v.T.Context()); err != nil || release.AtLeast(git.ConfigHooks) || !v.GitAtLeast(git.ConfigHooks) {
		v.T.Skip("needs a git with config hooks, and one without at " + system)
	}
	clone := v.Create("older")
	use := func(old, path string) {
		v.forge.Restart(func(appINI string) string { return strings.Replace(appINI, old+"\n", path+"\n", 1) })
	}
	newer := testrepos.Need(v.T, "git")
	use(newer, system)
	if !findsGap(clone, v.forge.AppINI, "guard is a config hook, which git") {
		v.T.Error("Gitea still runs a git with config hooks")
	}
	v.admin(0, "install")
	refusesDeletion(clone)
	use(system, newer)
	refusesDeletion(clone)
	v.admin(0, "install")
	refusesDeletion(clone)
}

func restoreDrill(v visit) {
	work, copied := v.forge.Work, v.At("copy")
	copied.With("from=" + work.Dir).Sh(`chmod a+rx .. ../..; mkdir data; cp -a "$from/custom" .; cp -a "$from/data/home" "$from/data/gitea-repositories" data
		sed "s#$from#$PWD#" "$from/custom/conf/app.ini" >custom/conf/app.ini`)
	v.forge.Hand(copied.Dir)
	gaps(copied, "--forge", "custom/conf/app.ini")
	drill(copied, untouched(work, "custom data/home data/gitea-repositories"), "--forge", "custom/conf/app.ini")
}

func instanceSettings(v visit) {
	clone := v.Create("settings")
	clone.Sh(`git push -q origin main:release/1 main:other`)
	v.forge.Work.Write("custom/conf/guard.toml", `protected = ["refs/heads/release/*"]`)
	clone.Git("push", "origin", ":other")
	clone.Exits(1, "git", "push", "origin", ":release/1")
}
