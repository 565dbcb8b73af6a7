package hooks_test

import (
	"strings"
	"testing"
)

func TestARefusedPushBringsNoPurgedHistoryBack(t *testing.T) {
	for name, c := range map[string]struct {
		remote, push string
		fetches      bool
	}{
		"the default branch":       {"", "-f origin main", false},
		"all branches":             {"", "-f --all origin", false},
		"a mirror":                 {"", "--mirror origin", false},
		"beside another's archive": {"git update-ref refs/archive/a main~1", "-f origin main", true},
		"one branch":               {"", "-f origin t", true},
		"a deletion":               {"", "origin :t", true},
		"a tag":                    {"git tag -am notes -m more v1", "-f origin v1", true},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "add secret hunter2; add later x; git rebase -q main t; on main; "+c.remote)
			clean := s.world.At("clean")
			clean.Sh("git init -q; add app.txt clean; topic; add t.txt clean; on main; git tag v1; git remote add origin ../remote.git; guard install")
			refusal := clean.With("GIT_TRACE="+clean.Path(".git/trace")).Refuses(s.remote, "git push "+c.push)
			if fetched := strings.Contains(clean.Read(".git/trace"), "git fetch"); fetched != c.fetches {
				t.Errorf("fetched: %t", fetched)
			}
			clean.Exits(1, "git", "cat-file", "-e", string(s.remote.Tip("main:secret")))
			if left := clean.Sh("find .git/objects -name 'tmp*'"); left != "" {
				t.Error(left)
			}
			refusal.FollowHint()
			clean.Allows(s.remote, "git push "+c.push)
		})
	}
}
