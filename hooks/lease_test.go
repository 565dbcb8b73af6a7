package hooks_test

import (
	"strings"
	"testing"

	"guard.example/guard/proof"
)

func TestLeases(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   proof.Proof
	}{
		"an amend":                      {`on t; amend t.txt b; git push -f`, proof.Leased},
		"a rewind, by revision":         {`on t; git push -f origin t~1:t`, proof.Leased},
		"a push by id":                  {`on t; amend t.txt b; git push -f origin "$(git rev-parse t):t"`, proof.Leased},
		"a renamed branch":              {`on t; git branch -m mine; amend t.txt b; git push -f origin HEAD:t`, proof.Leased},
		"only the reflog's old value":   {`on t; git reflog expire --expire=now refs/heads/t; amend t.txt b; git push -f`, proof.Leased},
		"a reword":                      {`on t; git commit -q --amend -m reworded; git push -f`, proof.Carried},
		"another branch's reflog":       {`on t; on main; topic other; add x x; git push -f origin other:t`, ""},
		"a tracking ref's reflog":       {`git update-ref refs/remotes/origin/t main; git push -f origin origin/t:t`, ""},
		"a visit before a checkout":     {`git checkout -q origin/t; git checkout -q main~0; add x x; git push -f origin HEAD:t`, ""},
		"a detached amend, by id":       {`git checkout -q origin/t; amend t.txt b; git push -f origin "$(git rev-parse HEAD):t"`, proof.Leased},
		"a detached rebase":             {`git checkout -q origin/t; git rebase -q main; amend t.txt b; git push -f origin HEAD:t`, proof.Leased},
		"a checkout by another name":    {`git checkout -q origin/t; GIT_REFLOG_ACTION=x git checkout -q main~0; add x x; git push -f origin HEAD:t`, ""},
		"a bystander at the pushed id":  {`git branch --no-track peek origin/t; git branch -f peek main; git push -f origin "$(git rev-parse main):t"`, ""},
		"protection, seen from outside": {`on t; amend t.txt b; echo 'protected = ["refs/heads/t"]' >.guard.toml; cd ..; git --git-dir=dev/.git push -f origin t`, ""},
		"the same, in a linked tree":    {`git worktree add -q ../linked t; cd ../linked; amend t.txt b; echo 'protected = ["refs/heads/t"]' >.guard.toml; cd ..; git --git-dir=dev/.git/worktrees/linked push -f origin t`, ""},
		"the same, from its git dir":    {`git worktree add -q ../linked t; cd ../linked; amend t.txt b; echo 'protected = ["refs/heads/t"]' >.guard.toml; cd ../dev/.git/worktrees/linked; git push -f "$HOME/../remote.git" t`, ""},
		"a lease that settings forbid":  {`on t; amend t.txt b; echo 'proofs = ["ancestor", "retained"]' >.guard.toml; git push -f`, ""},
		"a deletion of one's own":       {`on t; on main; git push origin :t`, ""},
		"a branch protected by my file": {`on t; amend t.txt b; mkdir -p ~/.config/guard; echo 'protected = ["refs/heads/*"]' >~/.config/guard/config.toml; git push -f`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "add m m")
			if c.want == "" {
				s.Refuses(s.remote, c.script)
				s.Logged("refs/heads/t", "refused")
				return
			}
			old := s.remote.Tip("t")
			if lines := s.Allows(s.remote, c.script).Has("(" + string(c.want) + ")").Lines(); len(lines) != 1 {
				t.Errorf("want one line, got %q", lines)
			}
			s.Logged("refs/heads/t", c.want)
			s.Sh(`git reflog expire --expire=now HEAD $(git for-each-ref --format='%(refname)' refs/heads) refs/remotes/origin/t`)
			s.Restores(old)
		})
	}
}

