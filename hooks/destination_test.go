package hooks_test

import (
	"strings"
	"testing"

	"guard.example/guard/proof"
)

// In each case the replica still has a copy of t, which the primary has lost.
func TestAPushIsJudgedByTheRepositoryThatItGoesTo(t *testing.T) {
	for name, setUp := range map[string]string{
		"pushInsteadOf":         `git config "url.$replica.insteadOf" "$primary"; git config "url.$primary.pushInsteadOf" "$primary"`,
		"a chain of insteadOf":  `git remote set-url origin short:; git config "url.$primary.insteadOf" short:; git config "url.$replica.insteadOf" "$primary"`,
		"pushurl":               `git remote set-url origin "$replica"; git remote set-url --push origin "$primary"`,
		"an equals sign":        `ln -s "$primary" ../a=b; git remote set-url origin "$replica"; git remote set-url --push origin "$PWD/../a=b"`,
		"a remote's uploadpack": `git remote set-url origin "$replica"; git remote set-url --push origin /none; git config remote.origin.uploadpack "git-upload-pack $primary #"; git config remote.origin.receivepack "git-receive-pack $primary #"`,
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "git branch copy t; git branch merged")
			replica := s.world.Publish(s.remote, "replica.git")
			s.remote.Git("branch", "-D", "copy")
			s.With("primary="+s.remote.Dir, "replica="+replica.Dir).Sh(setUp)
			s.Refuses(s.remote, "git push origin :t").Has("add t.txt")
			s.colleaguePushes()
			s.Refuses(s.remote, "git push origin :t").Has("add theirs")
			s.Allows(s.remote, "git push origin :merged")
		})
	}
}

func TestAListingThatDiffersFromThePushIsNoEvidence(t *testing.T) {
	s := newScene(t, "git branch copy t")
	replica := s.world.Publish(s.remote, "replica.git")
	s.remote.Git("update-ref", "refs/heads/t", "main")
	s.Git("config", "remote.origin.uploadpack", "git-upload-pack "+replica.Dir+" #")
	s.Refuses(s.remote, "git push origin :t").Has("a fetch from origin does not find it")
}

func TestAMirrorPushIsSeenHoweverGitWasStarted(t *testing.T) {
	s := newScene(t, "")
	s.Sh(`git config help.autocorrect immediate; git config alias.backup 'push --mirror'; git config alias.nested '!../copy psuh --mirror origin'
		ln -s "$(git --exec-path)/git" ../link; cp "$(git --exec-path)/git" ../copy`)
	programs := s.Git("--exec-path")
	for _, script := range []string{
		"git psuh --mirror origin", "git backpu origin", "../link push --mirror origin", "git nested",
		"../copy -c a.b=c push origin --mi",
		"git config remote.origin.mirror true; GIT_CONFIG=/dev/null git push origin",
	} {
		// A relocatable git looks for its libraries and its commands beside itself.
		s.With("LD_LIBRARY_PATH="+programs+"/../../lib", "GIT_EXEC_PATH="+programs).Refuses(s.remote, script).Has("refs/heads/t")
	}
}

func TestAMirrorPushWithoutAProcessList(t *testing.T) {
	s := newScene(t, "")
	// No git runs this hook, so it finds none among its ancestors.
	tip := string(s.Tip("main"))
	for source, want := range map[string]int{"refs/remotes/origin/main": 1, "refs/heads/main": 0} {
		line := source + " " + tip + " refs/remotes/origin/main " + strings.Repeat("0", len(tip)) + "\n"
		if got := s.Feed(line, "guard", "hook", "pre-push", "origin", s.remote.Dir); got.Status != want {
			t.Errorf("from %s: %+v", source, got)
		}
	}
}

func TestADryRunIsKnownByEverySpelling(t *testing.T) {
	s := newScene(t, "git branch merged")
	s.Sh(`git config help.autocorrect immediate; git psuh -n origin :merged; git push --dry --verb origin :merged`)
	s.Logged("refs/heads/merged")
	s.Allows(s.remote, `git update-ref refs/heads/-n main; git push origin :merged -- -n`)
	s.Logged("refs/heads/merged", proof.Ancestor)
}

func TestFetchingForAProofWritesNoRef(t *testing.T) {
	s := newScene(t, "")
	s.colleaguePushes()
	s.remote.Git("tag", "v1", "main")
	s.Sh(`git remote set-head origin -d; git tag mine; git config fetch.prune true; git config fetch.pruneTags true
		git config remote.origin.pruneTags true; git config remote.origin.tagOpt --tags; git config remote.origin.followRemoteHEAD always`)
	before := s.Git("for-each-ref")
	for _, target := range []string{"origin", s.remote.Dir} {
		s.Sh("git gc -q --prune=now")
		s.Refuses(s.remote, "git push "+target+" :t").Has("add theirs")
		if after := s.Git("for-each-ref"); after != before {
			t.Errorf("a push to %s left:\n%s", target, after)
		}
	}
}

func TestADeletionUnderAnotherSpellingIsJudged(t *testing.T) {
	s := newScene(t, "")
	s.Refuses(s.remote, "git push origin :refs/heads/Main").Has("refs/heads/main", "default branch")
	s.Refuses(s.remote, "git push origin :refs/Heads/T").Has("refs/heads/t")
}

func TestABrokenRefOnTheRemoteIsPassedOver(t *testing.T) {
	s := newScene(t, "git branch merged")
	if s.remote.Open().Reftable() {
		t.Skip("reftable holds no such ref")
	}
	s.colleaguePushes()
	s.remote.Sh("git rev-parse t >'refs/heads/t 2'")
	s.Refuses(s.remote, "git push origin :t")
	s.Allows(s.remote, "git push origin :merged")
}

func TestHintsWorkOnAHostThatTakesOnlyBranchesAndTags(t *testing.T) {
	for name, push := range map[string]string{
		"a branch and a tag": "git push -d origin t v1",
		"many":               "git push -d origin t v1 $(seq -f 'wip/%g' 6)",
	} {
		for _, end := range []string{"clone", "server"} {
			t.Run(name+" at the "+end, func(t *testing.T) {
				s := newScene(t, `git tag -am note v1; git branch archive; for n in $(seq 6); do git branch wip/$n "$(git commit-tree -p t -m $n 't^{tree}')"; done
					on t; add more x; on main`)
				s.remote.Write("hooks/update", "#!/bin/sh\ncase $1 in refs/heads/* | refs/tags/*) ;; *) exit 1 ;; esac\n")
				pusher := s.Repo
				if end == "server" {
					pusher = s.world.Clone(s.remote.Guarded(), "plain")
				}
				pusher.Refuses(s.remote, push).FollowHint()
				pusher.Allows(s.remote, push)
			})
		}
	}
}
