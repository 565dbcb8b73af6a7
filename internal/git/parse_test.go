package git

import (
	"bufio"
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/proof"
)

func TestRedact(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"https://me:p@ss@host/r@v.git":        "https://host/r@v.git",
		"to 'https://token@a/r' or http://b/": "to 'https://a/r' or http://b/",
		"ssh://git:secret@host/r":             "ssh://git@host/r",
		"ssh://a@b:22/r, git+ssh://a:b@c@d/":  "ssh://a@b:22/r, git+ssh://a@d/",
		"https://host/r@v me@host":            "https://host/r@v me@host",
		"git@host:r.git":                      "git@host:r.git",
	} {
		if got := Redact(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSubcommand(t *testing.T) {
	t.Parallel()
	for line, want := range map[string]string{
		"/usr/bin/git -C branch -c a=b --no-pager push -f": "push [-f] true",
		"git --git-dir=x branch -m a":                      "branch [-m a] true",
		"git-receive-pack r.git":                           "receive-pack [r.git] true",
		"gitea hook":                                       " [] false",
	} {
		command, args, isGit := subcommand(strings.Fields(line))
		if got := fmt.Sprintf("%s %v %t", command, args, isGit); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestATagsMessageLacksItsSignature(t *testing.T) {
	t.Parallel()
	id := strings.Repeat("a", 40)
	got := ParseTag([]byte("object " + id + "\ntype commit\n\nNotes\n\nMore\n-----BEGIN SSH SIGNATURE-----\nx\n"))
	if want := (Tag{proof.ID(id), "Notes\n\nMore\n"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// FuzzOutput gives the same text to every parser of git's output. None may panic, or return an id that is not one.
func FuzzOutput(f *testing.F) {
	id := strings.Repeat("a", 40)
	for _, seed := range []string{
		id + " refs/heads/a refs/heads/b\n", "ref: refs/heads/a\tHEAD\n" + id + "\tHEAD\n", id + " " + id + " Dev\tfetch o pull/1/head:a: storing ref\n",
		id + " refs/heads/a@{0} <a@b> commit\n", "author A <a@b> 1 +0000\n\nm", id + "\x00Dev\x00now\x00subject\n", id + " blob 2\nab\n", "object " + id + "\n\nm",
		"!\ta:refs/heads/b\t[rejected]\n", "local\x00a.b\nc\x00", "https://a:b@c/",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, out string) {
		ids := append(parseReflog(out).Values(), parseReflog(out).LastPullFetched("refs/heads/a", nil).ID, ParseTag([]byte(out)).Object)
		local, _ := parseRefs(out)
		remote, _ := parseRemoteRefs(out)
		for _, ref := range append(local, remote...) {
			ids = append(ids, ref.ID)
		}
		logs, _, _ := parseReflogWalk(out)
		for _, log := range logs {
			ids = append(ids, log.Values()...)
		}
		if a := ParseAuthorship([]byte(out)); !strings.Contains(out, a.Author.Address) || !strings.Contains(out, a.Subject) {
			t.Fatalf("%v is not in the commit", a)
		}
		summaries, _ := parseSummaries(out)
		for id := range summaries {
			ids = append(ids, id)
		}
		for _, id := range ids {
			if again, _ := proof.ParseID(string(id)); again != id || !strings.Contains(out, string(id)) {
				t.Fatalf("%q is no id", id)
			}
		}
		if object, err := ReadBatched(bufio.NewReader(strings.NewReader(out)), 1<<16, nil); err == nil && !strings.Contains(out, string(object.Content)) {
			t.Fatalf("%q is not in the answer", object.Content)
		}
		if _, rejected := parsePush(out); len(rejected) > strings.Count(out, "!\t") || len(parseConfig(out)) > strings.Count(out, "\x00") {
			t.Fatal("more records than separators")
		}
		if redacted := Redact(out); len(redacted) > len(out) {
			t.Fatalf("%q grew", redacted)
		}
	})
}
