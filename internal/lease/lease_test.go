package lease_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/internal/lease"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// amended returns a guarded clone that has amended t, and its remote, which notes in the file seen each line that it is sent.
func amended(t *testing.T) (clone, remote *testrepos.Repo) {
	t.Helper()
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged; add m m")
	remote = w.Publish(src, "remote.git")
	remote.Write("hooks/pre-receive", "#!/bin/sh\ncat >>seen\n")
	clone = w.Clone(remote, "dev").Guarded()
	clone.Sh("on t; amend t.txt better")
	return clone, remote
}

func TestALeaseServesOneUpdateOnce(t *testing.T) {
	clone, server := amended(t)
	old := server.Guarded().Tip("t")
	clone.Allows(server, "git push --force-with-lease").Has("remote: guard: allowed to rewrite refs/heads/t (lease)").Lacks("noted")
	server.Logged("refs/heads/t", proof.Leased)
	if refs := server.Git("for-each-ref", "refs/guard"); refs != "" {
		t.Errorf("left behind: %s", refs)
	}
	server.Git("branch", "-f", "t", string(old))
	clone.Refuses(server, "git send-pack --force ../remote.git t 2>&1 | grep guard; exit 1")
}

func TestALeaseLapses(t *testing.T) {
	clone, server := amended(t)
	notice := "refs/guard/lease/" + server.Guarded().Tip("t") + "/" + clone.Tip("t") + "/refs/heads/t"
	tell := "! git send-pack ../remote.git :" + string(notice)
	const push = "git send-pack --force ../remote.git t"
	clone.Sh(tell)
	server.Sh("touch -t 202001010000 guard/leases/*")
	clone.Refuses(server, push)
	clone.Sh(tell)
	clone.Refuses(server, "git send-pack --force ../remote.git main:refs/heads/t")
	clone.Allows(server, push)
}

func TestAnUnguardedRemoteIsAskedOnceAWeek(t *testing.T) {
	clone, remote := amended(t)
	asked := func(script string, want int) {
		t.Helper()
		if lines := clone.Allows(remote, script+"; git push -qf").Lacks("warning").Lines(); len(lines) != 1 {
			t.Errorf("want one line, got %q", lines)
		}
		if got := strings.Count(remote.Read("seen"), "refs/guard/lease/"); got != want {
			t.Fatalf("after %q the remote was asked %d times, want %d", script, got, want)
		}
	}
	asked("true", 1)
	asked("amend t.txt 2", 1)
	asked("amend t.txt 3; touch -t 202001010000 .git/guard/unguarded/*", 2)
	asked("guard install >/dev/null; git rebase -q main", 2) // Carried, which a server can see for itself.
	asked("amend t.txt 4", 3)
}

func TestTellingNeverPromptsAndNeverStopsThePush(t *testing.T) {
	clone, remote := amended(t)
	// This ssh notes whether it could prompt, and fails where it could not.
	clone.Write("../ssh", `#!/bin/sh
if [ "$GIT_TERMINAL_PROMPT$SSH_ASKPASS_REQUIRE" = 0never ]; then echo 'Permission denied' >&2; exit 255; fi
exec sh -c "$2"
`)
	clone.Sh("git config ssh.variant simple; git config core.sshCommand " + clone.Path("../ssh") + "; git remote set-url origin host:" + remote.Dir)
	clone.Allows(remote, "git push -f").Has("could not tell origin of the lease")
}

func FuzzOptions(f *testing.F) {
	f.Add("guard.lease=refs/heads/t:" + strings.Repeat("a", 40))
	f.Add("guard.lease=:")
	f.Add("refs/guard/lease/" + strings.Repeat("a", 40) + "/" + strings.Repeat("b", 40) + "/refs/heads/t")
	f.Fuzz(func(t *testing.T, text string) {
		named, _ := lease.ParseOptions([]string{text})
		for ref, tips := range named {
			if again := lease.Option(proof.Update{Ref: ref, Old: tips[0]}); again != text || tips[0] == "" {
				t.Fatalf("%q reads as %q", text, again)
			}
		}
		for _, u := range lease.ParseNotices([]proof.Update{{Ref: proof.RefName(text)}}) {
			if text != "refs/guard/lease/"+string(u.Old)+"/"+string(u.New)+"/"+string(u.Ref) {
				t.Fatalf("%q reads as %+v", text, u)
			}
		}
	})
}

