package soak

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"guard.example/guard/testrepos"
)

// racer is one unguarded client, so the server stands alone.
type racer struct {
	*race
	repo *testrepos.Repo
	// pace is how long its last push took without a kill. Kills spread over that, so they suit any load.
	pace atomic.Int64
}

func (c *racer) run() error {
	for !c.over() {
		if time.Since(c.deadline) > overtime {
			return errors.New("the race never saw enough of each outcome")
		}
		if err := c.round(); err != nil {
			return err
		}
	}
	return nil
}

// round gives a pair of branches the same new tip, so that each is the only witness of the other. Then it drops both
// at once: each push can be proven, although together they let the tip go.
func (c *racer) round() error {
	pair := fmt.Sprintf("refs/heads/pair-%d/", mathrand.IntN(contested))
	twins := [...]string{pair + "a", pair + "b"}
	listed, listErr := c.output(c.repo.Command("git", "ls-remote", c.url, pair+"*"), "")
	shared, sharedErr := c.newCommit()
	other, otherErr := c.newCommit()
	if err := errors.Join(listErr, sharedErr, otherErr); err != nil {
		return fmt.Errorf("%w: %s %s %s", err, listed, shared, other)
	}
	var leases []string
	for line := range strings.Lines(listed) {
		tip, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		c.note("", tip)
		leases = append(leases, "--push-option=guard.lease="+ref+":"+tip)
	}
	for _, ref := range twins {
		if err := c.push(shared, ref, append(leases, "--force")...); err != nil {
			return err
		}
	}
	var both errgroup.Group
	for _, ref := range twins {
		if mathrand.IntN(2) == 0 {
			both.Go(func() error { return c.push(other, ref, "--force") })
		} else {
			// git would call it a success to delete a ref that is gone.
			both.Go(func() error { return c.push("", ref, "--force-with-lease="+ref+":"+shared) })
		}
	}
	return both.Wait()
}

// newCommit returns a commit on main whose one file is like no other, so that it can never count as landed.
func (c *racer) newCommit() (string, error) {
	const script = `git commit-tree -p main -m work $(printf '100644 blob %s\twork\n' $(git hash-object -w --stdin) | git mktree)`
	return c.output(c.repo.Command("sh", "-ec", script), rand.Text())
}

func (c *racer) push(tip, ref string, flags ...string) error {
	var killAfter time.Duration
	if pace := c.pace.Load(); c.kills && pace > 0 && mathrand.IntN(3) == 0 {
		killAfter = time.Duration(mathrand.N(pace))
	}
	args := slices.Concat([]string{"push", "--porcelain"}, flags, []string{c.url, tip + ":" + ref})
	start := time.Now()
	said, err := c.output(c.repo.With(fmt.Sprintf("KILL_AFTER=%f", killAfter.Seconds())).Command("git", args...), "")
	if strings.Contains(said, killed) {
		c.note(killed, "")
	} else {
		c.pace.Store(int64(time.Since(start)))
	}
	switch {
	case err == nil && tip == "":
		c.note(deleted, "")
	case err == nil && strings.Contains(said, "(forced update)"):
		c.note(rewritten, tip)
	case err == nil:
		c.note(created, tip)
	case strings.Contains(said, "guard: refused to "):
		c.note(refused, "")
	case strings.Contains(said, "guard: refused"), strings.Contains(said, "panic"):
		return fmt.Errorf("guard failed:\n%s", said)
	case !strings.Contains(said, killed):
		c.note(outrun, "")
	}
	return nil
}

func (c *racer) output(cmd *exec.Cmd, input string) (string, error) {
	cmd.Stdin, cmd.ExtraFiles = strings.NewReader(input), []*os.File{c.running}
	out, err := cmd.CombinedOutput()
	return string(bytes.TrimSpace(out)), err
}