// others defines how other people change the remote's t. The clone is on t, which has one commit of the user's own.
const others = `on t
as() { who=$1; shift; (export GIT_AUTHOR_NAME=$who GIT_AUTHOR_EMAIL=$who@example.com GIT_COMMITTER_NAME=$who GIT_COMMITTER_EMAIL=$who@example.com; eval "$@"); }
there() { (cd ../src; git fetch -q ../remote.git +t:t; on t; as "$@"; git push -qf ../remote.git t main; on main); }
ana() { there Ana "$@"; }
laptop() { (cd ../src; git fetch -q ../remote.git +t:t; on t; eval "$@"; git push -qf ../remote.git t; on main); }
forge() { there Forge "$@"; }
update() { laptop 'on main; add "$(git rev-parse main)" x; git push -q ../remote.git main; on t; git rebase -q main'; } # A forge may commit as the one who clicks.
pull() { git pull -q --rebase; }
undo() { git reset -q --hard ORIG_HEAD; }
fixup() { echo "$2" >"$1"; git add .; git commit -q --amend --no-edit; }
export GIT_AUTHOR_DATE='2024-01-01 00:00Z' # As a script would, everyone makes all their commits in one second.
`

func TestALeaseCoversWhatWasSeenAndIsYours(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		// whose is the person whom the refusal must name, or "" if the push has a lease.
		whose string
	}{
		"her commit, reworked":                     {`ana add hers x; pull; amend hers y`, ""},
		"her commit, reworked twice":               {`ana add hers x; pull; amend hers y; amend hers z`, ""},
		"hers kept, and mine under it dropped":     {`ana add hers x; pull; git rebase -q --onto t~2 t~1`, ""},
		"hers squashed into mine":                  {`ana add hers x; pull; git reset -q --soft t~2; git commit -qm both; amend t.txt b`, ""},
		"hers picked, unseen":                      {`ana add hers x; git fetch -q; amend t.txt b; pick origin/t`, ""},
		"a merging pull, flattened":                {`ana add hers x; add mine x; git pull -q --no-rebase --no-edit; git push -q; git rebase -q main; add last x; git rebase -q --onto t~3 t~2`, ""},
		"an update by merge":                       {`forge git merge -q --no-edit main; git fetch -q; amend t.txt b`, ""},
		"an update by merge, unfetched":            {`forge git merge -q --no-edit main; amend t.txt b`, ""},
		"an update by rebase":                      {`forge git rebase -q main; git fetch -q; amend t.txt b`, ""},
		"an update by rebase, pulled":              {`add oops x; git push -q; forge git rebase -q main; pull; git reset -q --hard t~`, ""},
		"hers reworked, and updated by rebase":     {`ana add hers x; pull; forge git rebase -q main; amend hers y`, ""},
		"hers renamed and reworded":                {`ana add hers x; pull; git mv hers ours; git commit -q --amend -m other`, ""},
		"hers, from a clock that is ahead":         {`ana 'export GIT_COMMITTER_DATE=2099-01-01T00:00Z; add hers x'; pull; amend hers y`, ""},
		"my rework of hers, done again":            {`ana add hers x; pull; amend hers y; git push -qf; git reset -q --hard 't@{1}'; amend hers z`, ""},
		"her two, rebased by her and one reworked": {`ana 'add a a; add b b'; pull; ana git rebase -q main; pull; git rebase -qf main; amend b c`, ""},
		"a stack on her amended branch":            {`ana 'add hers x; git push -q ../remote.git t:low'; pull; add top x; git push -q; (cd ../src; on t; as Ana amend hers y; git push -qf ../remote.git t:low); git fetch -q; git rebase -q --onto origin/low t~`, ""},
		"her amend, pulled again and reworked":     {`ana fixup hers x; pull; undo; fixup mine x; git reset -q --hard origin/t; fixup hers y`, ""},
		"my rework, compared with hers":            {`ana fixup hers x; pull; fixup hers y; git reset -q --hard origin/t; undo`, ""},
		"my rework undone, between two updates":    {`old=$(git rev-parse t); forge git rebase -q main; pull; fixup mine x; git push -qf; forge git rebase -qf main; git reset -q --hard $old`, ""},
		"my unpushed amend, done again on hers":    {`fixup mine x; ana fixup hers x; git fetch -q; git reset -q --hard origin/t; fixup mine x; fixup hers y`, ""},
		"my amend, taken back by me and updated":   {`fixup mine x; git push -qf; git reset -q --hard 't@{1}'; git push -qf; forge git rebase -q main; fixup mine y`, ""},
		"two updates, and the first pulled":        {`edit 5 a; git push -q; forge git rebase -q main; pull; edit 30 b; git push -q; forge git rebase -qf main; git rebase -q --onto t~3 t~2`, ""},
		"her amend that takes mine back, pulled":   {`fixup t.txt key; git push -qf; ana fixup t.txt draft; pull; fixup t.txt more`, ""},
		"mine from another clone, and updated":     {`laptop fixup t.txt more; pull; forge git rebase -q main; git fetch -q; fixup mine x`, ""},
		"two from another clone, and updated":      {`laptop fixup t.txt a; git fetch -q; laptop fixup t.txt b; pull; forge git rebase -q main; fixup mine x`, ""},
		"a copy that I pushed, and updated":        {`git checkout -qb try; git rebase -q main; git push -qf origin try:t; on t; forge 'on main; add n n; on t; git rebase -q main'; fixup mine x`, ""},
		"the same, of a new commit":                {`add b b; git checkout -qb try; git rebase -q main; git push -qf origin try:t; on t; forge 'on main; add n n; on t; git rebase -q main'; fixup b c`, ""},
		"two updates under my name":                {`update; git fetch -q; update; git fetch -q; fixup mine x`, ""},
		"two of one second, updated and squashed":  {`edit 5 a; edit 30 b; git push -q; forge git rebase -q main; pull; sed -i 30s/b/c/ app.txt; fixup x x; git push -qf; forge 'on main; add n n; on t; git rebase -q main'; git reset -q --soft t~2; sed -i 5s/a/d/ app.txt; git commit -qam both --date=now`, ""},
		"two updates of two, only fetched":         {`edit 5 a; edit 30 b; git push -q; forge git rebase -q main; git fetch -q; forge 'on main; add n n; on t; git rebase -q main'; fixup mine x`, ""},
		"mine taken back by me, updated, redone":   {`fixup mine x; git push -qf; git reset -q --hard 't@{1}'; git push -qf; forge git rebase -q main; undo`, ""},
		"mine from another branch, and updated":    {`forge git rebase -q main; git checkout -qb try; fixup mine x; git checkout -qB t`, ""},
		"her new name, changed again":              {`ana 'git mv t.txt u.txt; fixup u.txt draft'; pull; git mv u.txt v.txt; fixup v.txt draft`, ""},
		"an address in other letters":              {`git config user.email DEV@example.com; amend t.txt b`, ""},
		"an address from the environment":          {`export GIT_COMMITTER_EMAIL=bot@example.com GIT_AUTHOR_EMAIL=bot@example.com; add a a; git push -q; amend a b`, ""},

		"a rebasing pull, undone":                  {`ana add hers x; add mine x; pull; undo`, "Ana"},
		"a merging pull, undone":                   {`ana add hers x; add mine x; git pull -q --no-rebase --no-edit; undo`, "Ana"},
		"her amend of mine, undone":                {`ana amend t.txt hers; pull; undo`, "Ana"},
		"her blank line, undone and rebased":       {`ana 'echo >>t.txt; git commit -qa --amend --no-edit'; pull; undo; git rebase -q main`, "Ana"},
		"her amend of mine, undone and amended":    {`ana amend t.txt hers; pull; undo; amend t.txt mine`, "Ana"},
		"her amend of mine, undone and rebased":    {`ana amend t.txt hers; pull; undo; git rebase -q main`, "Ana"},
		"her amend of mine, and mine picked again": {`old=$(git rev-parse t); ana amend t.txt hers; pull; git reset -q --hard main; pick $old; amend t.txt mine`, "Ana"},
		"her amend of hers, rebased and undone":    {`ana add hers x; pull; old=$(git rev-parse t); ana amend hers y; pull; git rebase -q main; git push -qf; git reset -q --hard $old; amend hers z`, "Ana"},
		"her new mode, undone and amended":         {`ana 'chmod +x t.txt; fixup t.txt draft'; pull; undo; fixup mine x`, "Ana"},
		"her empty file, undone and amended":       {`ana 'touch hers; fixup t.txt draft'; pull; undo; fixup mine x`, "Ana"},
		"her amend of mine, undone twice":          {`ana fixup hers x; pull; undo; fixup mine x; pull; undo`, "Ana"},
		"her amend, undone twice and amended":      {`ana fixup hers x; pull; undo; fixup mine x; pull; undo; fixup mine y`, "Ana"},
		"her amend of mine, rebased and undone":    {`old=$(git rev-parse t); ana fixup hers x; pull; git rebase -q main; git reset -q --hard $old`, "Ana"},
		"the same, under an update by rebase":      {`old=$(git rev-parse t); ana fixup hers x; pull; git rebase -q main; git reset -q --hard $old; forge git rebase -q main`, "Forge"},
		"her amend, undone on a branch made anew":  {`old=$(git rev-parse t); ana 'export GIT_COMMITTER_DATE=2099-01-01T00:00Z; fixup hers x'; pull; git reflog expire --expire=now refs/heads/t; git reset -q --hard origin/t; git reset -q --hard $old; fixup mine x`, "Ana"},
		"her amend that takes something out":       {`echo key >secret; git add .; amend t.txt b; git push -qf; ana 'git rm -q secret; git commit -q --amend --no-edit'; amend t.txt c`, "Ana"},
		"her amend that takes mine back":           {`fixup t.txt key; git push -qf; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"her amend that takes her own back":        {`ana fixup t.txt key; pull; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"the same, of a commit of hers":            {`ana add hers x; pull; ana fixup hers key; pull; ana amend hers x; fixup mine x`, "Ana"},
		"mine taken back, pulled and undone":       {`fixup t.txt key; git push -qf; ana fixup t.txt draft; pull; undo; forge git rebase -q main; fixup mine x`, "Forge"},
		"mine taken back, and made again":          {`fixup t.txt key; git push -qf; ana fixup t.txt draft; git reset -q --soft 't@{1}'; fixup mine x`, "Ana"},
		"mine of a new date, taken back":           {`echo key >t.txt; git commit -qa --amend --no-edit --date=2025-01-01T00:00Z; git push -qf; ana 'git reset -q --hard t@{1}; git rebase -q main'; fixup mine x`, "Ana"},
		"mine that I dropped, brought back by her": {`add x x; git push -q; git push -q origin t:x; git reset -q --hard t~; git push -qf; ana 'git fetch -q ../remote.git x; pick FETCH_HEAD'; fixup mine y`, "Ana"},
		"hers taken back, with no tracking ref":    {`git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main; git update-ref -d refs/remotes/origin/t; ana fixup t.txt key; git fetch -q origin t; git reset -q --hard FETCH_HEAD; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"mine taken back, tracked elsewhere":       {`git config remote.origin.fetch '+refs/heads/*:refs/remotes/o/*'; git fetch -q; fixup t.txt key; git push -qf; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"mine taken back, and then updated":        {`fixup t.txt key; git push -qf; ana fixup t.txt draft; forge git rebase -q main; fixup mine x`, "Forge"},
		"the same, twice and under my name":        {`fixup t.txt key; git push -qf; ana fixup t.txt draft; git fetch -q; update; git fetch -q; update; fixup mine x`, "Dev"},
		"the same, with an unpushed rebase first":  {`git rebase -q main; fixup t.txt key; git push -qf; ana fixup t.txt draft; update; git fetch -q; update; fixup mine x`, "Dev"},
		"the same, with an unpushed rebase last":   {`fixup t.txt key; git push -qf; ana fixup t.txt draft; update; git fetch -q; update; mine=$(git rev-parse t); git reset -q --hard 't@{1}'; GIT_COMMITTER_DATE=2099-01-01T00:00Z git rebase -q main; git reset -q --hard $mine; fixup mine x`, "Dev"},
		"one of two of one second, taken back":     {`git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main; git update-ref -d refs/remotes/origin/t; edit 5 a; edit 30 b; git push -q origin t; ana 'sed -i 30s/b/key/ app.txt; fixup t.txt draft'; git fetch -q origin t; git reset -q --hard FETCH_HEAD; ana 'sed -i 30s/key/b/ app.txt; fixup t.txt draft'; fixup mine x`, "Ana"},
		"mine taken back, under another commit":    {`fixup t.txt key; add top x; git push -qf; ana 'top=$(git rev-parse t); git reset -q --hard t~; fixup t.txt draft; pick $top'; fixup top y`, "Ana"},
		"mine from another clone, taken back":      {`laptop fixup t.txt key; git fetch -q; git reset -q --hard origin/t; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"the same, pulled":                         {`laptop fixup t.txt key; pull; ana fixup t.txt draft; git fetch -q; fixup mine x`, "Ana"},
		"the same, pulled twice":                   {`laptop fixup t.txt key; pull; undo; git reset -q --hard origin/t; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"the same, picked":                         {`laptop fixup t.txt key; git fetch -q; git reset -q --hard main; pick origin/t; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"the same, rebased while detached":         {`laptop fixup t.txt key; git fetch -q; git rebase -q main origin/t; git checkout -qB t; ana fixup t.txt draft`, "Ana"},
		"the same, reworked while detached":        {`laptop fixup t.txt key; git fetch -q; git checkout -q origin/t; fixup mine x; git checkout -qB t; ana fixup t.txt draft; git fetch -q`, "Ana"},
		"my other clone's, picked and updated":     {`laptop fixup t.txt a; git fetch -q; laptop fixup t.txt b; git fetch -q; git reset -q --hard main; pick origin/t; forge git rebase -q main; fixup t.txt z`, "Forge"},
		"mine, pushed by URL and taken back":       {`fixup t.txt key; git push -qf ../remote.git t; git fetch -q; ana fixup t.txt draft; fixup mine x`, "Ana"},
		"hers rebased by me, and then dropped":     {`ana add hers x; pull; git rebase -q main; git push -qf; git reset -q --hard t~`, "Ana"},
		"one of her two, and the other kept":       {`ana 'edit 5 a; edit 30 b'; pull; git rebase -q main; git reset -q --hard t~`, "Ana"},
		"one of her two, and the other reworked":   {`ana 'edit 5 a; edit 30 b'; pull; git reset -q --hard t~; sed -i 5s/a/c/ app.txt; git commit -qa --amend --no-edit`, "Ana"},
		"hers, while main has another of hers":     {`ana 'edit 5 a; on main; edit 30 b'; pull; git reset -q --hard t~; git rebase -q origin/main`, "Ana"},
		"a change inside the merge of an update":   {`forge 'git merge -q --no-commit main 2>/dev/null; add extra x'; git fetch -q; amend t.txt b`, "Forge"},
		"her revert of a commit that lasts":        {`ana 'add bug x; git push -q ../remote.git t:low; git revert --no-edit t >/dev/null'; pull; add a a; add mine x; git push -q; git rebase -q --onto t~4 t~2; fixup mine y`, "Ana"},
		"hers under an update by rebase":           {`ana add hers x; forge git rebase -q main; git fetch -q; amend t.txt b`, "Ana"},
		"her address, claimed for the push alone":  {`ana add hers x; pull; undo; export GIT_COMMITTER_EMAIL=Ana@example.com`, "Ana"},
		"mine, dropped by her in my clone":         {`export GIT_COMMITTER_EMAIL=Ana@example.com; git reset -q --hard t~`, "Dev"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, "add m m")
			script := others + c.script + "\ngit push -qf origin t 2>../said || { cat ../said; exit 1; }; cat ../said"
			result := s.Attempt(script)
			want := "(lease)"
			if c.whose != "" {
				want = "guard: refused"
			}
			if said := result.Stdout; (result.Status == 0) != (c.whose == "") || !strings.Contains(said, want) || !strings.Contains(said, c.whose) {
				t.Errorf("exit status %d, want %s %s:\n%s", result.Status, want, c.whose, result.Output())
			}
		})
	}
}

// Each of her amends adds and removes the same lines as my commit did.
func TestALeaseTellsHerAmendFromACopy(t *testing.T) {
	const mine = `seq 5 >t.txt; seq 6 9 >u.txt; git add .; sed -i '5a mine' app.txt; git commit -qa --amend --no-edit; git push -qf;`
	for name, c := range map[string]struct {
		hers   string
		isWork bool
	}{
		"a new name":             {`git mv t.txt v.txt`, true},
		"another order":          {`seq 5 | tac >t.txt`, true},
		"other line ends":        {`sed -i "s/$/\r/" t.txt`, true},
		"a line in another file": {`seq 6 >t.txt; seq 7 9 >u.txt`, true},
		"a line further down":    {`sed -i "/^mine/d; 20a mine" app.txt`, true},
		"nothing":                {`:`, false},
		"another base":           {`git rebase -q main`, false},
	} {
		for then, isBack := range map[string]bool{"undo; git rebase -qf main": true, "undo; amend w.txt x": true, "git rebase -qf main; amend w.txt x": false} {
			t.Run(name+"/"+then, func(t *testing.T) {
				s := newScene(t, "edit 35 main")
				s.Sh(others + mine + `ana '` + c.hers + `; git commit -qa --amend -m hers'; pull; git reset -q --hard origin/t` + "\n" +
					strings.Replace(then, "undo", `git reset -q --hard "$(git rev-parse 'origin/t@{1}')"`, 1))
				if c.isWork && isBack {
					s.Refuses(s.remote, "git push -f origin t").Has("Ana")
				} else {
					s.Allows(s.remote, "git push -f origin t")
				}
			})
		}
	}
}

// A list to which everyone appends conflicts in each rebase, so no version is a copy of another.
func TestALeaseCoversARebaseAfterHersWhenBothHadConflicts(t *testing.T) {
	s := newScene(t, "")
	s.Sh(others + `append() { echo $1 >>app.txt; save $1; }
		resolve() { git rebase -q $1 >/dev/null 2>&1 || { git checkout -q $1 app.txt; echo mine >>app.txt; git add .; GIT_EDITOR=: git rebase --continue; }; }
		append mine; git push -q
		ana 'on main; append one; on t; resolve main'; pull
		ana 'on main; append two'; git fetch -q; resolve origin/main`)
	s.Allows(s.remote, "git push -f origin t")
}

func TestAnAbortedRebaseShowsNothing(t *testing.T) {
	for _, backend := range []string{"merge", "apply"} {
		t.Run(backend, func(t *testing.T) {
			s := newScene(t, "")
			s.Sh(`git config rebase.backend ` + backend + `; git checkout -q origin/t; add theirs mine`)
			s.colleaguePushes()
			s.Sh(`git pull -q --rebase origin t >/dev/null 2>&1 || git rebase --abort`)
			s.Refuses(s.remote, "git push -f origin HEAD:t")
			s.Sh(`git pull -q --rebase origin t >/dev/null 2>&1 || git rebase --skip; amend theirs reworked`)
			s.Allows(s.remote, "git push -f origin HEAD:t")
		})
	}
}

func TestANamedLeaseStandsInForSeen(t *testing.T) {
	s := newScene(t, "")
	named := func() string {
		return "git push -f -o guard.lease=refs/heads/t:" + string(s.remote.Tip("t")) + " origin t"
	}
	s.Sh(`git checkout -qB t main; add t.txt regenerated`)
	s.Refuses(s.remote, "git push -f -o guard.lease=refs/heads/t:"+string(s.Tip("main"))+" origin t")
	s.Refuses(s.remote, "git push -f -o guard.lease=refs/heads/u:"+string(s.remote.Tip("t"))+" origin t")
	s.Allows(s.remote, named())
	s.Sh(others + `ana add hers x; amend t.txt again`)
	s.Refuses(s.remote, named()).Has("work by Ana <Ana@example.com>")
}

func TestADeployReplacesWhatThisClonePushed(t *testing.T) {
	s := newScene(t, "")
	const byID = `git push -f origin "$(git commit-tree -m "$page" main^{tree}):refs/heads/gh-pages"`
	const orphan = `git checkout -q --orphan site; add index.html "$page"; git push -f origin site:gh-pages; on main; git branch -f site main; git branch -D site`
	for _, deploy := range []string{"page=1; " + byID, "page=2; " + byID, "page=3; " + orphan, "page=4; " + orphan} {
		s.Allows(s.remote, deploy)
	}
	s.world.Clone(s.remote, "laptop").Sh(`on gh-pages; add CNAME example.com; git push -q`)
	s.Refuses(s.remote, "git fetch -q; page=5; "+byID).Has("add CNAME")
}

func TestADeployFindsItsLastPushByTheRefspecs(t *testing.T) {
	s := newScene(t, "")
	s.Sh(`git config remote.origin.fetch '+refs/heads/*:refs/remotes/o/*'`)
	for _, page := range []string{"1", "2"} {
		s.Allows(s.remote, `echo `+page+` >index.html; git add .; git push -f origin "$(git commit-tree -m site "$(git write-tree)"):refs/heads/gh-pages"`)
	}
	s.Logged("refs/heads/gh-pages", proof.Leased)
}

func TestOwnRewritesNeedNoListOfTheRemotesRefs(t *testing.T) {
	s := newScene(t, "git branch develop t; add m m")
	for script, lists := range map[string]bool{
		"on t; amend t.txt b; git push -f":                                        false,
		"on t; git rebase -qf main; git commit -q --amend -m $$; git push -f":     false,
		"on develop; amend t.txt b; git push -f":                                  true,
		"on t; amend t.txt c; git -c remote.origin.pushurl=../remote.git push -f": true,
	} {
		s.Sh("rm -f .git/trace")
		s.With("GIT_TRACE="+s.Path(".git/trace")).Allows(s.remote, script)
		if got := strings.Contains(s.Read(".git/trace"), "ls-remote --symref"); got != lists {
			t.Errorf("%s: lists the refs: %t", script, got)
		}
	}
	s.remote.Git("symbolic-ref", "HEAD", "refs/heads/t")
	s.Refuses(s.remote, "git remote set-head origin -d; on t; amend t.txt d; git push -f")
	s.Refuses(s.remote, "git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/gone; git push -f")
	s.Refuses(s.remote, "git remote set-head origin t; git push -f")
}

func TestALeaseNeedsNoTrackingRef(t *testing.T) {
	s := newScene(t, "")
	s.Sh(`git config remote.origin.fetch +refs/heads/main:refs/remotes/origin/main; git branch -q --no-track t origin/t; git branch -qrD origin/t; on t`)
	s.Allows(s.remote, "amend t.txt b; git push -f origin t")
	const bot = `export GIT_AUTHOR_EMAIL=bot@example.com GIT_COMMITTER_EMAIL=bot@example.com; site() { git commit-tree -m $1 main^{tree}; }; `
	s.Sh(bot + `git push -q origin "$(site 1):refs/heads/site"`)
	s.Allows(s.remote, bot+`git push -f -o guard.lease=refs/heads/site:`+string(s.remote.Tip("site"))+` origin "$(site 2):refs/heads/site"`)
}
