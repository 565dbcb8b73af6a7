package agent_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

// busy returns a clone with every kind of uncommitted work. Each holds its own word, WORK_kind.
func busy(t *testing.T, more string) testrepos.Agent {
	t.Helper()
	w := testrepos.New(t)
	dev := w.Clone(w.Publish(w.Init("src"), "origin.git"), "dev")
	dev.Sh(`for f in a b c d; do seq 9 >$f; done; printf '.env\nbuild/\n' >.gitignore; save files; git push -q
		echo WORK_stash >>c; git stash -q; echo WORK_unstaged >>a; echo WORK_staged >>b; git add b
		echo WORK_untracked >notes.txt; echo WORK_ignored >.env; mkdir build; echo o >build/x.o
		` + more)
	return dev.Agent()
}

const (
	linked   = `git worktree add -q ../linked; echo WORK_linked >>../linked/a`
	detached = `git worktree add -q --detach ../linked; (cd ../linked; add e WORK_detached)`
	branch   = `git worktree add -q ../t; (cd ../t; add e WORK_branch); git worktree remove ../t`
	nested   = `git init -q lib; echo WORK_nested >lib/n`
	other    = `git clone -q ../origin.git ../other; echo WORK_other >../other/o`
	vacated  = `git -c protocol.file.allow=always submodule -q add ../src 's*b'; git commit -qm sub; git submodule -q deinit -f 's*b'; `
	older    = `git stash -q; add a newer; echo WORK_unstaged >>a`
	clean    = `git stash -qu; `
	// stashed leaves an edit of the second line of d on top of the stashes.
	stashed   = clean + `sed -i 2s/2/WORK_line/ d; git stash -q; `
	submodule = `git -c protocol.file.allow=always submodule -q add ../src sub; git commit -qm sub; `
	conflict  = clean + `topic; add a theirs; add e theirs; on main; add a ours; git merge -q t >/dev/null || true`
)

