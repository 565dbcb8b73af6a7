package soak

import (
	"flag"
	"fmt"
	"io"
	"os"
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

// forgeKiller is killer for a forge, which passes no client's variable on. It tries to kill one hook in four, after 1 to
// 256 milliseconds, which suits any load. A hook that runs after the push cannot tell the client, so it tells a file.
const forgeKiller = `#!/bin/sh
set -- $(od -An -N2 -tu1 /dev/urandom) "$@"
after=0
[ $(($1 %% 4)) != 0 ] || [ -e '%[2]s/peace' ] || after=$((1 << $2 %% 9))e-3
shift 2
timeout --foreground -s KILL $after '%[1]s/guard-receive' "$@" && exit
status=$?
[ $status -lt 124 ] || { echo "$1 $2" >>'%[2]s/kills'; echo '` + killed + `' >&2; }
exit $status
`

func TestRace(t *testing.T) {
	w := testrepos.New(t)
	server := guardedServer(w, w.Init("first"), "server.git")
	r := newRace(w, server, server.Dir)
	r.run(counts{deleted: 3, rewritten: 3, refused: 3})
	r.check(server)
	r.checkRestores(server)
}

func TestRaceWithKilledHooks(t *testing.T) {
	w := testrepos.New(t)
	server := w.Publish(w.Init("first"), "server.git")
	server.Exits(0, besideKiller(w.At("bin"), fmt.Sprintf(killer, testrepos.Binaries())), "install", "--server", server.Dir)
	r := newRace(w, server, server.Dir)
	r.run(counts{deleted: 3, rewritten: 3, refused: 3, killed: 3})
	r.check(server)
	r.checkRestores(server)
}

func TestRaceOnGitea(t *testing.T) {
	testrepos.AnyGit(t)
	forge := testrepos.NewGitea(t)
	v := forge.Visit(t)
	bin := &testrepos.Repo{T: t, Dir: forge.Work.Path("bin"), Env: v.Env}
	forge.Work.Sh("mkdir bin; touch bin/peace bin/kills")
	guard := besideKiller(bin, fmt.Sprintf(forgeKiller, testrepos.Binaries(), bin.Dir))
	forge.Hand(bin.Dir)
	bin.Exits(0, guard, "install", "--forge", forge.AppINI)
	v.Create("race")
	// gc must see the forge's config, which pins the expiry of kept tips.
	home := v.At("forge-home")
	home.Write(".gitconfig", fmt.Sprintf("[safe]\ndirectory = *\n[include]\npath = %q\n", forge.Work.Path("data/home/.gitconfig")))
	server := v.Shell(testrepos.GiteaAdmin + "/race.git").With("HOME=" + home.Dir)
	// Over HTTP, a client waits for ever once receive-pack has died, as it does of a killed reference-transaction hook.
	r := newRace(v.World, server, forge.SSH("race"))
	forge.Hand(server.Dir)

	bin.Sh("rm peace")
	// Gitea starts itself four times for each push, so this race waits for no more than it must.
	r.run(counts{deleted: 1, rewritten: 1, killed: 1})
	bin.Sh("touch peace")
	r.outcomes[killed] = strings.Count(bin.Read("kills"), "\n")
	t.Logf("killed:\n%s", bin.Sh("sort kills | uniq -c"))
	r.check(server)
	forge.Hand(server.Dir) // gc has run as root.
	r.checkRestores(server)
}

// besideKiller returns a guard that installs the script, since that is the guard-receive beside it.
func besideKiller(bin *testrepos.Repo, script string) string {
	testrepos.Need(bin.T, "timeout")
	bin.Write("guard-receive", script)
	bin.Exits(0, "cp", testrepos.Binaries()+"/guard", ".")
	return bin.Path("guard")
}

// newRace makes the clients, and gives each one's first pair a tip. It goes around the forge, which would start itself for each ref.
func newRace(w *testrepos.World, server *testrepos.Repo, url string) *race {
	r := &race{t: w.T, url: url, outcomes: counts{}, published: map[string]bool{}, made: map[attempt]bool{}}
	for i := range racers {
		repo := w.At(fmt.Sprint("client-", i))
		server.Git("clone", "-q", "--no-hardlinks", ".", repo.Dir)
		repo.Git("remote", "set-url", "origin", url)
		r.clients = append(r.clients, &racer{race: r, repo: repo, first: twinsAt(i)})
	}
	seeder := r.clients[0]
	fetch := []string{"fetch", "-q", seeder.repo.Dir}
	for _, c := range r.clients {
		tip, err := seeder.newCommit()
		if err != nil {
			r.t.Fatal(err, tip)
		}
		r.note("", tip)
		c.firstTip = tip
		fetch = append(fetch, tip+":"+c.first[0], tip+":"+c.first[1])
	}
	server.Git(fetch...)
	return r
}

func (r *race) run(awaited counts) {
	// Every process of the race inherits this pipe, so its end shows that the orphans of killed hooks have ended too.
	ended, running, err := os.Pipe()
	if err != nil {
		r.t.Fatal(err)
	}
	defer ended.Close()
	r.awaited, r.running, r.deadline = awaited, running, time.Now().Add(*raceFor)
	var group errgroup.Group
	for _, c := range r.clients {
		group.Go(c.run)
	}
	err = group.Wait()
	running.Close()
	if _, waitErr := io.Copy(io.Discard, ended); err != nil || waitErr != nil {
		r.t.Fatal(err, waitErr)
	}
	r.t.Logf("the server had %d tips%s", len(r.published), r.outcomes)
}
