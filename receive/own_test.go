package receive_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// accounts has everybody commit under one address and in one second, so that only the push tells whose a commit is.
// A server on a path sees the variables of whoever pushes. decline makes the server turn down the next push after
// pre-receive has passed it, and deny before git has admitted its objects. in_shell changes a ref without a push.
// after_guard adds a line to pre-receive for one command. With config hooks, there is no such file yet.
const accounts = `
export GIT_AUTHOR_DATE='2026-01-01T00:00:00Z'
push() { who=$1; shift; REMOTE_USER=$who git push -q "$@"; }
forge() { who=$1; shift; GITEA_PUSHER_NAME=$who GITEA_PUSHER_EMAIL=$who@example.com git push -q "$@"; }
web() { (export SSH_ORIGINAL_COMMAND=gitea-internal; forge "$@"); }
with() { (export "$1"; shift; "$@"); }
back() { git reset -q --hard HEAD~1; }
ahead() { on main; add "m$1" m; git push -q; on -; }
in_shell() { git -C ../server.git "$@"; }
decline() { printf '#!/bin/sh\nexit 1\n' >../server.git/hooks/update; chmod +x ../server.git/hooks/update
	if "$@" 2>declined; then exit 1; fi; grep -q 'hook declined' declined; rm declined ../server.git/hooks/update; }
after_guard() { hook=../server.git/hooks/pre-receive; [ -e $hook ] || { echo '#!/bin/sh' >$hook; chmod +x $hook; }; mv $hook $hook.real
	printf '#!/bin/sh\n"$0.real" || exit\n%s\n' "$1" >$hook; chmod +x $hook; shift; "$@"; mv $hook.real $hook; }
must_fail() { if "$@" 2>/dev/null; then exit 1; fi; }
deny() { after_guard 'exit 1' must_fail "$@"; }
`

type ownCase struct{ before, push, says string }

func (c ownCase) scene(t *testing.T) scene {
	t.Helper()
	s := newScene(t, "")
	s.Sh(accounts + "topic u; git config push.default current\n" + c.before)
	return s
}

func TestOwnHolds(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]ownCase{
		"an amend, twice":               {before: `add a 1; push ann; amend a 2; push ann -f; amend a 3`, push: `push ann -f`},
		"gitolite":                      {before: `add a 1; GL_USER=ann git push -q; amend a 2`, push: `GL_USER=ann git push -f`},
		"on top of another's commit":    {before: `edit 5 x; push bob; edit 9 y; push ann; back`, push: `push ann -f`},
		"once the other has withdrawn":  {before: `add a 1; push ann; add b 1; push bob; back; push bob -f; amend a 2`, push: `push ann -f`},
		"after a colleague's rebase":    {before: `add a 1; push ann; ahead 1; git rebase -q main; push bob -f; amend a 2`, push: `push ann -f`},
		"beside a colleague's version":  {before: `add a 1; push ann; topic v; amend a 2; push bob; on u; amend a 3; push ann -f; amend a 4`, push: `push ann -f`},
		"after a push that had to wait": {before: `add a 1; decline push ann; push ann; amend a 2`, push: `push ann -f`},
		"after the wrong account":       {before: `add a 1; deny forge bob; forge ann; amend a 2`, push: `forge ann -f`},
		"denied on another ref":         {before: `add a 1; deny push bob origin u:main; push ann; amend a 2`, push: `push ann -f`},
		"on top of what was denied":     {before: `add a 1; deny push bob; add b 1; push ann; back; amend a 2`, push: `push ann -f`},
		"after gc, and without the log": {before: `add a 1; push ann; amend a 2; push ann -f; in_shell gc -q --prune=now; rm ../server.git/guard/log.jsonl; amend a 3`, push: `push ann -f`},
		"after the forge's merge":       {before: `add a 1; forge ann; ahead 1; git merge -q --no-edit main; web ann; back; amend a 2`, push: `forge ann -f`},
		"only the forge's merge":        {before: `add a 1; forge ann; ahead 1; git merge -q --no-edit main; web ann; back; add b 1`, push: `forge ann -f`},
		"after the forge's rebase":      {before: `add a 1; forge ann; ahead 1; git rebase -q main; web bob -f; amend a 2; forge ann -f; amend a 3`, push: `forge ann -f`},
		"older than the record":         {before: `on t; amend t.txt 2; forge dev -f; amend t.txt 3`, push: `forge dev -f`},
		"restored by its committer":     {before: `add a 1; git push -q; in_shell branch -qD u; forge dev; amend a 2`, push: `forge dev -f`},
		"on top of what was restored":   {before: `add a 1; git push -q; in_shell branch -qD u; add b 1; forge ann; back`, push: `forge ann -f`},
		"new since the record was lost": {before: `add a 1; push ann; rm -r ../server.git/guard; add b 1; push ann; back`, push: `push ann -f`},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.scene(t)
			old := s.Tip("origin/" + s.Git("branch", "--show-current"))
			s.Allows(s.server, accounts+c.push).Has("(own)")
			if record := s.server.Records(proof.Branch.Ref(s.Git("branch", "--show-current")))[0]; record.Kept[0] != old {
				t.Errorf("%s was not kept: %+v", old, record)
			}
		})
	}
}

