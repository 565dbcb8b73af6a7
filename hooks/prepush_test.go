package hooks_test

import (
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// scene is a guarded clone of an unguarded remote, which has an unmerged branch t.
type scene struct {
	*testrepos.Repo
	world  *testrepos.World
	remote *testrepos.Repo
}

// newScene runs the script in the repository that the remote is made from.
func newScene(t *testing.T, script string) scene {
	t.Helper()
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged\n" + script)
	remote := w.Publish(src, "remote.git")
	return scene{w.Clone(remote, "dev").Guarded(), w, remote}
}

func (s scene) colleaguePushes() {
	s.T.Helper()
	s.world.Clone(s.remote, "colleague").Sh(`on t; add theirs x; git push -q`)
}

func TestOrdinaryPushesAreSilentAndLeaveNoTrace(t *testing.T) {
	s := newScene(t, "")
	s.Silently(`on t; add a a; git tag -am note v1; git notes add -m note; git push -q origin t v1 t:new refs/notes/commits
		git push -q origin 'HEAD@{0 seconds ago}:refs/heads/x'
		git notes add -fm other 2>/dev/null; git push -q origin refs/notes/commits; git push -q origin :refs/heads/absent 2>/dev/null`)
	s.Logged("refs/heads/t")
}

func TestGitsOwnRejectionsStayGitsOwn(t *testing.T) {
	s := newScene(t, "git tag v1")
	s.colleaguePushes()
	s.Sh(`on t; add mine x; git tag -f v1; git tag v2`)
	// With options and no ref left to send, git may die of a broken pipe before it gives its advice.
	for script, advice := range map[string]string{
		"git push": "fetch first", "git push -vu -o ci.skip origin t main:other": "fetch first", "git push --tags": "already exists",
	} {
		if said := s.Attempt(script).Output(); strings.Contains(said, "guard") || !strings.Contains(said, advice) {
			t.Errorf("%s said:\n%s", script, said)
		}
	}
	if s.remote.Tip("v2") == "" {
		t.Error("the tag that git accepts was not pushed")
	}
}

func TestEveryWayToForceIsJudged(t *testing.T) {
	s := newScene(t, "")
	s.colleaguePushes()
	s.Sh(`on t; amend t.txt better; git config alias.shove 'push -f'`)
	for _, script := range []string{
		"git push origin +t", "git push -qf", "git shove", "git -c remote.origin.push=+refs/heads/t:refs/heads/t push",
		"git push --force-with-lease=t:" + string(s.remote.Tip("t")), "git push -o -n -f", "git push -qfo -n", "git push -oo -f",
		"git fetch -q; git replace --graft t origin/t; git push",
	} {
		s.Sh(`git gc -q --prune=now`) // The colleague's commit is unfetched again.
		s.Refuses(s.remote, script).Has("add theirs")
	}
}

func TestARefusalReadsWell(t *testing.T) {
	s := newScene(t, `on t; for n in 1 2 3; do add $n x; done; git commit -q --allow-empty -m "$(printf 'Ring\a \033[2J%0100d' 0)"; on main`)
	lines := s.Refuses(s.remote, "git push origin :t").Lacks("\a", "\x1b").Lines()
	tip := s.remote.Tip("t")
	want := []string{
		"refused to delete refs/heads/t: 5 commits are neither in main nor on another ref",
		tip.Short() + ` Ring\a \x1b[2J000`, s.remote.Tip("t~1").Short() + " add 3 (Dev, ", s.remote.Tip("t~2").Short() + " add 2 (Dev, ",
		"and 2 more",
		"guard drop --remote origin t archives what it cannot prove. Or keep the commits and try again:",
		"git push origin " + string(tip) + ":refs/archive/t",
	}
	for i, line := range lines {
		if len(lines) != len(want) || !strings.HasPrefix(line, want[i]) {
			t.Fatalf("got:\n%s\nwant:\n%s", strings.Join(lines, "\n"), strings.Join(want, "\n"))
		}
	}
}

// Hints are the same at both ends, apart from their first words.
func TestHintsKeepEveryRefusedRef(t *testing.T) {
	const odd = `for name in "it's" 'a$(b);c' x/y t-2 "$(printf 'bidi\342\200\256')"; do topic "$name"; add f "$name"; on main; done
		git update-ref refs/archive/t main; git update-ref refs/archive/x main; git update-ref "refs/archive/it's/old" main; git tag -am note v1`
	for name, refs := range map[string]string{
		"a few":       `t "it's" 'a$(b);c' x/y t-2`,
		"unprintable": `"$(printf 'bidi\342\200\256')" v1`,
		"many":        `v1 $(git -C ../remote.git branch --format='%(refname:short)' | grep -v main)`,
	} {
		for _, end := range []string{"clone", "server"} {
			t.Run(name+" at the "+end, func(t *testing.T) {
				s := newScene(t, odd)
				pusher := s.Repo
				if end == "server" {
					pusher = s.world.Clone(s.remote.Guarded(), "plain")
				}
				refusal := pusher.Refuses(s.remote, "git push -d origin "+refs).Lacks("\u202e\n")
				if len(refusal.Lines()) > 15 {
					t.Errorf("the refusal is long:\n%s", refusal.Text)
				}
				refusal.FollowHint()
				pusher.Allows(s.remote, "git push -d origin "+refs)
			})
		}
	}
}

func TestMirrorPushesWorkAfterOneHint(t *testing.T) {
	for name, push := range map[string]string{"flag": "git push --mirr origin", "config": "git config remote.origin.mirror true; git push origin"} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			s.Refuses(s.remote, push).Has("refs/heads/t").FollowHint()
			s.Allows(s.remote, push)
			s.Logged("refs/heads/t", "refused", proof.Retained)
			s.Silently("add a a; echo broken >.guard.toml; git -C ../remote.git for-each-ref --format='delete %(refname)' refs/remotes | git -C ../remote.git update-ref --no-deref --stdin; " + push)
		})
	}
}

