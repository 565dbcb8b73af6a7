package receive_test

import (
	"testing"

	"guard.example/guard/testrepos"
)

const onForge = "export GITEA_PUSHER_NAME=ann\n"

func TestPullRefsVouchOnlyUnderAForge(t *testing.T) {
	s := newScene(t, `git update-ref refs/pull/1/head t; git branch merged
		unmerged u; git update-ref refs/pull/2/merge u; unmerged v; git update-ref refs/pull/3/head v; git branch early v
		on v; add later 1; git update-ref refs/pull/3/head v; on main; git branch -qD v`)
	s.Refuses(s.server, "git push origin :t")
	s.Refuses(s.server, onForge+"git push origin :t :merged")
	s.Refuses(s.server, onForge+"git push -f origin main:t")
	s.Refuses(s.server, onForge+"git push origin :u")
	s.Allows(s.server, onForge+"git push origin :t").Has("(retained)", "refs/pull/1/head")
	s.Allows(s.server, onForge+"git push origin :early").Has("refs/pull/3/head")
}

func TestAForksBranchIsContainedInItsParent(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged; unmerged u; unmerged v")
	fork := w.Publish(src, "root/ann/app.git").Guarded()
	dev := w.Clone(fork, "dev")
	src.Sh("squash t; git merge -q --no-edit u")
	parent := w.Publish(src, "root/team/app.git")
	src.Sh("git switch -q --orphan other; add app.txt other; git cherry-pick t; git branch -M main")
	moved := w.Publish(parent, "root/team/moved.git")
	moved.Git("config", "remote.origin.url", moved.Dir)
	for name, origin := range map[string]string{
		"itself":           fork.Dir,
		"gone":             w.Dir + "/root/team/gone.git",
		"in another forge": w.Publish(parent, "copy/team/app.git").Dir,
		"a stranger":       w.Publish(src, "root/team/stranger.git").Dir,
		"another fork":     moved.Dir,
		"a relative path":  "../../team/app.git",
	} {
		t.Log(name)
		fork.Git("config", "remote.origin.url", origin)
		dev.Refuses(fork, onForge+"git push origin :t")
	}
	fork.Git("config", "remote.origin.url", parent.Dir)
	const files = "find . -type f -exec cksum {} + | sort"
	before, old := parent.Sh(files), fork.Tip("t")
	dev.Refuses(fork, "git push origin :t")
	dev.Refuses(fork, onForge+"git push origin :v").Lacks("team")
	dev.Allows(fork, onForge+"git push origin :t").Has("(content): landed in team/app/main")
	dev.Allows(fork, onForge+"git push origin :u").Has("(ancestor)")
	if parent.Sh(files) != before {
		t.Error("the parent was written to")
	}
	parent.Sh("rm -r objects")
	fork.Restores(old)
}
