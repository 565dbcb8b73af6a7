package install

import (
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

func TestBadTargets(t *testing.T) {
	t.Parallel()
	outside := testrepos.New(t).At("outside")
	for _, c := range []struct {
		args      []string
		status    int
		complaint string
	}{
		{[]string{"install"}, 3, "not a git repository"},
		{[]string{"uninstall"}, 3, "not a git repository"},
		{[]string{"verify", "--remote", "origin"}, 3, "not a git repository"},
		{[]string{"install", "--server", "."}, 3, "no bare repository"},
		{[]string{"verify", "--server", "missing"}, 3, "no such file"},
		{[]string{"verify", "--global", "missing"}, 3, "no such file"},
		{[]string{"install", "src"}, 2, "unexpected argument src"},
		{[]string{"install", "--global", "a", "b"}, 2, "unexpected argument b"},
		{[]string{"uninstall", "--global", ""}, 2, "empty"},
		{[]string{"install", "--server", ""}, 2, "empty"},
		{[]string{"install", "--global", "--server", "."}, 2, "do not go together"},
		{[]string{"verify", "--remote", "origin", "--server", "."}, 2, "do not go together"},
		{[]string{"install", "--remote", "origin"}, 2, "unknown flag"},
	} {
		if stderr := outside.Exits(c.status, "guard", c.args...).Stderr; !strings.Contains(stderr, c.complaint) || strings.Count(stderr, "\n") != 1 {
			t.Errorf("guard %q said %q, want one line with %q", c.args, stderr, c.complaint)
		}
	}
}
