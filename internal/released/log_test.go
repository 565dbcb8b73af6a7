package released

import (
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
