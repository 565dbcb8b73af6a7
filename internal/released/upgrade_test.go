package released

import (
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

// history leaves t unmerged. It squashes done, also and later, and merges release/1. v1 is an annotated tag.
const history = `unmerged t
	for name in done also later; do topic $name; add $name.txt finished; squash $name; done
	git branch release/1; git tag -am notes v1; add more.txt more`

// usersHook notes that it ran, and refuses a ref named banned.
const usersHook = `#!/bin/sh
echo "${0##*/}" >>"$HOME/ran"
! grep -q banned
`

// withAndWithoutRepair runs a test twice: on the install as the release left it, and with a current install over it.
func withAndWithoutRepair(t *testing.T, test func(w *testrepos.World, repair bool)) {
	t.Helper()
	t.Parallel()
	for name, repair := range map[string]bool{"as released": false, "installed again": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(testrepos.New(t), repair)
		})
	}
}

func TestCloneUpgradedInPlace(t *testing.T) {
	withAndWithoutRepair(t, func(w *testrepos.World, repair bool) { upgradeClone(w, repair, false) })
}

func TestCloneWithUsersHooksUpgradedInPlace(t *testing.T) {
	withAndWithoutRepair(t, func(w *testrepos.World, repair bool) { upgradeClone(w, repair, true) })
}

func TestGlobalInstallUpgradedInPlace(t *testing.T) {
	withAndWithoutRepair(t, func(w *testrepos.World, repair bool) {
		needConfigHooks(w)
		upgradeClone(w, repair, true, "--global")
	})
}

func TestGlobalInstallUnderADirectoryUpgradedInPlace(t *testing.T) {
	withAndWithoutRepair(t, func(w *testrepos.World, repair bool) {
		needConfigHooks(w)
		upgradeClone(w, repair, false, "--global", w.At("src").Dir)
	})
}

func needConfigHooks(w *testrepos.World) {
	w.T.Helper()
	if !w.GitAtLeast(git.ConfigHooks) {
		w.T.Skip("--global needs git 2.54")
	}
}

func upgradeClone(w *testrepos.World, repair, usersHooks bool, target ...string) {
	m := onRelease(w)
	dev, home := w.Init("src/dev"), w.At("home")
	dev.Sh(history)
	remote := w.Publish(dev, "remote.git")
	dev.Git("remote", "add", "origin", remote.Dir)
	dev.Sh(`git fetch -q; git config gc.reflogExpire 45.days; printf '# a comment\n' >>.git/config`)
	if usersHooks {
		dev.Write(".git/hooks/pre-push", usersHook)
		dev.Write(".git/hooks/reference-transaction", usersHook)
	}
	home.Write(".config/guard/config.toml", "\ufeffprotected = [\"refs/heads/release/*\"]\r\n")
	dev.Write(".git/info/exclude", ".guard.toml\n")
	dev.Write(".guard.toml", `proofs = ["ancestor", "content", "carried", "lease"]`)
	original := unchanged(w.T, append(installable(dev.Path(".git")), home.Path(".gitconfig*"), home.Path(".config"))...)
	guard := func(args ...string) { dev.Guard(append(args, target...)...) }

	guard("install")
	dev.Sh(`topic redone; add redone.txt first`)
	lost := []lostTip{byID(dev, "redone"), byName(dev, "refs/heads/done"), byName(dev, "refs/tags/v1"), byName(dev, "refs/heads/also")}
	dev.Sh(`amend redone.txt second; squash redone; git push -q origin main; git branch -qD done redone; git tag -d v1; guard prune also ` + consent)
	refusals := func() {
		dev.Refuses(dev, `git branch -D t`)
		dev.Refuses(remote, `git push origin :t`)
		dev.Refuses(remote, `git push origin :release/1`) // The user's settings protect it.
		// The work tree's settings accept no archive as proof.
		dev.Sh(`git update-ref refs/archive/t t`)
		dev.Refuses(dev, `git branch -D t`)
	}
	refusals()
	log := readLog(dev)

	m.upgrade()
	if repair {
		guard("install")
	}
	guard("verify")
	dev.Guard("verify")
	refusals()
	lost = append(lost, byName(dev, "refs/heads/later"))
	dev.Allows(dev, `git branch -D later`)
	dev.Allows(remote, `git push origin :later`)
	dev.Silently(`topic everyday; add everyday.txt work; amend everyday.txt better; git push -q origin everyday; on main; git pack-refs --all`)
	if usersHooks {
		runsOnce(dev, home, "pre-push", `git push -q origin main:fine`)
		dev.Exits(1, "git", "push", "origin", "main:banned")
		dev.Exits(128, "git", "branch", "banned")
	}
	readLog(dev).endsWith(w.T, log)
	prune(dev)
	restoreAll(dev, lost)

	guard("uninstall", consent)
	original()
	dev.Allows(dev, `git branch -D t`)
	readLog(dev).endsWith(w.T, log)
}