func TestWhatVanishesIsToldAndComesBack(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ work, setUp, command string }{
		{"unstaged", "", "git checkout -- ."},
		{"unstaged", "", "git show HEAD:a >a"},
		{"unstaged", "git config alias.wipe 'reset --hard'", "git wipe"},
		{"unstaged", "", "rm a"},
		{"unstaged", "git update-index --assume-unchanged a", "git update-index --no-assume-unchanged a; git checkout a"},
		{"unstaged", older, "git checkout HEAD~ -- a"},
		{"unstaged", older, "cd build; git checkout HEAD~ .."},
		{"unstaged", older, "git restore --source HEAD~ a"},
		{"staged", "", "git reset --hard"},
		{"later", "echo WORK_later >>b", "git restore b"},
		{"index", "echo WORK_index >new; git add new; rm new", "git reset --hard"},
		{"index", "echo WORK_index >d; git add d; seq 9 >d", "git reset"},
		{"later", "git stash push -q a; echo WORK_later >>b", "git commit -m part && git reset --hard"},
		{"redo", clean + "topic; add a mine; on main; add g g; on t; echo WORK_redo >>a", "git checkout . && git rebase main"},
		{"redo", clean + "topic; add a mine; on main; echo WORK_redo >>a", "git checkout . && git cherry-pick t"},
		{"redo", clean + "add a mine; echo WORK_redo >>a", "git reset --hard && git commit --amend -m words"},
		{"redo", clean + "topic; add e e; on main; echo WORK_redo >>a", "git commit -am wip && git reset --hard t"},
		{"redo", clean + "echo WORK_redo >>a", "git rm -f a && git commit -m gone"},
		{"redo", clean + linked + "; echo WORK_redo >>a", "git -C ../linked commit -am theirs; git reset --hard"},
		{"untracked", "", "git clean -fd"},
		{"untracked", "", ": >notes.txt"},
		{"untracked", "", "mv notes.txt d; git checkout d"},
		{"untracked", "", "mv notes.txt aside; rm aside"},
		{"untracked", "echo other >m", "mv -n notes.txt m; rm notes.txt; echo more >>m"},
		{"untracked", "mkdir x y; echo other >x/notes.txt", "mv notes.txt y; mv x/notes.txt y"},
		{"unstaged", "", "git mv a z && git commit -m rename && git reset --hard"},
		{"unstaged", "", "git mv a z && git restore z"},
		{"untracked", "", "rm notes.txt; mkdir notes.txt"},
		{"deep", "mkdir dir; echo WORK_deep >dir/n", "rm -r dir; echo x >dir"},
		{"many", "for i in $(seq 20); do echo WORK_many >new$i; done", "git clean -fd"},
		{"odd", `echo WORK_odd >"$(printf 'new\nline')"`, "git clean -fd"},
		{"quoted", `echo WORK_quoted >'$(touch x) "it'\''s"'`, "git clean -fd"},
		{"ignored", "", "git clean -fdx"},
		{"ignored", "", "rm .env"},
		{"ignored", "", "cd build && git clean -fdx :/"},
		{"ignored", "cp /usr/bin/find tool", "./tool -name '*env' -delete"},
		{"local", linked + "; echo WORK_local >../linked/.env", "git worktree remove --force linked"},
		{"stash", clean + "git stash drop -q", "git stash clear"},
		{"stash", "", "git stash drop && sed -i 1s/1/other/ c && git commit -m other c"},
		{"commit", clean + "add e WORK_commit", "git reset --hard HEAD~ && echo other >e && git add e && git commit -m other"},
		{"stash", "git reflog expire --expire=now refs/stash", "git update-ref -d refs/stash"},
		{"line", stashed + "echo other >>d; save other", "git stash drop"},
		{"line", stashed + "git stash apply -q; git checkout -q d", "git stash drop"},
		{"line", clean + "sed -i '2a WORK_line' d; git stash -q; sed -i '7a WORK_line' d; save elsewhere", "git stash drop"},
		{"second", "echo WORK_second >d; git stash push -q d; echo third >d; git stash push -q d", "git stash drop stash@{1}"},
		{"linked", linked, "git worktree remove --force ../linked"},
		{"linked", linked, "git -C ../linked reset --hard"},
		{"moved", linked + "; mv ../linked ../moved; echo WORK_moved >>../moved/a", "git -C ../moved reset --hard"},
		{"copy", linked + "; cp -a ../linked ../copy; echo WORK_copy >../copy/n", "rm ../copy/n"},
		{"cased", "git config core.ignoreCase true; echo WORK_cased >A", "rm A"},
		{"detached", detached, "git worktree remove ../linked"},
		{"detached", detached, "cd ../linked; git checkout --detach main"},
		{"branch", branch, "git branch -D t; git reflog expire --expire=now HEAD; git gc -q --prune=now"},
		{"commit", clean + "add e WORK_commit", "git reset --hard HEAD~"},
		{"commit", clean + "add e WORK_commit; (cd ../src; git pull -q ../origin.git; add e theirs; git push -q ../origin.git main)", "git fetch; git reset --hard origin/main"},
		{"branch", branch + "; git tag -m notes v1 t; git branch -D t", "git tag -d v1"},
		{"nested", nested, "find . -name n -delete"},
		{"deep", "git init -q build/lib; echo WORK_deep >build/lib/n", "git -C build/lib clean -f"},
		{"sub", "git -c protocol.file.allow=always submodule -q add ../src sub; echo WORK_sub >>sub/app.txt", "git submodule foreach git reset --hard"},
		{"sub", submodule + "echo WORK_sub >>sub/app.txt", "git rm -f sub"},
		{"sub", submodule + "echo WORK_sub >>sub/app.txt", "rm -rf sub"},
		{"vacated", vacated + "echo WORK_vacated >s\\*b/n", "rm -rf s?b"},
		{"vacated", vacated + "echo WORK_vacated >s\\*b/.env", "rm -r s?b"},
		{"vacated", vacated + "echo WORK_vacated >s\\*b/.env", "rm s?b/.env"},
		{"vacated", vacated + "git init -q s\\*b/lib; echo WORK_vacated >s\\*b/lib/v; cp /usr/bin/find tool", "./tool -name v -delete"},
		{"vacated", vacated + "cd s?b; echo 'gitdir: gone' >.git; echo WORK_vacated >n", "rm s?b/n"},
		{"other", other, "cd ../other && git clean -fd"},
		{"resolved", conflict + "; echo WORK_resolved >>a", "git merge --abort"},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			agent := busy(t, c.setUp)
			notice := agent.Runs(c.command)
			if notice.Commands() == "" {
				t.Fatalf("the notice is %q", notice)
			}
			if again := agent.Runs("true"); again != "" {
				t.Errorf("it is told twice: %s", again)
			}
			agent.Sh("git gc -q --prune=now\n" + notice.Commands())
			agent.Sh(`grep -rq --exclude-dir=.git --exclude-dir=home WORK_` + c.work + ` .. || git rev-list --objects --no-object-names --branches --tags | git cat-file --batch | grep -qa WORK_` + c.work)
		})
	}
}

