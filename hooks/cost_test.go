package hooks_test

import (
	"strings"
	"testing"
)

func TestPrePushReadsTheConfigOnceAndRepeatsNoWalk(t *testing.T) {
	for name, c := range map[string]struct{ script, push string }{
		"a fast-forward":                   {`on t; add a a`, `git push -q`},
		"a mirror push that drops nothing": {`on t; add a a`, `git push -q --mirror`},
		"an unlisted deletion beside it":   {`on t; add a a`, `git push -q origin t :refs/heads/absent`},
		"a push URL":                       {`on t; add a a; git config remote.origin.pushurl ../remote.git`, `git push -q --mirror`},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "")
			s.Sh(c.script)
			s.With("GIT_TRACE=" + s.Path(".git/trace")).Sh(c.push)
			trace := s.Read(".git/trace")
			reads, walks := strings.Count(trace, "git config --list"), strings.Count(trace, "git rev-list --parents")
			if reads != 1 || walks != 1 {
				t.Errorf("%d reads of the config and %d walks, want one of each:\n%s", reads, walks, trace)
			}
		})
	}
}
