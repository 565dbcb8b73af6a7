package soak

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// check shows that the log is true, and that every tip that the server has had survives a gc.
func (r *race) check(server *testrepos.Repo) {
	t := r.t
	server.Git("fsck", "--strict")
	log := readLog(server)
	// A hook that is killed in the middle of a write may tear that one line.
	if log.Damaged > r.outcomes[killed] {
		t.Errorf("the log has %d damaged lines", log.Damaged)
	}
	if allowed, done := len(log.kept()), r.outcomes[deleted]+r.outcomes[rewritten]; allowed < done {
		t.Errorf("the log has %d kept tips for %d deletions and rewrites", allowed, done)
	}
	r.checkApplied(server)
	server.Git(garbageCollection...)
	held := server.Feed(strings.Join(log.kept(), "\n")+"\n", "git", "rev-list", "--objects", "--all", "--stdin")
	for line := range strings.Lines(held.Stdout) {
		delete(r.published, strings.Fields(line)[0])
	}
	if held.Status != 0 || len(r.published) > 0 {
		t.Errorf("lost %v\n%s", slices.Sorted(maps.Keys(r.published)), held.Stderr)
	}
	server.Git("fsck", "--strict")
}

// checkRestores shows that whatever the race has left behind does not stand in the way of the next change.
func (r *race) checkRestores(server *testrepos.Repo) {
	client, kept := r.clients[0].repo, readLog(server).kept()
	client.Sh(`git push -q origin main:refs/heads/after; git push -q origin :after`)
	oldest := kept[len(kept)-1]
	client.Guard("restore", "--remote", "origin", oldest, "--as", "oldest")
	if got := server.Tip("oldest"); string(got) != oldest {
		r.t.Errorf("restored %s, want %s", got, oldest)
	}
	server.Guard("restore", "after")
}

// checkApplied holds the log against what the clients were told, and against the refs.
func (r *race) checkApplied(server *testrepos.Repo) {
	t, words, unconfirmed := r.t, counts{}, 0
	refs := server.Refs() + "\n"
	unlogged := maps.Clone(r.made)
	for _, record := range testrepos.Decode[audit.Log](server, server.Guard("log", "--json")).Records {
		if record.Ref == "" || !record.Allowed {
			continue
		}
		c := attempt{ref: string(record.Ref), tip: string(cmp.Or(record.New, record.Old)), deletes: record.New == ""}
		isAt := func(id proof.ID) bool {
			return id != "" && strings.Contains(refs, fmt.Sprintf("%s commit\t%s\n", id, record.Ref))
		}
		delete(unlogged, c)
		switch applied := record.Applied; {
		case applied == nil && r.made[c]:
			words["made, and unknown"]++
			unconfirmed++
		case applied == nil:
			words["not made, and unknown"]++
		case *applied != r.made[c], *applied && isAt(record.Old), !*applied && isAt(record.New):
			t.Errorf("the log says applied: %t, and the client was told %t, of %+v", *applied, r.made[c], record)
		default:
			words[fmt.Sprint("applied: ", *applied)]++
		}
	}
	t.Logf("of the allowed changes in the log%s", words)
	if len(unlogged) > 0 || unconfirmed > r.outcomes[killed] {
		t.Errorf("%d changes were made and not confirmed, with %d hooks killed; not logged: %v", unconfirmed, r.outcomes[killed], unlogged)
	}
}