func TestWorkThatOnlyMovesOnIsNotTold(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ setUp, commands string }{
		{"", "git checkout -- d | rm -rf build | echo more >>notes.txt | mv notes.txt notes.md | if (( | git add -A | git reset | git mv d e"},
		{"", "git stash -u | git stash pop | git stash | git stash apply --index | git stash drop"},
		{"", "git commit -qam one | git commit -q --amend -m two | echo 10 >>a; git commit -qa --amend -m three | git reset --soft HEAD~ | git commit -m four | git reset HEAD~"},
		{"", "echo more >>a; git commit -qam edited; git push | echo draft >>d | git switch -c side; echo on >>d; git commit -qam side; git switch main"},
		{"git config core.autocrlf true; printf 'x\\r\\n' >crlf", "git add -A; git stash | git stash pop | git add -A; git commit -m crlf | git reset HEAD~"},
		{"echo part >>b", "echo more >>b; git commit -qam all; git pull --rebase | echo 1 >>a | echo 2 >>a; git commit -qa --amend -m all | echo 3 >>a | echo 4 >>a; git stash"},
		{"", "echo notes.txt >>.gitignore | touch empty | rm empty | chmod +x d | git checkout d | rm d | git checkout d"},
		{"git checkout -q origin/main~ -- app.txt; echo old >d; git commit -qm old d; git checkout -q HEAD~ -- d", "git checkout HEAD -- d"},
		{clean + "sed -i 1s/1/first/ c; git commit -qam first", "git stash pop stash@{1}"},
		{clean + "sed -i 1s/1/first/ c; git commit -qam first", "git stash apply stash@{1} && git stash drop stash@{1}"},
		{clean + "topic; add e e; add f f; on main; add g g; on t", "git rebase main | on main; git merge --squash t; git commit -m t | git branch -D t"},
		{clean + "topic; add e e; add f f; squash; add e later; guard install", "git branch -D t"},
		{clean + "topic; add a theirs; on main; add a ours; on t", "git rebase main | echo both >a; git add a | GIT_EDITOR=true git rebase --continue"},
		{clean + "topic; add e e; add a theirs; on main; add a ours; on t; echo draft >>d", "git rebase --autostash main | git rebase --abort"},
		{stashed + "sed -i 8s/8/later/ d; save later", "git stash apply | git stash drop"},
		{stashed + "sed -i 2s/2/rival/ d; save rival", "git stash pop | sed -i '/^[<=>]/d' d; git add d | git stash drop"},
		{stashed, "git stash apply | echo more >>d | git commit -qam both | git stash drop"},
		{clean + "topic; echo one >>d; save one; echo two >>d", "git reset HEAD~"},
		{clean + "topic; sed -i 2s/2/theirs/ d; save theirs; on main; sed -i 8s/8/ours/ d; save ours", "git merge --no-commit t | git merge --abort"},
		{"mkdir dir; echo n >dir/n; git add dir", "sed -i s/W/w/ notes.txt && mv notes.txt m | git mv dir pkg && echo more >>pkg/n | mkdir new; mv m new; echo more >>new/m; git add new; git commit -qm new"},
		{submodule, "git rm sub"},
		{linked, "mv ../linked ../moved | cp -a ../moved ../copy | git -C ../copy status | rm -rf ../copy"},
		{conflict, "git merge --abort"},
		{conflict, "git checkout t -- a"},
		{older, "git restore -S -s HEAD~ a; echo 1 >>a | git checkout -b new main; echo 2 >>a | git checkout HEAD~ -- d; echo 3 >>a | git stash; git checkout HEAD~ a"},
		{clean + "add a second; add a third", "git checkout HEAD~ -- a | git checkout HEAD~2 -- a"},
		{branch, "git branch -m t u | git push origin u | git branch -D u | git tag light | git tag -d light"},
		{linked + "; git worktree add -q ../tidy", "git worktree move ../linked ../moved | git worktree remove --force ../tidy"},
		{"mkdir -p ../all/broken/.git; touch ../all/broken/.git/HEAD", "cp a ../all | cd ../all; rm -rf a"},
		{"mkdir -p dir/sub; echo WORK_deep >dir/sub/f", "mv notes.txt build | mv .env ../saved | mv dir ../aside | cp a ../a.mine; git checkout a"},
		{"truncate -s 33M large", "mv large larger | mv larger build"},
		{"git clone -q ../origin.git ../tmp; git init -q ../new; (cd ../new; add n n)", "git -C ../tmp pull | rm -rf ../tmp; git clone ../new ../tmp | rm -rf ../tmp | git clone ../origin.git ../tmp"},
		{vacated + "mkdir s\\*b/build; echo o >s\\*b/build/x.o", "rm -r s?b/build | git submodule update --init | git submodule deinit --all"},
		{other, "mv ../other ../renamed | mv notes.txt ../renamed/"},
		{"", "git switch --detach | git commit -qam detached | git switch -c named | git switch main"},
	} {
		t.Run(c.commands, func(t *testing.T) {
			t.Parallel()
			agent := busy(t, c.setUp)
			for command := range strings.SplitSeq(c.commands, " | ") {
				if notice := agent.Runs(command); notice != "" {
					t.Errorf("around %s:\n%s", command, notice)
				}
			}
		})
	}
}

func TestTheHookChangesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	agent := busy(t, linked+`; touch -t 200101010000 d; touch .git/index.lock
		for hook in post-index-change reference-transaction; do printf '#!/bin/sh\ntouch "$HOME/ran"\n' >.git/hooks/$hook; chmod +x .git/hooks/$hook; done`)
	const state = `git stash list; git for-each-ref; cksum .git/index .git/worktrees/*/index; git log --all --oneline; ls -a . "$HOME/ran" 2>&1 || true`
	before := agent.Sh(state)
	agent.Runs("rm -rf absent")
	if after := agent.Sh(state); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	if open := agent.Sh(`find "$HOME/.local/state/guard" -type d ! -perm 700`); open != "" {
		t.Errorf("not private: %s", open)
	}
	agent.Exits(1, "git", "cat-file", "-e", agent.Git("hash-object", "notes.txt"))
}

func TestCallsWithNoChangeDoNotGrowTheStore(t *testing.T) {
	t.Parallel()
	agent := busy(t, "")
	const files = `find "$HOME/.local/state" .git -type f | sort`
	agent.Runs("make")
	before := agent.Sh(files)
	for range 10 {
		agent.Runs("make")
	}
	if after := agent.Sh(files); after != before {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
}

func TestIgnoredFilesAreKeptOnlyWithinReach(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	agent := busy(t, "echo WORK_built >build/x.o")
	const kept = `grep -rhoE 'WORK_(ignored|built)' "$HOME/.local/state" || true`
	if agent.Runs("cat .env; echo x >>a; rm build/x.o"); agent.Sh(kept) != "" {
		t.Error("a secret that was only read is in the store")
	}
	agent.Hook("PreToolUse", "Write", testrepos.ToolInput{File: agent.Path(".env")})
	agent.Write(".env", "overwritten")
	agent.Hook("PostToolUse", "Write", testrepos.ToolInput{File: agent.Path(".env")})
	if agent.Guard("recover", ".env", "--confirm-destructive"); agent.Read(".env") != "WORK_ignored\n" {
		t.Errorf(".env holds %q", agent.Read(".env"))
	}
}

func TestOtherTools(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	codex := busy(t, linked+"; echo WORK_local >../linked/.env")
	codex.Harness = "codex"
	patch := testrepos.ToolInput{Command: "*** Begin Patch\n*** Delete File: .env\n*** End Patch\n"}
	codex.Hook("PreToolUse", "apply_patch", patch)
	codex.Sh("rm .env")
	codex.Sh(codex.Hook("PostToolUse", "apply_patch", patch).Commands() + "grep -q WORK_ignored .env")

	codex.Sh("mkdir dir; echo WORK_below >dir/.env")
	patch.Command = "cd dir && apply_patch <<'END'\n" + patch.Command + "END\n"
	codex.Hook("PreToolUse", "Bash", patch)
	codex.Sh("rm dir/.env")
	codex.Sh(codex.Hook("PostToolUse", "Bash", patch).Commands() + "grep -q WORK_below dir/.env")

	claude := (&testrepos.Repo{T: t, Dir: codex.Path("../linked"), Env: codex.Env}).Agent()
	claude.Hook("PreToolUse", "ExitWorktree", testrepos.ToolInput{})
	codex.Sh("git worktree remove --force ../linked")
	claude.Repo = codex.Repo
	codex.Sh(claude.Hook("PostToolUseFailure", "ExitWorktree", testrepos.ToolInput{}).Commands() + "grep -q WORK_local ../linked-recovered/.env")
}

func TestWorkTreesAreKeptFromAnyDirectoryOfTheClone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, setUp, dir, command string }{
		{
			"a bare repository", "git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../tree; echo WORK_there >../tree/n",
			"../bare.git", "git worktree remove --force tree",
		},
		{
			"a separate git directory", "git init -q --separate-git-dir ../apart; git worktree add -q ../tree; echo WORK_there >n",
			"../tree", "rm ../dev/n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dev := busy(t, c.setUp)
			agent := (&testrepos.Repo{T: t, Dir: dev.Path(c.dir), Env: dev.Env}).Agent()
			agent.Sh(agent.Runs(c.command).Commands() + "grep -qs WORK_there ../*/n")
		})
	}
}

