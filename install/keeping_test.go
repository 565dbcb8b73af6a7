package install

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"guard.example/guard/testrepos"
)

// asOwner runs a script as the user to whom handOver has given the world.
func asOwner(r *testrepos.Repo, script string) (output string, ok bool) {
	cmd := r.Command("sh", "-ec", script)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func TestVerifySeesThatTipsCannotBeKept(t *testing.T) {
	t.Parallel()
	for damage, problem := range map[string]string{
		`: >GUARD_KEPT_HEAD`:                                  "GUARD_KEPT_HEAD is damaged",
		`echo junk >GUARD_KEPT_HEAD`:                          "GUARD_KEPT_HEAD is damaged",
		`rm GUARD_KEPT_HEAD`:                                  "GUARD_KEPT_HEAD is gone",
		`rm GUARD_KEPT_HEAD; mkdir -p GUARD_KEPT_HEAD/in/way`: "GUARD_KEPT_HEAD is not a file",
		`chmod 444 logs/GUARD_KEPT_HEAD`:                      "logs/GUARD_KEPT_HEAD cannot be written",
		`chmod 444 guard/log.jsonl`:                           "log.jsonl cannot be written",
		`chmod 555 guard`:                                     "guard cannot be written",
		`rm guard/log.jsonl; mkdir guard/log.jsonl`:           "log.jsonl is not a file",
		`touch guard/leases`:                                  "leases is not a directory",
		`rm guard/keeping; ln -s gone guard/keeping`:          "keeping is not a file",
		`rm -r guard; echo junk >guard`:                       "guard is not a directory",
	} {
		t.Run(problem, func(t *testing.T) {
			s := newScene(t)
			if s.dev.Open().Reftable() && strings.Contains(damage, "KEPT") {
				t.Skip("needs refs in files")
			}
			tip := s.dev.Sh("guard install >/dev/null; git tag one $(git commit-tree -m kept main^{tree}); git tag two; git rev-parse one; git tag -d one >/dev/null")
			s.dev.Sh("cd .git; " + damage)
			s.handOver()
			const look = "find .git -type f -exec cksum {} + | sort; find .git | sort"
			before := s.dev.Sh(look)
			contains(t, unprivileged(s.dev, "verify").Output(), "keeping: ", problem, "repair: guard install")
			if s.dev.Sh(look) != before {
				t.Fatal("verify changed something")
			}
			if out, ok := asOwner(s.dev, "guard install; guard verify; git tag -d two; git gc -q --prune=now; git fsck; git cat-file -e "+tip); !ok {
				t.Fatal(out)
			}
		})
	}
}

func TestALockOnTheKeptTipsIsNamedAndLeft(t *testing.T) {
	s := newScene(t)
	if s.dev.Open().Reftable() {
		t.Skip("needs refs in files")
	}
	s.dev.Sh("guard install; touch .git/GUARD_KEPT_HEAD.lock")
	contains(t, s.dev.Exits(1, "guard", "install").Stdout, "GUARD_KEPT_HEAD.lock is in the way")
	s.dev.Sh("rm .git/GUARD_KEPT_HEAD.lock; guard verify")
}

func TestRootSeesWhatAServersOwnerCannotWrite(t *testing.T) {
	s := newScene(t)
	s.server.Guard("install", "--server", ".")
	if !s.handOver() {
		t.Skip("needs root")
	}
	s.server.Sh("chown 0:0 guard/log.jsonl")
	s.server.Sh(names(t, gaps(s.server, "--server", "."), "keeping", "log.jsonl cannot be written"))
	if foreign := s.server.Sh("find . ! -user 65534"); foreign != "" {
		t.Fatalf("root owns:\n%s", foreign)
	}
}

func TestForgeVerifySeesThatOneRepositoryCannotKeepTips(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.create("alike")
	bare, _ := f.create("odd")
	f.guard(0, "install")
	bare.Sh("mkdir -p guard/journal")
	contains(t, f.guard(1, "verify").Stdout, "GAP "+bare.Dir, "journal is not a file")
	f.guard(0, "install")
}