func TestALeaseThatIsNamedLeavesTheOthersToBeTold(t *testing.T) {
	clone, server := amended(t)
	server.Guarded()
	clone.Sh("on main; topic u; add u.txt u; git push -q origin u; amend u.txt better")
	clone.Allows(server, "git push -f -o "+lease.Option(proof.Update{Ref: "refs/heads/t", Old: server.Tip("t")})+" origin t u")
	if seen := server.Sh("ls guard/leases"); seen != "" {
		t.Errorf("a lease was told that the push named: %s", seen)
	}
}

func TestALeaseIsToldTheWayThatThePushGoes(t *testing.T) {
	// This ssh asks for a passphrase as OpenSSH does without a terminal.
	const ssh = `#!/bin/sh
[ "$SSH_ASKPASS_REQUIRE" != never ] && [ "$("$SSH_ASKPASS")" = word ] && exec sh -c "$2"
`
	for name, script := range map[string]string{
		"SSH_ASKPASS":    `git config ssh.variant simple; git config core.sshCommand ../ssh; SSH_ASKPASS=../askpass git push -f "host:$server" t`,
		"--receive-pack": `git config remote.origin.receivepack false; git push -f --receive-pack git-receive-pack`,
		"several URLs": `git init -q --bare ../second.git; git remote set-url --push origin short:; git remote set-url --push --add origin ../second.git
			git config "url.$server.insteadOf" short:; git config url./none.insteadOf "$server"; git push -f`,
		"GIT_ASKPASS":         `GIT_ASKPASS=$PWD/../askpass git push -f "$http" t`,
		"core.askPass":        `git -c core.askPass="$PWD/../askpass" push -f "$http" t`,
		"a credential helper": `git -c credential.helper='!echo username=word; echo password=word #' push -f "$http" t`,
	} {
		t.Run(name, func(t *testing.T) {
			clone, server := amended(t)
			server.Guarded().Git("config", "http.receivepack", "true")
			clone.Write("../ssh", ssh)
			clone.Write("../askpass", "#!/bin/sh\necho word\n")
			clone.With("server="+server.Dir, "http="+serve(t, server)).Allows(server, script).Lacks("could not tell")
		})
	}
}