func TestGeminiIsToldAfterATool(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	agent := busy(t, "")
	agent.Harness = "gemini"
	agent.Runs("true")
	agent.Sh("rm notes.txt")
	ls := testrepos.ToolInput{Command: "ls", Dir: "build"}
	if before, after := agent.Hook("BeforeTool", "run_shell_command", ls), agent.Hook("AfterTool", "run_shell_command", ls); before != "" || after == "" {
		t.Errorf("before: %q, after: %q", before, after)
	}
}

func TestARemovedCloneIsRecoveredFromOutside(t *testing.T) {
	t.Parallel()
	agent := busy(t, "")
	// The hook cannot tell what this removes, and so does not refuse.
	notice := agent.Runs(`cd ..; echo dev | tr -d x | xargs rm -rf`)
	if !strings.Contains(string(notice), "/dev/.git is gone") {
		t.Errorf("the notice is %q", notice)
	}
	outside := &testrepos.Repo{T: t, Dir: agent.Path(".."), Env: agent.Env}
	outside.Sh(notice.Commands() + "cat dev-recovered/a dev-recovered/notes.txt | grep -c WORK | grep -qx 2; guard snapshots | grep -q .env")
}

func TestANamedCloneRunsNoProgramOfItsOwn(t *testing.T) {
	t.Parallel()
	agent := busy(t, other+`; cd ../other; echo '* filter=mine' >.gitattributes; touch -t 200101010000 a
		git config filter.mine.clean 'touch "$HOME/ran"; cat'; git config filter.mine.required true; git config core.fsmonitor 'touch "$HOME/ran"'`)
	notice := agent.Runs("rm ../other/o")
	if agent.Sh(`ls "$HOME"`) != "" || !strings.Contains(string(notice), "/other: o") {
		t.Errorf("HOME holds %q, and the notice is %q", agent.Sh(`ls "$HOME"`), notice)
	}
}

func TestStoppedHooksAreToldOnce(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"guard uninstall --confirm-destructive",
		"rm -f .git/hooks/reference-transaction .git/guard-hooks/reference-transaction",
		"git config core.hooksPath /dev/null; git config hook.guard-pre-push.enabled false",
		"for f in .git/hooks/pre-push .git/guard-hooks/pre-push; do [ ! -f $f ] || echo 'guard_hook() { :; }' >$f; done",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			agent := busy(t, "guard install")
			if notice := agent.Runs("git config user.name Other; guard install"); notice != "" {
				t.Errorf("too early: %s", notice)
			}
			notice := agent.Runs(command)
			if again := agent.Runs("git config user.name Dev"); !strings.Contains(string(notice), "stopped answering") || again != "" {
				t.Fatalf("the notices are %q and %q", notice, again)
			}
			agent.Exits(1, "sh", "-c", notice.Commands())
		})
	}
}

func TestTipsAreKeptAgainOnceDiscarded(t *testing.T) {
	t.Parallel()
	agent := busy(t, branch)
	agent.Runs("git reflog expire --expire=now GUARD_KEPT_HEAD; git gc -q --prune=now")
	tip := agent.Tip("t")
	agent.Runs("git branch -D t")
	agent.Restores(tip)
}

func TestATipThatIsGoneForGoodIsNotPromised(t *testing.T) {
	t.Parallel()
	notice := busy(t, branch).Runs("git branch -D t; git reflog expire --expire=now --all; git gc -q --prune=now")
	if !strings.Contains(string(notice), "git has since discarded it") || strings.Contains(string(notice), "--as refs/heads/t") {
		t.Errorf("the notice is %q", notice)
	}
}