func TestAnAliasOfTheDefaultBranch(t *testing.T) {
	s := newScene(t, "add m m")
	s.remote.Git("symbolic-ref", "refs/heads/master", "refs/heads/main")
	s.remote.Git("symbolic-ref", "refs/heads/alias", "refs/heads/t")
	s.Refuses(s.remote, "git push -f origin main~1:refs/heads/master").Has("refs/heads/main")
	s.Refuses(s.remote, "git push origin :t")
}

func TestAProtectedAliasProtectsWhatItLeadsTo(t *testing.T) {
	for name, refs := range map[string]int{"few refs": 1, "many refs": 1100} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			s.remote.Sh(fmt.Sprintf("seq -f 'create refs/heads/b%%g main' %d | git update-ref --stdin; git symbolic-ref refs/heads/current refs/heads/t", refs))
			s.Sh("on t; amend t.txt better")
			s.Write(".guard.toml", `protected = ["refs/heads/current"]`)
			s.Refuses(s.remote, "git push -f origin t:current").Has("archive")
			s.Allows(s.remote, "git push -f origin t")
		})
	}
}

func TestHintsSuitTheClonesSettings(t *testing.T) {
	s := newScene(t, "")
	s.Sh("git tag -am private draft origin/t; git config push.followTags true")
	s.Refuses(s.remote, "git push --no-follow-tags origin :t").FollowHint()
	if s.remote.Tip("refs/tags/draft") != "" {
		t.Error("the hint has pushed a tag")
	}
	s.remote.Git("update-ref", "-d", "refs/archive/t")
	backup := s.world.Publish(s.remote, "backup.git")
	s.Git("remote", "set-url", "--add", "origin", backup.Dir)
	s.Refuses(s.remote, "git push --no-follow-tags origin :t").Has("guard drop --remote " + backup.Dir + " t")
}

func TestEachPushURLIsJudgedByItsOwnRefs(t *testing.T) {
	s := newScene(t, "git branch copy t")
	backup := s.world.Publish(s.remote, "backup.git")
	backup.Git("branch", "-D", "copy")
	s.Git("remote", "set-url", "--push", "origin", backup.Dir)
	s.Refuses(backup, "git push origin :t")
}