// serve returns a URL on loopback for a repository, where the password is "word".
func serve(t *testing.T, r *testrepos.Repo) string {
	t.Helper()
	backend := &cgi.Handler{
		Path: r.Git("--exec-path") + "/git-http-backend",
		Env:  r.Env.With("GIT_PROJECT_ROOT="+filepath.Dir(r.Dir), "GIT_HTTP_EXPORT_ALL=1"),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if _, password, _ := request.BasicAuth(); password == "word" {
			backend.ServeHTTP(w, request)
			return
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/" + filepath.Base(r.Dir)
}

func TestALeaseOnThisMachineTakesNoSecondListing(t *testing.T) {
	for name, c := range map[string]struct {
		script   string
		listings int
	}{
		"a path":                 {``, 1},
		"a relative path":        {`git remote set-url origin ../remote`, 1},
		"a file URL":             {`git remote set-url origin "file://$(git remote get-url origin)"`, 1},
		"a server without a log": {`rm ../remote.git/guard/log.jsonl`, 2},
		"the user's own program": {`git config remote.origin.receivepack git-receive-pack`, 2},
		"ssh": {`printf '#!/bin/sh\ncase $2 in git-receive-pack*) eval "$2" ;; *) exit 1 ;; esac\n' >../shell; chmod +x ../shell
			git config core.sshCommand "$PWD/../shell"; git config ssh.variant simple; git remote set-url origin "host:$(git remote get-url origin)"`, 2},
	} {
		t.Run(name, func(t *testing.T) {
			clone, server := amended(t)
			server.Guarded().Git("branch", "listed", "main")
			clone.Sh(c.script)
			clone.With("GIT_TRACE_PACKET="+clone.Path(".git/trace")).Allows(server, "git push -f")
			server.Logged("refs/heads/t", proof.Leased)
			if got := strings.Count(clone.Read(".git/trace"), "push< "+string(server.Tip("main"))+" refs/heads/listed"); got != c.listings {
				t.Errorf("the refs were listed %d times, want %d", got, c.listings)
			}
		})
	}
}

func TestALeaseOnThisMachineIsForItsNamespace(t *testing.T) {
	clone, server := amended(t)
	server.Guarded().Sh("git update-ref refs/namespaces/n/refs/heads/main main; git update-ref refs/namespaces/n/refs/heads/t t")
	old := server.Tip("t")
	clone.Sh("GIT_NAMESPACE=n git push -qf")
	if server.Tip("refs/namespaces/n/refs/heads/t") != clone.Tip("t") || server.Tip("t") != old {
		t.Errorf("the refs are:\n%s", server.Git("for-each-ref"))
	}
}

func TestGuardPushListsALargeRemoteOnceAndStillKnowsItsDefaultBranch(t *testing.T) {
	clone, server := amended(t)
	server.Guarded().Sh(`seq -f "create refs/tags/many/%g $(git rev-parse main)" 1001 | git update-ref --stdin; git symbolic-ref HEAD refs/heads/t`)
	clone.Git("config", "remote.origin.receivepack", "git-receive-pack") // So that guard cannot tell that it is on this machine.
	const push = "guard push --confirm-destructive"
	if said := clone.Attempt(push + " --dry-run"); said.Status != 1 || !strings.Contains(said.Stderr, "default branch") {
		t.Errorf("%+v", said)
	}
	server.Git("symbolic-ref", "HEAD", "refs/heads/main")
	clone.With("GIT_TRACE="+clone.Path(".git/trace")).Allows(server, push).Has("lease")
	trace := clone.Read(".git/trace")
	if lists, pushes := strings.Count(trace, "git ls-remote"), strings.Count(trace, "git push"); lists != 1 || pushes != 1 {
		t.Errorf("%d listings and %d pushes, want one of each:\n%s", lists, pushes, trace)
	}
}

func TestGuardPushLosesARaceWithoutHarm(t *testing.T) {
	clone, server := amended(t)
	// The remote moves once it has been listed.
	clone.Write("../upload", `#!/bin/sh
git-upload-pack "$1" && git -C "$1" update-ref refs/heads/t "$(git -C "$1" commit-tree -p t -m theirs t:)"
`)
	clone.Git("config", "remote.origin.uploadpack", clone.Path("../upload"))
	said := clone.Attempt("guard push --confirm-destructive")
	if subject := server.Git("log", "-1", "--format=%s", "t"); said.Status != 1 || subject != "theirs" {
		t.Errorf("t is at %q: %+v", subject, said)
	}
}

func TestGuardPushLogsTheBranchThatASymbolicRefLeadsTo(t *testing.T) {
	clone, server := amended(t)
	server.Guarded().Sh("git branch -m t real; git symbolic-ref refs/heads/t refs/heads/real")
	clone.Allows(server, "guard push --confirm-destructive")
	clone.Logged("refs/heads/real", proof.Leased)
}

func TestALeaseOnThisMachineIsLeftAsTheOwnersAndNotByADryRun(t *testing.T) {
	clone, server := amended(t)
	server.Guarded().Sh(`git config core.sharedRepository group; chmod 2775 objects; [ "$(id -u)" != 0 ] || chown 4242 objects`)
	clone.Sh("git push -qf --dry-run")
	server.Sh("test ! -e guard/leases")
	clone.Allows(server, "git push -f")
	server.Sh(`access() { ls -ldn "$1" | awk '{ print $1, $3, $4 }'; }; test "$(access guard/leases)" = "$(access objects)"`)
}
