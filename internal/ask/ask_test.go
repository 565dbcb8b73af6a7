package ask

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"guard.example/guard/internal/audit"
	"guard.example/guard/testrepos"
)

func TestAQuestionNeedsItsOwnTicket(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	dev := w.Init("dev")
	server := w.Publish(dev, "server.git")
	server.Guard("install", "--server", server.Dir)
	encoded, err := question{Log: &audit.Query{}}.encode()
	if err != nil {
		t.Fatal(err)
	}
	answerFor := func(user, word, encoded string) string {
		var r reply
		for line := range strings.Lines(dev.With("REMOTE_USER="+user).Exits(1, "git", "push", server.Dir, ":"+questionPrefix+word+"/"+encoded).Stderr) {
			if _, err := r.take(line); err != nil {
				t.Fatal(err)
			}
		}
		return string(r.data)
	}
	dev.With("REMOTE_USER=ann").Sh(`push() { git push -q ../server.git "$@"; }; for word in one old bad; do push :refs/heads/guard-ticket-$word
		[ $word != one ] || first=$(echo ../server.git/guard/ticket-*)
		[ $word != old ] || for file in ../server.git/guard/ticket-*; do [ $file = $first ] || touch -t 202001010000 $file; done; done
		! push main:refs/heads/other :refs/heads/guard-ticket-mixed`)
	for _, c := range []struct{ user, word, encoded, want string }{
		{"ann", "none", encoded, "not confirmed"},
		{"ann", "old", encoded, "not confirmed"},
		{"ann", "mixed", encoded, "not confirmed"},
		{"bob", "one", encoded, "not confirmed"},
		{"ann", "one", encoded, `"surface":"install"`},
		{"ann", "one", encoded, "not confirmed"},
		{"ann", "bad", "e30", "does not understand"},
	} {
		if got := answerFor(c.user, c.word, c.encoded); !strings.Contains(got, c.want) {
			t.Errorf("%s with the ticket %s is told %q, want %q", c.user, c.word, got, c.want)
		}
	}
}

func TestWhatAServerSendsIsNotTrusted(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	w := testrepos.New(t)
	server := w.Publish(w.Init("src"), "server.git")
	server.Write("hooks/pre-receive", "#!/bin/sh\ngrep -q refs/guard/ask && cat reply >&2 && exit 1\necho 'guard: "+greeting+"'\n")
	dev := w.Clone(server, "dev")
	dev.Sh(`unmerged private`)
	data := func(content string) string {
		return "guard: " + dataPrefix + base64.StdEncoding.EncodeToString([]byte(content)) + "\nguard: " + endOfData + "\n"
	}
	emptyPack := dev.Feed("", "git", "pack-objects", "--stdout").Stdout
	tip := func(ref, id, bases string) string {
		return data(fmt.Sprintf(`{"tip":{"ref":%q,"from":{"id":%q},"bases":[%s]}}`+"\n%s", ref, id, bases, emptyPack))
	}
	main, private := string(dev.Tip("main")), string(dev.Tip("private"))
	before := server.Refs()
	for name, c := range map[string]struct{ reply, want string }{
		"a commit of the clone's":    {tip("refs/heads/t", private, `"`+main+`"`), "lacks objects"},
		"a base that was not sent":   {tip("refs/heads/t", private, `"`+private+`"`), "malformed"},
		"a revision for an id":       {tip("refs/heads/t", "private", ""), "malformed"},
		"a refspec for a name":       {tip("refs/heads/*", main, `"`+main+`"`), "malformed"},
		"the answer to another kind": {data(`{"log":{}}`), "malformed"},
		"no JSON":                    {data("hello"), "malformed"},
		"no end":                     {"guard: " + dataPrefix + "e30=\n", "broke off"},
		"no base64":                  {"guard: " + dataPrefix + "!\n", "base64"},
		"endless talk":               {strings.Repeat("more\n", 300_000), "too much"},
		"control characters":         {data(`{"failure":{"message":"\u001b[2J\nok"}}`), `says: \x1b[2J\nok`},
	} {
		server.Write("reply", c.reply)
		if result := dev.Try("guard", "restore", "--remote", "origin", "t"); result.Status != 3 || !strings.Contains(result.Stderr, c.want) {
			t.Errorf("%s: exit %d, %.300q", name, result.Status, result.Output())
		}
	}
	if server.Refs() != before {
		t.Error("something was pushed")
	}
	server.Write("reply", data(`{"log":{"records":[{"ref":"refs/\u001b","operator":"\u001b","old":"\u001b","proof":"\u001b","remote":"\u001b"}]}}`))
	if shown := dev.Guard("log", "--remote", "origin"); strings.Contains(shown, "\x1b") || !strings.Contains(shown, `\x1b`) {
		t.Errorf("the log shows %q", shown)
	}
}

func TestRestoreFromAServerWithAlternates(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	// The answer spans many packets.
	src.Sh(`topic; head -c 300000 /dev/urandom >large; save large; git tag -am notes v1; on main`)
	lender, server := w.Publish(src, "lender.git"), w.At("server.git")
	server.Sh(`git clone -q --bare --shared ../lender.git .; guard install --server .; git branch -D t; git tag -d v1`)
	lender.Sh(`git branch -D t; git tag -d v1; git gc -q --prune=now`)
	server.Git("gc", "-q", "--prune=now")
	dev := w.At("dev")
	dev.Sh(`git clone -q --no-local ../server.git .; guard install; guard restore --remote origin v1; guard restore --remote origin t`)
	if server.Tip("t") != src.Tip("t") || server.Tip("v1") != src.Tip("v1") {
		t.Errorf("the server has\n%s", server.Refs())
	}
	server.Git("fsck", "--no-dangling")
}

func TestRestoreFromAClonePartOfWhichIsMissing(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh(`edit 3 early; unmerged; edit 9 late`)
	server := w.Publish(src, "server.git").Guarded()
	server.Git("config", "uploadpack.allowFilter", "true")
	for i, option := range []string{"--depth=1", "--filter=blob:none", "--filter=tree:0"} {
		server.Git("branch", "-D", "t")
		w.At(fmt.Sprint("dev", i)).Sh(`git clone -q --no-local ` + option + ` ../server.git .; guard restore --remote origin t`)
		if server.Tip("t") != src.Tip("t") {
			t.Errorf("after a clone with %s, the server has\n%s", option, server.Refs())
		}
	}
}

func TestRestoreInACloneWithManyBranches(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	// The question then names more commits than a path has room for.
	src.Sh(`unmerged; for i in $(seq 120); do printf 'commit refs/heads/b%s\ncommitter D <d@example.com> %s +0000\ndata 0\nfrom main\n' $i $i; done | git fast-import --quiet`)
	server := w.Publish(src, "server.git").Guarded()
	server.Git("branch", "-D", "t")
	w.Clone(server, "dev").Sh(`guard restore --remote origin t`)
	if server.Tip("t") != src.Tip("t") {
		t.Errorf("the server has\n%s", server.Refs())
	}
}