func TestADryRunIsJudgedAndWritesNothing(t *testing.T) {
	s := newScene(t, "git branch merged")
	s.Refuses(s.remote, "git push -n origin :t")
	s.Sh("git push --dry-run origin :merged")
	s.Logged("refs/heads/t")
	s.Logged("refs/heads/merged")
}

func TestCredentialsStayOutOfTheLogAndTheHint(t *testing.T) {
	s := newScene(t, "")
	const url = "https://me:secret@git.invalid/r.git"
	s.Git("config", "url."+s.remote.Dir+".insteadOf", url)
	s.Refuses(s.remote, "git push -q "+url+" :t 2>&1 | grep guard; exit 1").Lacks("secret")
	if log := s.Read(".git/guard/log.jsonl"); strings.Contains(log, "secret") || !strings.Contains(log, "https://git.invalid/r.git") {
		t.Error(log)
	}
}

func TestMalformedInputGetsOneLine(t *testing.T) {
	s := newScene(t, "")
	for input, args := range map[string][]string{
		"garbage\n":             {"hook", "pre-push", "origin", "url"},
		"a b refs/heads/t c\n":  {"hook", "pre-push", "origin", "url"},
		"x y refs/heads/t\n":    {"hook", "reference-transaction", "prepared"},
		"one-word\n":            {"hook", "reference-transaction", "prepared"},
		"no such hook\n":        {"hook", "post-commit"},
		"no arguments at all\n": {"hook", "pre-push"},
	} {
		if result := s.Feed(input, "guard", args...); result.Status != 2 || strings.Count(result.Output(), "\n") != 1 || !strings.HasPrefix(result.Stderr, "guard: ") {
			t.Errorf("%q: exit status %d:\n%s", input, result.Status, result.Output())
		}
	}
	if result := s.Feed("garbage\n", "guard", "hook", "reference-transaction", "some-future-state"); result.Status != 0 {
		t.Errorf("an unknown state: %+v", result)
	}
}

func TestATipThatOnlyTheEnvironmentLendsIsNotCalledKept(t *testing.T) {
	s := newScene(t, "")
	s.remote.Sh(`git branch lent "$(git commit-tree -p main -m lent main:)"; git branch copy lent`)
	s.With("GIT_ALTERNATE_OBJECT_DIRECTORIES="+s.remote.Path("objects")).Refuses(s.remote, "git push origin :lent").Has("missing")
	s.Sh("git fsck")
}

func TestAHookJudgesNothingOnAGitThatIsTooOld(t *testing.T) {
	s := newScene(t, "git branch merged")
	// git puts its own directory first on a hook's PATH.
	s.Sh(`mkdir ../old; ln -s "$(git --exec-path)"/git-* ../old
		printf '#!/bin/sh\n[ "$3" != version ] || exec echo git version 2.33.0\nexec "%s" "$@"\n' "$(command -v git)" >../old/git; chmod +x ../old/git`)
	s.Refuses(s.remote, `git --exec-path="$PWD/../old" push origin :merged`).Has("2.33 is too old")
	// A still older one cannot even list its config as guard asks.
	s.Write("../old/git", strings.Replace(s.Read("../old/git"), "2.33.0\n", "2.25.0\n"+`[ "$3" != config ] || exit 129`+"\n", 1))
	s.Refuses(s.remote, `git --exec-path="$PWD/../old" push -f origin :merged`).Has("2.25 is too old")
}

func TestARefusalGivesTheReasonOfSSH(t *testing.T) {
	s := newScene(t, "git branch merged")
	// This stands in for an ssh that takes the key for the push, and not for guard's own connection.
	s.Write("../ssh", `#!/bin/sh
case $2 in git-receive-pack*) eval "exec $2" ;; esac
printf 'Welcome\r\ngit@host: Permission denied (publickey).\r\n' >&2; exit 255
`)
	s.Sh(`git config core.sshCommand "$PWD/../ssh"; git config ssh.variant simple
		git remote set-url origin "host:$(git remote get-url origin)"`)
	s.Refuses(s.remote, "git push origin :merged").Has(`(it said "git@host: Permission denied (publickey).")`)
}