func TestOwnDoesNotHold(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	const unknown, record = "no record that you pushed", "../server.git/guard/pushers"
	for name, c := range map[string]ownCase{
		"another's commit":              {`add a 1; push ann; add b 1; push bob; back; amend a 2`, `push ann -f`, "came from bob"},
		"without an account":            {`add a 1; git push -q; amend a 2`, `git push -f`, "guard install"},
		"pushed without one":            {`add a 1; push ann; add b 1; git push -q; back`, `push ann -f`, unknown},
		"a namesake elsewhere":          {`add a 1; push ann; amend a 2`, `GL_USER=ann git push -f`, "came from ann"},
		"a deletion":                    {`add a 1; push ann`, `push ann origin :u`, "1 commit"},
		"the default branch":            {`on main; add a 1; push ann; amend a 2`, `push ann -f`, "default branch"},
		"a protected branch":            {`add a 1; push ann; amend a 2; echo 'protected = ["refs/heads/u"]' >../server.git/guard.toml`, `push ann -f`, "protected"},
		"a tag":                         {`add a 1; push ann origin u:refs/tags/v; amend a 2`, `push ann -f origin u:refs/tags/v`, "1 commit"},
		"switched off":                  {`add a 1; push ann; amend a 2; echo 'proofs = ["retained", "lease"]' >../server.git/guard.toml`, `push ann -f`, "guard install"},
		"first on another branch":       {`add b 1; push bob origin u:v; push ann; push ann origin :v; back`, `push ann -f`, "came from bob"},
		"first on a tag":                {`add b 1; push bob origin u:refs/tags/v; push ann; push ann origin :v; back`, `push ann -f`, "came from bob"},
		"first on a branch gone":        {`add b 1; push bob origin u:v; in_shell branch -qD v; push ann; back`, `push ann -f`, "came from bob and ann"},
		"first on some other ref":       {`add b 1; push bob origin u:refs/wip/bob; push ann; back`, `push ann -f`, "came from bob and ann"},
		"first in a pull ref":           {`add b 1; web bob origin u:refs/pull/1/head; forge ann; back`, `forge ann -f`, "came from the forge"},
		"brought here by another":       {`add b 1; push bob origin u:v; push ann; push ann origin :v; back`, `push bob -f`, unknown},
		"put back by another":           {`add a 1; push ann; push ann -f origin main:u; push bob; back`, `push ann -f`, unknown},
		"rebased":                       {`add b 1; push bob; ahead 1; git rebase -q main; push ann -f; back`, `push ann -f`, "came from bob"},
		"picked":                        {`add b 1; push bob origin u:v; ahead 1; git rebase -q main; push ann; push ann origin :v; back`, `push ann -f`, "came from bob"},
		"amended under a lease":         {`add b 1; push bob; amend b 2; push ann -f -o guard.lease=refs/heads/u:$(git rev-parse origin/u); back`, `push ann -f`, "came from bob and ann"},
		"with another's amendment":      {`add b 1; push bob; amend b 2; push ann -f -o guard.lease=refs/heads/u:$(git rev-parse origin/u); back`, `push bob -f`, "came from bob and ann"},
		"a declined push":               {`add b 1; decline push ann; push bob; back`, `push ann -f`, "ann and bob"},
		"a denied push":                 {`add b 1; deny push ann; push bob; back`, `push ann -f`, "came from bob,"},
		"sent again after a deletion":   {`add b 1; push bob; in_shell branch -qD u; push ann; back`, `push ann -f`, "bob and ann"},
		"renamed in a shell":            {`add a 1; push ann origin u:v; in_shell branch -m v u; amend a 2`, `push ann -f`, unknown},
		"declined, then in steps":       {`push ann; add b 1; add c 1; decline push ann; push bob origin u~:u; push bob; back`, `push ann -f`, "ann and bob"},
		"declined elsewhere":            {`add b 1; decline push ann origin u:v; push bob origin u:w; push ann; push ann origin :w; back`, `push ann -f`, "ann and bob"},
		"fetched in a shell":            {`add a 1; push ann; add b 1; in_shell fetch -q "$PWD" u:u; add c 1; push ann; back; back`, `push ann -f`, unknown},
		"a branch made in a shell":      {`forge dev; add b 1; in_shell fetch -q "$PWD" u:v; amend b 2`, `forge dev -f origin u:v`, unknown},
		"a web edit":                    {`add a 1; forge dev; add w 1; web dev; back`, `forge dev -f`, "came from the forge"},
		"the forge itself":              {`add w 1; web dev; amend w 2`, `web dev -f`, "1 commit"},
		"a merge with an edit":          {`add a 1; forge ann; ahead 1; git merge -q --no-edit main; amend a 2; web ann; back`, `forge ann -f`, "came from the forge"},
		"only a merge with an edit":     {`add a 1; forge ann; ahead 1; git merge -q --no-edit main; amend a 2; web ann; back; add b 1`, `forge ann -f`, "came from the forge"},
		"only a merge of a branch gone": {`add a 1; forge ann; git switch -qc v main; add b 1; forge bob; on u; git merge -q --no-edit v; web ann; forge ann origin :v; back`, `forge ann -f`, "came from bob"},
		"only an empty commit":          {`add a 1; forge ann; git commit -q --allow-empty -m note; forge bob; back; add b 1`, `forge ann -f`, "came from bob"},
		"only a commit and its revert":  {`add a 1; forge ann; add b 1; git revert --no-edit HEAD; forge bob; back; back; add c 1`, `forge ann -f`, "came from bob"},
		"another key":                   {`add a 1; with GITEA_KEY_ID=1 forge ann; amend a 2`, `with GITEA_KEY_ID=2 forge ann -f`, "ann with SSH key 1"},
		"a name taken over":             {`add a 1; with GITEA_PUSHER_ID=1 forge ann; amend a 2`, `with GITEA_PUSHER_ID=2 forge ann -f`, "came from ann"},
		"older, by another":             {`on t; amend t.txt 2`, `forge ann -f`, "Dev <dev@example.com>"},
		"older, with a deploy key":      {`on t; amend t.txt 2`, `with GITEA_DEPLOY_KEY_ID=1 forge dev -f`, "Dev <dev@example.com>"},
		"older, and rebased":            {`on t; git rebase -q main; forge ann -f; back`, `forge ann -f`, "Dev <dev@example.com>"},
		"older, with no address":        {`on t; amend t.txt 2`, `push dev@example.com -f`, unknown},
		"older, and restored":           {`add b 1; git push -q; in_shell branch -qD u; forge ann; back`, `forge ann -f`, "Dev <dev@example.com>"},
		"restored after an update":      {`add b 1; git push -q; in_shell branch -qD u; on t; amend t.txt 2; forge dev -f; on u; forge ann; back`, `forge ann -f`, unknown},
		"restored after a loss":         {`add b 1; push bob; in_shell branch -qD u; rm -r ../server.git/guard; add c 1; push ann; back; back`, `push ann -f`, unknown},
		"restored with alternates": {`echo "$PWD/../lent" >../server.git/objects/info/alternates; mkdir ../lent
			add b 1; git push -q; in_shell branch -qD u; in_shell gc -q --prune=now; push ann; back`, `push ann -f`, unknown},
		"guard's directory lost": {`add b 1; forge bob; rm -r ../server.git/guard; back`, `forge dev -f`, unknown},
		"the record emptied":     {`add a 1; forge dev; : >` + record + `; back`, `forge dev -f`, unknown},
		"the seal lost":          {`add a 1; forge dev; rm ` + record + `.seal; back`, `forge dev -f`, unknown},
		"the record altered":     {`add a 1; forge dev; tr 1 2 <` + record + ` >../x; cat ../x >` + record + `; back`, `forge dev -f`, unknown},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.scene(t)
			s.Refuses(s.server, accounts+c.push).Has(c.says)
		})
	}
}

