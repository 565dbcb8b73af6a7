package released

import (
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

// TestCopiesOfTheReleasesInstalls copies what the release has installed, and uses today's guard on the copies.
func TestCopiesOfTheReleasesInstalls(t *testing.T) {
	const forge = `mkdir -p data/home; git init -q --bare data/gitea-repositories/ann/app.git
		printf '[core]\nlogAllRefUpdates = true\n[receive]\nadvertisePushOptions = true\n' >data/home/.gitconfig`
	const appINI = `printf 'WORK_PATH = %s\n[git]\nPATH = %s\n' "$PWD" "$(command -v git)" >app.ini`
	for name, c := range map[string]struct{ setUp, enter, target string }{
		"clone":  {`git init -q dev; cd dev; add a.txt first; git config core.hooksPath .hooks; git worktree add -q ../linked`, `cd dev`, ``},
		"server": {`git init -q --bare srv/app.git; git -C srv/app.git config core.hooksPath ../../hooks`, `:`, `--server srv`},
		"forge":  {forge, appINI, `--forge app.ini`},
		"home":   {`:`, `unset GIT_CONFIG_GLOBAL XDG_CONFIG_HOME; export HOME="$PWD"`, `--global`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			if name == "home" && !w.GitAtLeast(git.ConfigHooks) {
				t.Skip("--global needs git 2.54")
			}
			m := onRelease(w)
			guard := func(dir, command string) { w.At(dir).Sh(c.enter + "; guard " + command + " " + c.target) }
			w.At("original").Sh(c.setUp)
			guard("original", "install "+consent)
			top := w.At(".")
			top.Sh(`cp -a original repaired; cp -a original removed; cp -a original tried`)
			if name == "forge" {
				// The release records the original's template as the copy's, and may fail.
				w.At("tried").Sh(c.enter + "; guard install " + c.target + " || :")
			}
			const list = `find original -type f -exec cksum {} + | sort`
			before := top.Sh(list)

			m.upgrade()
			for _, dir := range []string{"repaired", "tried"} {
				guard(dir, "install "+consent)
			}
			for _, dir := range []string{"repaired", "tried", "removed"} {
				guard(dir, "uninstall "+consent)
			}
			if after := top.Sh(list); after != before {
				t.Errorf("the original holds\n%s\nand held\n%s", after, before)
			}
			guard("original", "verify")
		})
	}
}
