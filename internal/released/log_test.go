package released

import (
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

func TestWhatBecameOfTheReleasesRecords(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	m := onRelease(w)
	src := w.Init("src")
	src.Sh(`for name in gone declined renamed twice later; do git branch $name; done; unmerged; add more.txt more`)
	server := w.Publish(src, "server.git")
	server.Write("hooks/update", "#!/bin/sh\n[ ! -e decline ]\n")
	server.Guard("install", "--server", server.Dir)
	dev := w.Clone(server, "dev")
	dev.Sh(`guard install; on t; amend t.txt better; git push -qf; add next.txt next; git push -q; git push -q origin :gone
		touch ../server.git/decline; ! git push -q origin :declined :renamed :twice; rm ../server.git/decline; git push -q origin :twice
		git -C ../server.git branch -m renamed other`)
	m.upgrade()
	unmoved := map[bool]string{false: "no", true: "unknown"}[server.Open().Reftable()]
	for ref, want := range map[string]string{"gone": "yes", "t": "yes", "declined": unmoved, "renamed": "unknown", "twice": "unknown unknown"} {
		server.Applied(ref, want)
	}
	dev.Applied("t", "yes")
	dev.Applied("declined", "unknown")

	// The release's shims report outcomes, and the release still reads every line.
	dev.Git("push", "origin", ":later")
	server.Applied("later", "yes")
	dev.Applied("later", "yes")
	want := len(testrepos.Decode[struct{ Records []struct{} }](server, server.Guard("log", "--json")).Records)
	m.replace(release(t))
	log := testrepos.Decode[struct {
		Records []struct{}
		Damaged int `json:"damaged_lines"`
	}](server, server.Guard("log", "--json"))
	if len(log.Records) != want || log.Damaged != 0 {
		t.Errorf("the release reads %d of %d records, and %d damaged lines", len(log.Records), want, log.Damaged)
	}
	server.Guard("restore", "later")
}

func TestAskingAServerOfTheRelease(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	m := newMachine(w, "bin", release(t))
	src := w.Init("src")
	src.Sh(`unmerged`)
	server := w.Publish(src, "server.git")
	server.With(m.path()).Sh(`guard install --server .; git branch -D t`)
	dev, stored := w.Clone(server, "dev"), `find . -type f -exec cksum {} + | sort`
	before := server.Sh(stored)
	for _, command := range [][]string{{"log"}, {"restore", "t"}} {
		if said := dev.Exits(3, "guard", append(command, "--remote", "origin")...).Stderr; !strings.Contains(said, "older release") {
			t.Errorf("%s says %q", command[0], said)
		}
	}
	if after := server.Sh(stored); after != before {
		t.Errorf("asking has changed the server from\n%s\nto\n%s", before, after)
	}
	// New binaries are enough.
	m.upgrade()
	dev.Guard("restore", "--remote", "origin", "t")
	if server.Tip("t") != src.Tip("t") {
		t.Errorf("the server has\n%s", server.Refs())
	}
}