func TestAPushThatIsStillInQuarantineCounts(t *testing.T) {
	s := newScene(t, "")
	// Ann sends Bob's commit to another branch while his own push waits.
	s.Sh(accounts + `topic u; add b 1
		after_guard "[ \$REMOTE_USER = ann ] || env -i PATH='$PATH' HOME='$HOME' REMOTE_USER=ann git -C '$PWD' push -q origin u:v" push bob origin u
		in_shell branch -qD u`)
	s.Refuses(s.server, accounts+"push ann -f origin main:v").Has("came from bob")
}

func TestTheRecordOfPushersStaysShort(t *testing.T) {
	testrepos.AnyGit(t)
	s := newScene(t, "")
	s.Sh(accounts + `topic u; add a 1; push ann origin u; topic v; add b 1; push bob origin v; on main`)
	// Each of these leaves 200 notes, which is more than the record holds before the next push shortens it.
	var refspecs strings.Builder
	for i := range 200 {
		fmt.Fprintf(&refspecs, " main:b%d", i)
	}
	var sizes []int64
	for i := range 4 {
		s.Sh(accounts + fmt.Sprintf("add m %d; push bob origin main", i) + refspecs.String())
		info, err := os.Stat(s.server.Path("guard/pushers"))
		if err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, info.Size())
	}
	if sizes[3] > sizes[1] {
		t.Errorf("the record grows: %v", sizes)
	}
	s.Refuses(s.server, accounts+"push ann -f origin u:v").Has("came from bob")
	s.Allows(s.server, accounts+"push bob -f origin main:v").Has("(own)")
}

