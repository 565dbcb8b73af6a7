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
	// first is a pair that is already on the server, at firstTip, so that even a short race is mostly deletions and rewrites.
	first    twins
	firstTip string
}

func (c *racer) run() error {
	if err := c.drop(c.first, c.firstTip); err != nil {
		return err
	}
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

// twins are a pair of branches that get the same tip, so that each is the only witness of the other.
type twins [2]string

func twinsAt(i int) twins {
	return twins{fmt.Sprintf("refs/heads/pair-%d/a", i), fmt.Sprintf("refs/heads/pair-%d/b", i)}
}

// round gives a pair a new tip, whatever another client is doing with it, and drops it.
func (c *racer) round() error {
	pair := twinsAt(mathrand.IntN(contested))
	listed, listErr := c.output(c.repo.Command("git", "ls-remote", c.url, pair[0], pair[1]), "")
	shared, sharedErr := c.newCommit()
	if err := errors.Join(listErr, sharedErr); err != nil {
		return fmt.Errorf("%w: %s %s", err, listed, shared)
	}
	var leases []string
	for line := range strings.Lines(listed) {
		tip, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		c.note("", tip)
		leases = append(leases, "--push-option=guard.lease="+ref+":"+tip)
	}
	for _, ref := range pair {
		if err := c.push(attempt{ref: ref, tip: shared}, append(leases, "--force")...); err != nil {
			return err
		}
	}
	return c.drop(pair, shared)
}

// drop takes a tip off both twins at once. Each push can be proven, although together they let the tip go.
func (c *racer) drop(pair twins, shared string) error {
	other, err := c.newCommit()
	if err != nil {
		return fmt.Errorf("%w: %s", err, other)
	}
	var both errgroup.Group
	for _, ref := range pair {
		if mathrand.IntN(2) == 0 {
			both.Go(func() error { return c.push(attempt{ref: ref, tip: other}, "--force") })
		} else {
			// git would call it a success to delete a ref that is gone.
			both.Go(func() error {
				return c.push(attempt{ref: ref, tip: shared, deletes: true}, "--force-with-lease="+ref+":"+shared)
			})
		}
	}
	return both.Wait()
}

// newCommit returns a commit on main whose one file is like no other, so that it can never count as landed.
func (c *racer) newCommit() (string, error) {
	const script = `git commit-tree -p main -m work $(printf '100644 blob %s\twork\n' $(git hash-object -w --stdin) | git mktree)`
	return c.output(c.repo.Command("sh", "-ec", script), rand.Text())
}

func (c *racer) push(wanted attempt, flags ...string) error {
	if c.over() {
		return nil
	}
	tip, ref := wanted.tip, wanted.ref
	if wanted.deletes {
		tip = ""
	}
	var killAfter time.Duration
	if pace := c.pace.Load(); c.awaited[killed] > 0 && pace > 0 && mathrand.IntN(3) == 0 {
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
		c.noteMade(wanted)
	case err == nil && strings.Contains(said, "(forced update)"):
		c.note(rewritten, tip)
		c.noteMade(wanted)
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