// runsOnce fails the test unless a script runs the user's hook of that name, and only once.
func runsOnce(r, home *testrepos.Repo, hook, script string) {
	r.T.Helper()
	home.Write("ran", "")
	r.Sh(script)
	if n := strings.Count(home.Read("ran"), hook); n != 1 {
		r.T.Errorf("the user's %s ran %d times, want once", hook, n)
	}
}

func TestServerUpgradedInPlace(t *testing.T) {
	withAndWithoutRepair(t, func(w *testrepos.World, repair bool) {
		m := onRelease(w)
		dev, admin := w.Init("dev"), w.At("admin")
		dev.Sh(history + `; git branch stable release/1; unmerged redone`)
		server := w.Publish(dev, "srv/app.git")
		dev.Git("remote", "add", "origin", server.Dir)
		server.Write("hooks/pre-receive", usersHook)
		server.Write("guard.toml", `protected = ["refs/heads/release/*"]`)
		admin.Write("site.toml", `protected = ["refs/heads/stable"]`)
		server.Git("config", "guard.settings", admin.Path("site.toml"))
		server.Git("config", "--unset", "receive.advertisePushOptions")
		original := unchanged(w.T, append(installable(server.Dir), server.Path("guard.toml"))...)
		guard := func(args ...string) { admin.Guard(append(args, "--server", w.At("srv").Dir)...) }

		guard("install")
		lost := []lostTip{byName(server, "refs/heads/done"), byName(server, "refs/tags/v1"), byID(server, "redone"), byName(server, "refs/heads/also")}
		dev.Sh(`git fetch -q; git push -q origin :done; on redone; amend redone.txt better; guard push origin redone ` + consent)
		server.Sh(`git branch -qD also; git tag -d v1`)
		refusals := func() {
			for _, refspec := range []string{":t", "+main:t", ":release/1", ":stable"} {
				dev.Refuses(server, "git push origin "+refspec)
			}
		}
		refusals()
		log := readLog(server)

		m.upgrade()
		if repair {
			guard("install")
		}
		guard("verify")
		dev.Guard("verify", "--remote", "origin")
		refusals()
		lost = append(lost, byName(server, "refs/heads/later"))
		dev.Allows(server, `git push origin :later`)
		runsOnce(dev, w.At("home"), "pre-receive", `git push -q origin main:fine`)
		dev.Exits(1, "git", "push", "origin", "main:banned")
		readLog(server).endsWith(w.T, log)
		prune(server)
		restoreAll(server, lost)

		guard("uninstall", consent)
		original()
		dev.Allows(server, `git push origin :t`)
		readLog(server).endsWith(w.T, log)
	})
}

func TestLeasesBetweenReleases(t *testing.T) {
	t.Parallel()
	for name, from := range map[string]struct{ clone, server string }{
		"released clone":  {release(t), testrepos.Binaries()},
		"released server": {testrepos.Binaries(), release(t)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			colleague := w.Init("colleague")
			colleague.Sh(`unmerged t`)
			server := w.Publish(colleague, "server.git").With(newMachine(w, "server-bin", from.server).path()).Guarded()
			dev := w.Clone(server, "dev").With(newMachine(w, "clone-bin", from.clone).path()).Guarded()

			dev.Guard("verify", "--remote", "origin")
			dev.Sh(`on t`)
			var lost []lostTip
			for _, push := range []string{"git push --force-with-lease", "guard push " + consent} {
				lost = append(lost, byID(server, "t"))
				dev.Allows(server, `amend t.txt "for `+push+`"; `+push)
			}
			server.Logged("refs/heads/t", "lease", "lease")
			// A lease is no use to anybody else, and does not cover work that the clone has not seen.
			colleague.Refuses(server, `git push ../server.git +main:t`)
			colleague.Sh(`git fetch -q ../server.git +t:t; on t; add theirs.txt theirs; git push -q ../server.git t`)
			dev.Sh(`git fetch -q; amend t.txt again`)
			dev.Refuses(server, `git push --force-with-lease`)
			dev.Exits(1, "guard", "push", consent)
			prune(server)
			restoreAll(server, lost)
		})
	}
}
