package soak

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"guard.example/guard/testrepos"
)

// The default is enough for wrappers to be nested.
var deletions = flag.Int("deletions", 2100, "how many branches guard-receive judges and keeps in one run")

// importBranches gives main a commit for each branch. A branch points at its commit, or at a twin that was squashed into it.
func importBranches(server *testrepos.Repo, squashed bool) {
	var stream strings.Builder
	commit := func(ref, from string, n int) {
		fmt.Fprintf(&stream, "commit %s\nmark :%d\ncommitter Dev <dev@example.com> %d +0000\n", ref, n, 1_700_000_000+n)
		fmt.Fprintf(&stream, "data <<END\n%s\nEND\nfrom %s\nM 644 inline %d/%d/%d\ndata <<END\nwork %[5]d\nEND\n", ref, from, n/2500, n/50%50, n)
	}
	from := "refs/heads/main^0"
	for n := 1; n <= *deletions; n++ {
		branch := fmt.Sprint("refs/heads/topic/", n)
		if squashed {
			commit(branch, from, n)
		}
		commit(trunk, from, n)
		if from = fmt.Sprint(":", n); !squashed {
			fmt.Fprintf(&stream, "reset %s\nfrom %s\n", branch, from)
		}
	}
	mustFeed(server, stream.String(), "git", "fast-import", "--quiet")
	server.Git("pack-refs", "--all")
}

func mustFeed(r *testrepos.Repo, input, program string, args ...string) {
	r.T.Helper()
	if result := r.Feed(input, program, args...); result.Status != 0 {
		r.T.Fatalf("%s %v: %.1000s", program, args, result.Stderr)
	}
}

func TestScale(t *testing.T) {
	t.Parallel()
	for _, proof := range []string{"ancestor", "content"} {
		t.Run(proof, func(t *testing.T) {
			// No hook is installed, so only this one run can have kept the tips.
			w := testrepos.New(t)
			server := w.Publish(w.Init("first"), "server.git")
			importBranches(server, proof == "content")
			each := func(format string) string {
				return server.Git("for-each-ref", "--format="+format, "refs/heads/topic") + "\n"
			}
			tips, zeros := each("%(objectname)"), strings.Repeat("0", len(server.Tip("main")))

			hook := server.With("GIT_DIR=.").Command("guard-receive")
			hook.Stdin = strings.NewReader(each("%(objectname) " + zeros + " %(refname)"))
			start := time.Now()
			said, err := hook.CombinedOutput()
			if want := fmt.Sprintf("guard: allowed to delete %d refs (%[1]d %s); drops ", *deletions, proof); err != nil || !strings.HasPrefix(string(said), want) {
				t.Fatalf("%v: %.1000s\nwant %s", err, said, want)
			}
			state := hook.ProcessState
			t.Logf("%d deletions: %s, %s of CPU, maxrss %d", *deletions, time.Since(start), state.UserTime()+state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss)

			// In any other order, git takes quadratic time to walk a wrapper.
			dates := strings.Fields(server.Git("log", "--no-walk=unsorted", "--format=%ct", "GUARD_KEPT_HEAD@{1}^^@"))
			if !slices.IsSorted(dates) {
				t.Errorf("the kept tips are not in the order of their dates: %v", dates[:min(len(dates), 10)])
			}

			// With main rewound, nothing but guard holds the ancestors either.
			mustFeed(server, each("delete %(refname)"), "git", "update-ref", "--stdin")
			server.Git("update-ref", trunk, fmt.Sprint("main~", *deletions))
			server.Git("gc", "-q", "--prune=now")
			mustFeed(server, tips, "git", "rev-list", "--objects", "--quiet", "--stdin")
			if kept := len(readLog(server).kept()); kept != *deletions {
				t.Errorf("the log lists %d kept tips, want %d", kept, *deletions)
			}
			server.Guard("restore", "topic/1")
		})
	}
}
