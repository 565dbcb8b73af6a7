package receive_test

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// scene is an unguarded clone of a guarded server, which has an unmerged branch t.
type scene struct {
	*testrepos.Repo
	server *testrepos.Repo
}

func newScene(t *testing.T, script string) scene {
	t.Helper()
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged; add m m\n" + script)
	server := w.Publish(src, "server.git").Guarded()
	return scene{w.Clone(server, "dev"), server}
}

func TestOrdinaryPushesAreSilent(t *testing.T) {
	s := newScene(t, "")
	s.Silently(`on t; add a a; git tag -am note v1; git push -q -o guard.lease=nonsense origin t t:new v1 t:refs/pull/1/head
		git push -qf origin main:refs/pull/1/head; git push -q origin :refs/pull/1/head`)
	s.server.Logged("refs/heads/t")
}

func TestAProtectedAliasProtectsWhatItLeadsTo(t *testing.T) {
	s := newScene(t, "git branch copy t")
	s.server.Git("symbolic-ref", "refs/heads/current", "refs/heads/t")
	s.server.Write("guard.toml", `protected = ["refs/heads/current"]`)
	s.Sh("on t; amend t.txt better")
	s.Refuses(s.server, "git push -f -o guard.lease=refs/heads/current:"+string(s.server.Tip("t"))+" origin t:current")
	s.Refuses(s.server, "git push origin :current").FollowHint()
	s.Allows(s.server, "git push origin :current")
}

func TestARefAndItsAliasAreLoggedOnce(t *testing.T) {
	s := newScene(t, "git branch merged")
	s.server.Git("symbolic-ref", "refs/heads/alias", "refs/heads/merged")
	s.Attempt("git push origin :merged :alias")
	s.server.Logged("refs/heads/merged", proof.Ancestor)
}

func TestANamedLease(t *testing.T) {
	s := newScene(t, "")
	old := s.server.Tip("t")
	s.Sh("on t; amend t.txt better")
	s.Refuses(s.server, "git push -f").Has("guard install")
	for _, value := range []string{"t:" + string(old), "refs/heads/t:" + old.Short(), "refs/heads/t"} {
		s.Refuses(s.server, "git push -f -o guard.lease="+value).Has("full ref name")
	}
	s.Refuses(s.server, "git push -f -o guard.lease=refs/heads/t:"+string(s.Tip("main")))
	s.Refuses(s.server, "GIT_PUSH_OPTION_0=guard.lease=refs/heads/t:"+string(old)+" git push -f")
	s.With("GITEA_PUSHER_NAME=bot").Allows(s.server, "git push -f -o other -o guard.lease=refs/heads/t:"+string(old)).Has("(lease)")
	if record := s.server.Records("refs/heads/t")[0]; record.Operator != "bot" || record.New != s.Tip("t") || !record.Reversible {
		t.Errorf("%+v", record)
	}
	s.server.Sh("git reflog expire --expire=now refs/heads/t")
	s.server.Restores(old)
}

func TestAPushIsLoggedOnceAndKeepsWhatOnlyTheReflogHeld(t *testing.T) {
	s := newScene(t, "")
	earlier := s.server.Tip("t")
	s.server.Silently("git branch -f t main; git branch copy; git pack-refs --all")
	s.Allows(s.server, "git push origin :t :copy").Has("allowed to delete 2 refs (2 ancestor)")
	s.server.Logged("refs/heads/t", proof.Ancestor)
	s.server.Restores(earlier)
}

func TestOtherRefsAreFreeAndKept(t *testing.T) {
	s := newScene(t, "git update-ref refs/notes/n t; git branch -D t")
	old := s.server.Tip("refs/notes/n")
	s.Silently("git push -q origin :refs/notes/n")
	s.server.Logged("refs/notes/n", proof.Kept)
	s.server.Restores(old)
	s.Refuses(s.server, "git push origin main:refs/guard/x")
}