func TestTheRecordLeavesOutADefaultBranchThatHEADDoesNotName(t *testing.T) {
	testrepos.AnyGit(t)
	s := newScene(t, "")
	s.Sh(accounts + `in_shell symbolic-ref HEAD refs/heads/master; add early 1; add late 1; push ann origin main
		topic u; add a 1; push ann origin u; amend a 2; push ann -f origin u`)
	if record := s.server.Read("guard/pushers"); strings.Contains(record, string(s.Tip("main~"))) {
		t.Errorf("the record holds the history of main:\n%s", record)
	}
}

func TestAnUnwritableRecordStopsNoOrdinaryPush(t *testing.T) {
	s := newScene(t, "")
	s.Silently(accounts + `mkdir -p ../server.git/guard/pushers; topic u; add a 1; push ann origin u`)
	s.Refuses(s.server, accounts+`amend a 2; push ann -f origin u`).Has("cannot tell who pushed")
}

func TestRefusalsCarryTheAdminsHelp(t *testing.T) {
	s := newScene(t, "")
	s.server.Write("guard.toml", `help = "Ask in #build; $(not a command)"`)
	s.Refuses(s.server, "git push origin main:refs/guard/x").Has("guard: Ask in #build; $(not a command)")
	s.Refuses(s.server, "git push origin :t").Has("guard: Ask in #build").FollowHint()
	s.Allows(s.server, "git push origin :t").Lacks("Ask")
}
