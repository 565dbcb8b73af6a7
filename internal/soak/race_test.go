package soak

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"guard.example/guard/testrepos"
)

var raceFor = flag.Duration("race-for", 3*time.Second, "how long the clients of each race push, at least")

const racers = 16

// killer stands in for guard-receive, and kills it after KILL_AFTER seconds unless that is 0. The runs of git that the
// hook has started live on, as they do when the kernel kills a process for its memory.
const killer = `#!/bin/sh
timeout --foreground -s KILL "${KILL_AFTER:-0}" '%s/guard-receive' "$@" && exit
status=$?
[ $status -lt 124 ] || echo '` + killed + `' >&2
exit $status
`

func TestRace(t *testing.T) {
	w := testrepos.New(t)
	runRace(t, w, guardedServer(w, w.Init("first"), "server.git"), false)
}

func TestRaceWithKilledHooks(t *testing.T) {
	testrepos.Need(t, "timeout")
	w := testrepos.New(t)
	bin := w.At("bin")
	bin.Write("guard-receive", fmt.Sprintf(killer, testrepos.Binaries()))
	bin.Exits(0, "cp", testrepos.Binaries()+"/guard", ".") // guard installs the guard-receive that is beside it.
	server := w.Publish(w.Init("first"), "server.git")
	server.Exits(0, bin.Path("guard"), "install", "--server", server.Dir)
	runRace(t, w, server, true)
}

func runRace(t *testing.T, w *testrepos.World, server *testrepos.Repo, kills bool) {
	// Every process of the race inherits this pipe, so its end shows that the orphans of killed hooks have ended too.
	ended, running, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer ended.Close()
	r := &race{url: server.Dir, running: running, kills: kills, outcomes: counts{}, published: map[string]bool{}}
	var clients []*racer
	for i := range racers {
		clients = append(clients, &racer{race: r, repo: w.Clone(server, fmt.Sprint("client-", i))})
	}
	r.deadline = time.Now().Add(*raceFor)
	var group errgroup.Group
	for _, c := range clients {
		group.Go(c.run)
	}
	err = group.Wait()
	running.Close()
	if _, waitErr := io.Copy(io.Discard, ended); err != nil || waitErr != nil {
		t.Fatal(err, waitErr)
	}
	t.Logf("the server had %d tips%s", len(r.published), r.outcomes)

	server.Git("fsck", "--strict")
	log := readLog(server)
	// A hook that is killed in the middle of a write may tear that one line.
	if log.Damaged > r.outcomes[killed] {
		t.Errorf("the log has %d damaged lines", log.Damaged)
	}
	if allowed, done := len(log.kept()), r.outcomes[deleted]+r.outcomes[rewritten]; allowed < done {
		t.Errorf("the log has %d kept tips for %d deletions and rewrites", allowed, done)
	}
	server.Git(garbageCollection...)
	held := server.Feed(strings.Join(log.kept(), "\n")+"\n", "git", "rev-list", "--objects", "--all", "--stdin")
	for line := range strings.Lines(held.Stdout) {
		delete(r.published, strings.Fields(line)[0])
	}
	if held.Status != 0 || len(r.published) > 0 {
		t.Errorf("lost %v\n%s", slices.Sorted(maps.Keys(r.published)), held.Stderr)
	}
	server.Git("fsck", "--strict")

	// Whatever the race has left behind must not stand in the way of the next change.
	clients[0].repo.Sh(`git push -q origin main:refs/heads/after; git push -q origin :after`)
	server.Guard("restore", "after")
}
