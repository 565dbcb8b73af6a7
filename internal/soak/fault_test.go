package soak

import (
	"regexp"
	"strings"
	"sync"
	"testing"
)

// change is a proven, destructive change, which only a fault can stop.
type change struct {
	name, script string
	// refusal is how guard's refusal starts when the hook that sees the change first is the one to stop it.
	refusal string
	// inClone says that the guarded clone makes it, and not the unguarded one.
	inClone bool
}

var changes = []change{
	{"pre-receive, delete", "git push origin :merged-1", "remote: guard: refused to delete refs/heads/merged-1: ", false},
	{"pre-receive, rewrite", "git push -f origin main~:refs/heads/merged-2", "remote: guard: refused to rewrite refs/heads/merged-2: ", false},
	{"pre-push", "git push origin :merged-3", "guard: refused to delete refs/heads/merged-3: ", true},
	{"reference-transaction", "git branch -D local", "guard: refused to delete refs/heads/local: ", true},
}

func TestFaults(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fault fault
		cause string
		// stopsGit says that git cannot work either, and may be the first to say so.
		stopsGit bool
	}{
		"a full disk":           {fullDisk, `No space left on device|File too large|file size limit exceeded|unable to create temporary object directory`, true},
		"no room for the log":   {noRoomForLog, `cannot write the log: .*file too large`, false},
		"read-only repository":  {readOnly("."), `(?i)permission|reftable: .*I/O error|unable to create temporary object directory`, true},
		"read-only state":       {readOnly("guard"), `guard/\S+: permission denied`, false},
		"another guard is busy": {guardsLocksHeld, `another process holds a lock`, false},
		"git's lock is held":    {gitsLockHeld, `\.lock': File exists|cannot lock references`, reftable()},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t)
			before := s.refs()
			repair := tc.fault(s)

			s.refusesAll(tc.cause, tc.stopsGit)
			if after := s.refs(); after != before {
				t.Fatalf("the refs were\n%s\nand are\n%s", before, after)
			}

			if !tc.stopsGit {
				said, err := s.try(true, "git commit -q --allow-empty -m more; git branch new; git tag v1; git push -q origin main new v1; git fetch -q")
				if err != nil || strings.Contains(said, "guard: ") {
					t.Errorf("ordinary changes are disturbed: %v\n%s", err, said)
				}
			}

			repair()
			for _, c := range changes {
				if said, err := s.try(c.inClone, c.script); err != nil {
					t.Errorf("%s: still refused after the repair: %v\n%s", c.name, err, said)
				}
			}
			if said, err := s.try(true, "guard restore local; git fsck; cd ../server.git; guard restore merged-1; git fsck"); err != nil {
				t.Errorf("the fault has left damage: %v\n%s", err, said)
			}
		})
	}
}

// refusesAll tries the changes side by side, because each waits out guard's patience with a lock.
func (s *scene) refusesAll(cause string, stopsGit bool) {
	var attempts sync.WaitGroup
	for _, c := range changes {
		want := `(?m)^` + c.refusal + `.*(` + cause + `)`
		if stopsGit {
			want = cause
		}
		attempts.Go(func() {
			if said, err := s.try(c.inClone, c.script); err == nil || !regexp.MustCompile(want).MatchString(said) {
				s.t.Errorf("%s: want a refusal that matches %q, got %v:\n%s", c.name, want, err, said)
			}
		})
	}
	attempts.Wait()
}
