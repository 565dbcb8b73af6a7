package hooks_test

import (
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

func TestTheLogSaysWhetherTheRefMoved(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`for name in gone pruned declined direct; do git branch $name; done; git tag v1; unmerged; add more.txt more`)
	server := w.Publish(src, "server.git")
	server.Write("hooks/update", "#!/bin/sh\n[ $1 != refs/heads/declined ]\n")
	server.Guard("install", "--server", server.Dir)
	dev := w.Clone(server, "dev")
	dev.Write(".git/hooks/reference-transaction", "#!/bin/sh\n! { [ $1 = prepared ] && grep -q 0.refs/heads/vetoed && [ -e veto ]; }\n")
	dev.Sh(`guard install; for name in loose packed both vetoed; do git branch $name; done; git pack-refs --all; git branch -f both main~
		git branch new; git branch -D new packed both; git tag -d v1; touch veto; ! git branch -D vetoed; rm veto
		git branch both main~; on t; amend t.txt better; git push -qf; amend t.txt best; guard push --confirm-destructive
		! git push -q origin :gone :declined; git push -q ../server.git :direct; guard prune --remote origin pruned --confirm-destructive
		! git push -q origin :main`)
	// Only files tell that a ref has not been touched. On reftable they are shared by all refs.
	unmoved := map[bool]string{false: "no", true: "no|unknown"}[dev.Open().Reftable()]
	for ref, want := range map[string]string{
		"new": "yes", "packed": "yes", "both": "yes", "v1": "yes", "vetoed": unmoved, "main": "no", "t": "yes yes", "gone": "yes", "pruned": "yes",
		// A clone hears only of success, and only through a tracking ref.
		"declined": "unknown", "direct": "unknown",
	} {
		dev.Applied(ref, want)
	}
	for ref, want := range map[string]string{"t": "yes yes", "gone": "yes", "direct": "yes", "pruned": "yes", "declined": unmoved} {
		server.Applied(ref, want)
	}

	// The outcome stands when the ref goes after all.
	server.Sh(`rm hooks/update`)
	dev.Sh(`git push -q origin :declined; git commit -q --allow-empty -m later`)
	server.Applied("declined", "("+unmoved+") yes")
	if left := dev.Sh(`cat .git/guard/journal; ls .git/guard/pending`); left != "" {
		t.Errorf("every change of a ref would start guard: %q is left", left)
	}
}

func TestTheOutcomeOfARewriteOutlastsWhatFollowsIt(t *testing.T) {
	for name, next := range map[string]string{
		"nothing":        ``,
		"a fast-forward": `add more x; git push -q; add more y; git push -q`,
		"a deletion":     `git -C ../remote.git branch -qD t`,
		"a rename":       `git -C ../remote.git branch -m t renamed`,
		"a packing":      `git -C ../remote.git pack-refs --all`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			s.remote.Write("hooks/update", "#!/bin/sh\n[ ! -e closed ]\n")
			s.remote.Guarded()
			s.Sh(`on t; amend t.txt better; touch ../remote.git/closed; ! git push -qf; rm ../remote.git/closed; git push -qf;` + next)
			s.remote.Applied("t", "(no|unknown) yes( yes)?")
		})
	}
}

// Newer git puts the refs of a push in one transaction, and tells the hook of those that it has rejected too.
func TestAnUpdateThatGitRejectsIsNotApplied(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`for name in gone raced alone; do git branch $name; done; unmerged; git branch rewritten t`)
	server := w.Publish(src, "server.git")
	server.Write("hooks/update", "#!/bin/sh\n[ $1 = refs/heads/gone ] || git update-ref $1 $(git commit-tree -p $2 -m raced $2^{tree})\n")
	server.Guard("install", "--server", server.Dir)
	src.Sh(`! git push -qf ../server.git :gone :raced main:rewritten; ! git push -q ../server.git :alone`)
	for ref, want := range map[string]string{"gone": "yes", "raced": "unknown", "alone": "unknown", "rewritten": "unknown"} {
		server.Applied(ref, want)
	}
}

func TestAChangeUnderWayHasNoOutcome(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Git("branch", "done")
	server := w.Publish(src, "server.git")
	server.Write("hooks/update", "#!/bin/sh\nguard log done | cut -f7 >seen\n")
	server.Guard("install", "--server", server.Dir)
	src.Git("push", server.Dir, ":done")
	if seen := server.Read("seen"); seen != "unknown\n" {
		t.Errorf("before git had decided, the log said %q", seen)
	}
	server.Applied("done", "yes")
}

func TestNobodyInheritsAName(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`for name in own chained cleared hooked shell anonymous key; do git branch $name; done`)
	first, second := w.Publish(src, "first.git"), w.Publish(src, "second.git")
	first.Write("hooks/post-receive", `#!/bin/sh
git push -q ../second.git :chained; git branch -D hooked; unset GIT_DIR GIT_EXEC_PATH; git push -q ../second.git :cleared`)
	first.Guard("install", "--server", first.Dir)
	second.Guard("install", "--server", second.Dir)
	src.Sh(`REMOTE_USER=ann git push -q ../first.git :own; GL_USER=ann git -C ../second.git branch -D shell
		REMOTE_ADDR=127.0.0.1 git push -q ../second.git :anonymous; GITEA_PUSHER_NAME=owner GITEA_DEPLOY_KEY_ID=7 git push -q ../second.git :key`)
	for ref, want := range map[string]string{
		"own": "ann", "hooked": "", "chained": "", "cleared": "", "shell": src.Sh("id -un"), "anonymous": "", "key": "deploy key 7",
	} {
		name := proof.Branch.Ref(ref)
		if records := append(first.Records(name), second.Records(name)...); len(records) != 1 || string(records[0].Operator) != want {
			t.Errorf("%s: want %q in %+v", ref, want, records)
		}
	}
}