func TestTipsAreKeptAnewEachWeek(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	agent := busy(t, branch)
	agent.Runs("git branch side")
	for _, c := range []struct {
		name, field string
		days        int
		renewed     bool
	}{
		{"after six days", "tips_kept", 6, false},
		{"after eight days", "tips_kept", 8, true},
		{"when the clock was put back", "tips_kept", -8, true},
		{"when the store does not say", "other", 0, true},
	} {
		stored := fmt.Sprintf(`%q:%q`, c.field, time.Now().AddDate(0, 0, -c.days).Format(time.RFC3339))
		agent.Sh(`sed -i 's/"tips_kept":"[^"]*"/` + stored + `/' "$HOME"/.local/state/guard/snapshots/*/latest`)
		const kept = "git reflog GUARD_KEPT_HEAD"
		before := agent.Sh(kept)
		agent.Runs("true")
		after := agent.Sh(kept)
		if agent.Runs("true"); (after != before) != c.renewed || agent.Sh(kept) != after {
			t.Errorf("%s, the kept tips went from\n%s\nto\n%s", c.name, before, agent.Sh(kept))
		}
	}
}

func TestABorrowedHistoryIsNotCopied(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]string{
		"on main":            "",
		"no default branch":  "git branch -m trunk; git switch -q --detach",
		"no branch whatever": "git switch -q --detach; git branch -qD main",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			w.Init("lender").Sh("git tag short; head -c 1000000 /dev/urandom >large; save large; for i in $(seq 21); do add count $i; done")
			dev := w.At("dev")
			dev.Sh("git clone -q --shared ../lender .; git remote remove origin\n" + setUp + "\nadd mine work")
			tip := dev.Tip("HEAD")
			dev.Agent().Runs("git reset -q --hard HEAD~")
			dev.Sh(`test "$(du -sk .git/objects | cut -f1)" -lt 500`)
			dev.Restores(tip)
		})
	}
}

func TestANoticeMeansTheSameFilesAfterALaterLoss(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	for name, setUp := range map[string]string{
		"many files":       "for i in $(seq 9); do echo WORK_new >new$i; done",
		"an odd name":      `echo WORK_new >"$(printf 'new\nline')"`,
		"an odd work tree": `git worktree add -q -b odd "$(printf '../o\tdd')"; cd ../o?dd; echo WORK_new >new1`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			agent := busy(t, setUp)
			notice := agent.Runs("rm -f new* ../o?dd/new*")
			agent.Runs("rm notes.txt; echo onward >>a")
			agent.Sh("cd /\n" + notice.Commands())
			agent.Sh("grep -qs WORK_new new* ../o?dd/new*; test ! -e notes.txt; grep -q onward a")
		})
	}
}

func TestFilesOfARemovedSubmoduleOutlastItsNextCheckout(t *testing.T) {
	t.Parallel()
	agent := busy(t, submodule+"echo WORK_sub >>sub/app.txt")
	agent.Sh(agent.Runs("git submodule deinit -f sub").Commands() + "git submodule -q update --init; grep -q WORK_sub sub-recovered/app.txt")
}

func TestTipsAreKeptWhateverTheLendersRefs(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]string{
		"none":      "git -C ../lender update-ref -d refs/heads/main",
		"a blob":    "git -C ../lender tag blob main:app.txt",
		"a command": `git config core.alternateRefsCommand 'touch "$HOME/ran" #'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			w.Init("lender")
			dev := w.At("dev")
			dev.Sh("git clone -q --shared ../lender .; git remote remove origin; git branch -m trunk; git switch -q --detach; add mine work; " + setUp)
			// gc takes the commit, and leaves the pack that has a copy of it.
			notice := dev.Agent().Runs("git reset -q --hard HEAD~; git reflog expire --expire=now HEAD; git gc -q --prune=now")
			dev.Sh(notice.Commands() + `git log --branches --oneline -- mine | grep -q .; test ! -e "$HOME/ran"`)
		})
	}
}

func TestANoticeLeavesTheShellWhereItIs(t *testing.T) {
	t.Parallel()
	agent := busy(t, "git -c protocol.file.allow=always submodule -q add ../src sub; (cd sub; git switch -q --detach; add e WORK_sub)")
	agent.Sh(agent.Runs("git submodule update").Commands() + "git -C sub log --branches --oneline -- e | grep -q .")
}
