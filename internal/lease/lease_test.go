package lease_test

import (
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
		if u, isNotice := lease.ParseNotice(proof.Update{Ref: proof.RefName(text)}); isNotice &&
			text != "refs/guard/lease/"+string(u.Old)+"/"+string(u.New)+"/"+string(u.Ref) {
			t.Fatalf("%q reads as %+v", text, u)
		}
	})
}
