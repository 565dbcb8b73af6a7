package released

import (
	"net/http"
	"path/filepath"
	"testing"

	"guard.example/guard/testrepos"
)

func TestGiteaUpgradedInPlace(t *testing.T) {
	release(t)
	withAndWithoutRepair(t, func(w *testrepos.World, repair bool) {
		forge := testrepos.NewGitea(w.T)
		v := forge.Visit(w.T)
		m := onRelease(v.World)
		admin := v.At("admin")
		admin.Sh(`chmod a+rx .. ../..`) // Gitea's account has to reach the binaries.
		// git reads a repository that is somebody else's only if it is named outright.
		server := func(name string) *testrepos.Repo { return v.Shell("alice/" + name + ".git").With("GIT_DIR=.") }
		dev, old := v.Create("old"), server("old")
		dev.Sh(history + `; unmerged redone; git push -q origin --all; git push -q origin v1`)
		home := forge.Work.Path("data/home")
		settings := filepath.Join(filepath.Dir(forge.AppINI), "guard.toml")
		admin.With("file=" + settings).Sh(`echo 'protected = ["refs/heads/release/*"]' >"$file"`)
		original := unchanged(w.T, append(installable(old.Dir),
			forge.AppINI, settings, forge.Root+"/.guard*", home+"/.gitconfig*", home+"/hooks*", home+"/guard/install.json")...)
		guard := func(args ...string) { admin.Guard(append(args, "--forge", forge.AppINI)...) }

		guard("install")
		born := v.Create("born")
		born.Sh(`unmerged t; git push -q origin t`)
		lost := []lostTip{byName(dev, "refs/heads/done"), byName(dev, "refs/tags/v1"), byName(dev, "refs/heads/t"), byID(dev, "redone")}
		dev.Sh(`git push -q origin :done; on redone; amend redone.txt better; guard push origin redone ` + consent)
		testrepos.Eventually(w.T, "Gitea to delete the tag", func() bool {
			_, err := v.API.DeleteTag(testrepos.GiteaAdmin, "old", "v1") // Gitea learns of a pushed tag in the background.
			return err == nil
		})
		v.DeleteBranch("old", "t")
		refusals := func() {
			dev.Refuses(old, `git push origin :redone`)
			dev.Refuses(old, `git push origin :release/1`)
			born.Refuses(server("born"), `git push origin :t`)
		}
		refusals()
		log := readLog(admin, "--forge", forge.AppINI)

		m.upgrade()
		if repair {
			guard("install")
		}
		guard("verify")
		dev.Guard("verify", "--remote", "origin")
		refusals()
		lost = append(lost, byName(dev, "refs/heads/later"), byID(dev, "redone"))
		dev.Allows(old, `git push origin :later`)
		dev.Allows(old, `amend redone.txt best; guard push origin redone `+consent)
		young := v.Create("young")
		young.Sh(`unmerged t; git push -q origin t`)
		young.Refuses(server("young"), `git push origin :t`)
		readLog(admin, "--forge", forge.AppINI).endsWith(w.T, log)

		// A loose object that nothing holds shows when Gitea's gc has been here.
		stray := old.Git("hash-object", "-w", "HEAD")
		forge.Hand(old.Dir)
		v.Post(http.StatusNoContent, "/admin/cron/git_gc_repos")
		testrepos.Eventually(w.T, "gc", func() bool { return old.Try("git", "cat-file", "-e", stray).Status != 0 })
		for _, tip := range lost {
			v.Shell("alice/old.git").Guard(append([]string{"restore"}, tip.restore...)...)
			tip.isBackIn(old)
		}

		guard("uninstall", consent)
		original()
		for name, clone := range map[string]*testrepos.Repo{"born": born, "young": young} {
			clone.Allows(server(name), `git push origin :t`)
		}
	})
}