func TestOneRefusalStopsTheWholePush(t *testing.T) {
	s := newScene(t, "git branch merged")
	s.Refuses(s.server, "git push origin :t :merged main:new")
	s.server.Logged("refs/heads/merged", "refused")
	s.server.Logged("refs/heads/new")
}

func TestNamespaces(t *testing.T) {
	s := newScene(t, "git branch copy t")
	s.server.Sh(`n=refs/namespaces/a/refs/namespaces/b; git update-ref $n/refs/heads/dev main; git update-ref $n/refs/heads/t t
		git update-ref $n/refs/heads/main main~1; git symbolic-ref $n/HEAD $n/refs/heads/dev; git symbolic-ref $n/refs/heads/out refs/heads/t`)
	const push = `git push --receive-pack='git --namespace=a/b receive-pack' origin `
	for _, refspec := range []string{":t", ":dev", ":out"} {
		s.Refuses(s.server, push+refspec)
	}
	s.Sh(push + ":main")
	s.server.Logged("refs/namespaces/a/refs/namespaces/b/refs/heads/main", proof.Ancestor)
}

func TestClaimsAreChecked(t *testing.T) {
	s := newScene(t, "")
	tip, main := s.server.Tip("t"), s.server.Tip("main")
	zero := proof.ID(strings.Repeat("0", len(tip)))
	for _, claim := range [][2]proof.ID{{zero, zero}, {main, zero}, {zero, main}, {s.server.Tip("main~1"), main}} {
		result := s.server.With("GIT_DIR=.").Feed(fmt.Sprintf("%s %s refs/heads/t\n", claim[0], claim[1]), "guard-receive")
		if result.Status == 0 || !strings.Contains(result.Stderr, "it is at "+tip.Short()) {
			t.Errorf("%v: %+v", claim, result)
		}
	}
}

func TestSettingsComeOnlyFromTheAdmin(t *testing.T) {
	s := newScene(t, `git branch merged; git branch release; git branch stable; echo 'protected = ["refs/heads/merged"]' >.guard.toml; save settings`)
	s.server.Write("guard.toml", `protected = ["refs/heads/release"]`)
	s.server.Write("../instance.toml", `protected = ["refs/heads/stable"]`)
	s.server.Git("config", "guard.settings", s.server.Path("../instance.toml"))
	s.Allows(s.server, "git push origin :merged")
	s.Refuses(s.server, "git push origin :stable")
	s.Refuses(s.server, "git push origin :release").FollowHint()
	s.server.Sh("chmod o+w guard.toml")
	s.Refuses(s.server, "git push origin :release").Has("guard.toml can be written by anyone")
	s.Silently("add a a; git push -q")
	s.server.Sh("chmod o-w guard.toml")
	s.Allows(s.server, "git push origin :release")
}

func TestTheServersOwnChangesAreKeptAndNeverRefused(t *testing.T) {
	s := newScene(t, "git tag -am note v1; git branch old")
	tip, tag := s.server.Tip("t"), s.server.Tip("v1")
	s.server.Silently("git gc -q; git branch -m old new; git branch -qD t; git tag -d v1")
	s.server.Logged("refs/heads/t", proof.Kept)
	s.server.Logged("refs/heads/old")
	s.server.Restores(tip)
	s.server.Restores(tag)
}

func TestAPushFromAShallowCloneOrToAShallowServer(t *testing.T) {
	s := newScene(t, "git branch merged")
	s.Sh(`git clone -q --depth 1 --no-single-branch "file://$(git remote get-url origin)" ../shallow`)
	s.Silently("cd ../shallow; add a a; git push -q origin HEAD:refs/heads/new")
	s.Refuses(s.server, "git -C ../shallow push -f origin HEAD:t")
	// The server is cut off below both tips.
	s.server.Sh("git rev-parse main t >shallow")
	s.Refuses(s.server, "git push origin :t")
	s.Allows(s.server, "git push origin :merged")
}
