package refuse_test

import (
	"regexp"
	"strings"
	"testing"

	"guard.example/guard/internal/agent/refuse"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

var wayRound = regexp.MustCompile(`--no-verify|hooksPath|uninstall|--force`)

// check returns the refusal of a command, or "".
func check(t *testing.T, in *testrepos.Repo, command string) string {
	t.Helper()
	verdict, err := refuse.Check(t.Context(), git.Git{Env: in.Env}, shell.Read(command, in.Dir, in.Env))
	lines := verdict.Refusal
	said := strings.Join(lines, "\n")
	if err != nil || said != "" && !strings.HasPrefix(said, "refused ") || wayRound.MatchString(said) {
		t.Errorf("%s: %v\n%s", command, err, said)
	}
	return said
}

func expect(t *testing.T, in *testrepos.Repo, refused bool, commands ...string) {
	t.Helper()
	for _, command := range commands {
		if said := check(t, in, command); (said != "") != refused {
			t.Errorf("%s: refused is %t, want %t\n%s", command, said != "", refused, said)
		}
	}
}

// published returns a guarded clone, and its remote. Only the remote's branch t holds its commit.
func published(t *testing.T) (w *testrepos.World, dev, remote *testrepos.Repo) {
	w = testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged && add more.txt more")
	remote = w.Publish(src, "remote.git")
	return w, w.Clone(remote, "dev").Guarded(), remote
}

// The judge here is git: each command would destroy t, and is refused exactly if it then does.
func TestAPushIsRefusedIfTheHookWouldMissIt(t *testing.T) {
	t.Parallel()
	w, dev, remote := published(t)
	dev.Sh(`git config alias.ship 'push --no-verify' && git config alias.again '-c a.b=c ship' && git config alias.sh '!f() { git push "$@"; }; f'
		echo 'git push --no-verify "$1" :t' >ship.sh && cp -R .git ../saved`)
	tip, missed := remote.Tip("t"), 0
	for _, command := range []string{
		"git push origin :t", "git push -f origin main:t", "git push --no-verify --verify origin :t",
		"git push --no-verify origin :t", "git push origin --no-veri --del t", "git push -qfu --no-verify origin main:t",
		"git push --no-verify origin +main:t", "git push --no-verify --force-w origin main:t", "git push --no-verify --mirr origin",
		"git push --no-verify --prune origin 'refs/heads/*:refs/heads/*'", "git push -o -n --no-verify -d origin t || git push --no-verify -d origin t",
		"git push --no-verify -n origin :t", "git push --no-verify --dry origin :t", "git push --no-verify -f --no-force origin main:t",
		"git push --no-verify -n --no-dry-run origin :t",
		"git -c remote.origin.push=+refs/heads/main:refs/heads/t push --no-verify",
		"git -c remote.origin.push=+refs/heads/main:refs/heads/t push --no-verify origin main",
		"git config remote.origin.mirror true && git push --no-verify",
		"git ship origin :t", "git again -d origin t", "git sh --no-verify origin :t", "git sh origin :t", "sh ship.sh origin",
		"git -c core.hooksPath=/dev/null -c hook.guard-pre-push.enabled=no sh origin :t",
		"git config alias.new 'push -d --no-verify' && git new origin t", "git -c help.autocorrect=-1 pusj --no-verify origin :t",
		"git send-pack ../remote.git :refs/heads/t", "cd / && git -C $OLDPWD push --no-verify origin :t",
		"git --shallow-file none push --no-verify origin :t",
		"git -c core.hooksPath=/dev/null push origin :t", "git -c CORE.hookspath= push origin :t", "git -c core.hooksPath=.git/hooks push origin :t",
		"P=none git --config-env core.hooksPath=P push origin :t",
		"GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=none git push origin :t",
		`export GIT_CONFIG_PARAMETERS="'hook.guard-pre-push.enabled=0'"; git push origin :t`,
		"git -c hook.pre-push.enabled=false push origin :t", "git -c hook.guard-pre-push.event= push origin :t",
		"git -c hook.guard-pre-push.event=pre-push -c hook.guard-pre-push.command=true push origin :t",
		"git config core.hooksPath none; git push origin :t", "git config core.hooksPath none; git config --unset core.hooksPath; git push origin :t",
		"git -C ../src config core.hooksPath none; git push origin :t", "git push origin :t; git config core.hooksPath none",
		"git config --remove-section hook.guard-pre-push; git push origin :t",
		"rm -f .git/hooks/pre-push; git push origin :t", "chmod -x .git/hooks/*; git push origin :t", "chmod +x .git/hooks/*; git push origin :t",
		"for f in .git/*hooks/pre-push; do echo 'exit 0' >$f; done; git push origin :t",
		"guard uninstall --confirm-destructive && git push origin :t", "cp -R .git/hooks ../copy; git push origin :t",
	} {
		said := check(t, dev, command)
		dev.Attempt("set +e; " + command)
		lost := remote.Tip("t") != tip
		if lost != (said != "") {
			t.Errorf("%s: t is lost: %t; guard said %q", command, lost, said)
		}
		if lost {
			missed++
		}
		w.At("dev").Sh("rm -rf .git && cp -R ../saved .git && git -C ../remote.git update-ref refs/heads/t " + string(tip))
	}
	if missed < 20 {
		t.Errorf("only %d commands got past the hook", missed)
	}
}

func TestABarePushGoesToTheOnlyRemote(t *testing.T) {
	t.Parallel()
	_, dev, _ := published(t)
	dev.Sh("git remote rename origin up; git branch --unset-upstream")
	pushes := []string{"git -c remote.up.mirror push --no-verify", "git -c remote.up.push=+refs/heads/main:refs/heads/t push --no-verify"}
	expect(t, dev, true, pushes...)
	dev.Sh("git remote add second ../src")
	expect(t, dev, false, pushes...)
}

func TestOtherPushesRun(t *testing.T) {
	t.Parallel()
	w, dev, remote := published(t)
	expect(t, dev, false,
		"git push --no-verify", "git push --no-verify -f -h", "git push --no-verify origin main:fine :", "git push --no-verify --force-if-includes",
		"git commit -m 'git push -f --no-verify'", "cat <<EOF\ngit push -f --no-verify\nEOF", "git push -f --no-verify; if ((",
		"ssh host git push -f --no-verify", `cd "$ELSEWHERE" && git push -f --no-verify`, "cd .. && git push -f --no-verify",
		"git -c remote.origin.push=+refs/heads/wip:refs/heads/wip push --no-verify origin main", "git -c alias.loop=loop loop", "git -c 'alias.loop=!git loop' loop")
	expect(t, w.Clone(remote, "unguarded"), false, "git push -f --no-verify")
	dev.Guard("uninstall", "--confirm-destructive")
	expect(t, dev, false, "git push -f --no-verify")
}

func TestAHookThatWasSwitchedOffEarlier(t *testing.T) {
	t.Parallel()
	w, _, remote := published(t)
	for name, script := range map[string]string{
		"setting": "git config core.hooksPath none && git config hook.guard-pre-push.enabled false",
		"removed": "rm -f .git/hooks/pre-push; git config --remove-section hook.guard-pre-push || true",
		"edited":  `for f in .git/*hooks/pre-push; do { echo '#!/bin/sh'; echo 'exit 0'; cat $f; } >x; cat x >$f; done`,
	} {
		dev := w.Clone(remote, name).Guarded()
		dev.Sh(script)
		if said := check(t, dev, "git push -f"); !strings.Contains(said, "switched off") || !strings.Contains(said, "guard verify") {
			t.Errorf("%s: %q", name, said)
		}
		expect(t, dev, false, "git push", "guard install && git push -f")
	}
}

func TestAHookAmongOthersSeesThePush(t *testing.T) {
	t.Parallel()
	w, _, remote := published(t)
	dev := w.Clone(remote, "chained")
	dev.Write(".git/hooks/pre-push", "#!/bin/sh\ntouch ran\n")
	dev.Guarded().Sh("git worktree add -q ../linked && mkdir ../linked/sub")
	expect(t, dev, false, "git push -f", "cd ../linked/sub && git push -f origin HEAD")
	expect(t, dev, true, "cd ../linked/sub && git push -f --no-verify origin HEAD")
	dev.Sh("test ! -e ran")
}

// A wrong guess here would refuse every forced push of a clone that is well guarded.
func TestEveryInstallIsRecognised(t *testing.T) {
	t.Parallel()
	const install = "guard install --confirm-destructive"
	for name, c := range map[string]struct{ needs, script string }{
		"husky":      {"husky", "husky; " + install},
		"lefthook":   {"lefthook", `printf 'pre-push:\n  commands:\n    a:\n      run: "true"\n' >lefthook.yml; lefthook install; ` + install},
		"pre-commit": {"pre-commit", "add .pre-commit-config.yaml 'repos: []'; " + install + "; pre-commit install --hook-type pre-push"},
		"prek":       {"prek", "add .pre-commit-config.yaml 'repos: []'; prek install --hook-type pre-push; " + install},
		"lfs":        {"git-lfs", "git lfs install; " + install},
		"odd path":   {"git", `git config core.hooksPath "it's \$here"; ` + install},
		"added":      {"git", install + "; for f in .git/*hooks/pre-push; do echo 'exit 0' >>$f; done; " + install},
		"global":     {"git", "guard install --global || " + install},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testrepos.Need(t, c.needs)
			w := testrepos.New(t)
			dev := w.Clone(w.Publish(w.Init("src"), "remote.git"), "dev")
			dev.Sh(c.script + "; guard verify; mkdir sub")
			expect(t, dev, false, "git push -f", "cd sub && HUSKY=0 LEFTHOOK=0 git push origin :t")
			expect(t, dev, true, "git push -f --no-verify")
			if name == "global" {
				expect(t, dev, w.GitAtLeast(git.ConfigHooks), "GIT_CONFIG_GLOBAL=/dev/null git push -f", "HOME=/ XDG_CONFIG_HOME=/ git push -f")
			}
		})
	}
}

func TestRemovalOfAGitDirectory(t *testing.T) {
	t.Parallel()
	w, dev, remote := published(t)
	w.Clone(remote, "tidy")
	w.Clone(remote, "dev/vendor/nested").Sh("add mine.txt mine")
	dev.Sh(`unmerged mine && mkdir build ../empty && echo o >build/x.o && ln -s dev ../link && git worktree add -q ../linked
		printf 'fresh:\n\t@rm -rf .git\n' >Makefile
		git init -q --bare fixture.git && git -C fixture.git fetch -q .. main:main && git add fixture.git && git commit -qm fixture`)
	expect(t, dev, true,
		"rm -rf .git", "rm .git/ -fR", "rm --rec .git", "cd .. && rm -rf dev", `rm -r "$PWD"`, "rm -rf ../*", "rm -rf .[!.]*", "rm -rf .{a,git}",
		"rm -rf ../link/", "rm -rf ../link/.git", "rm -rf .git/*", "rm -rf .git/objects", "rm -rf .git/objects/*", "sudo rm -rf vendor",
		`rm -rf "$(git rev-parse --git-dir)"`, "ls -A | xargs rm -rf", "bash -c 'rm -rf $1' _ .git", "cd missing; rm -rf .git",
		"find . -delete", "find .git -type f -delete", "find . -name .git -prune -exec rm -rf {} +", "find . -mindepth 1 -maxdepth 1 | xargs rm -rf",
		"git clean -ffd", "git clean -f -d --force vendor", "mv .git ../aside && rm -rf ../aside", "mv .git ../empty && rm -rf ../empty",
		"rsync -a --delete ../empty/ .", "npx rimraf .git", "shred -u $(find .git/objects -type f)", "make fresh",
		"cd ../linked; rm -rf $(git rev-parse --git-common-dir)",
		`python3 -c "import shutil; shutil.rmtree('.git')"`, `node -e 'require("fs").rmSync(".git", {recursive: true})'`)
	expect(t, dev, false,
		"rm -rf build", "rm -rf ../tidy", "rm -rf ../tidy/.git", "rm -rf ../linked", "rm -rf ../link", "rm -rf .", "rm .git", "rm -f .git/index.lock",
		"rm -rf .git/hooks .git/objects/info", "rm -rf fixture.git", "echo rm -rf .git", `rm -rf "$UNSET/.git"`, "cd missing && rm -rf .git",
		"git clone x y; cd y; rm -rf .git", "cd $(mktemp -d) && rm -rf .git", "find . -name '*.o' -delete", "find .git -name '*.lock' -delete",
		"find . -type f -not -path '*.git/*' -delete", "find . -type d -empty -delete", "find . -name .git", "git clean -fd", "git clean -ffdn",
		"git clean -ffd build", "git clean -ffd -e vendor", "mv .git ../aside", "mv vendor/nested .. && rm -rf vendor",
		"make -n fresh", `python3 -c "print('''; shutil.rmtree('.git');''')"`,
		"rsync -a --delete --exclude .git ../empty/ .", "git worktree remove --force ../linked")
	w.Clone(remote, "linked/nested").Sh("echo draft >notes.txt")
	expect(t, dev, true, "git worktree remove --force ../linked")

	want := "refused to remove DEV/vendor/nested/.git: it has work that exists nowhere else\n  refs/heads/main: 1 commit\n" +
		"first commit and push the work, in a command of its own, or move the directory out of the way. " +
		"Discarding it is for the user to do. To see it all:\n" +
		"  cd DEV/vendor/nested && guard status"
	if got := strings.ReplaceAll(check(t, dev, "rm -r vendor"), dev.Dir, "DEV"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestGlobIgnoreSparesOnlyWhatItSurelyDoes(t *testing.T) {
	t.Parallel()
	dev := testrepos.New(t).Init("dev")
	expect(t, dev, true, "GLOBIGNORE=.:..; rm -rf *", "GLOBIGNORE='[!.]*'; rm -rf *", "GLOBIGNORE=.git; rm -rf ./*",
		"GLOBIGNORE=.git; rm -rf */", "sh -c 'GLOBIGNORE=.git; rm -rf .g*'")
	expect(t, dev, false, "rm -rf *", "GLOBIGNORE=.:..:.git; rm -rf *")
}

func TestACloneThatTracksFewBranchesIsToldHowToShowItsPushes(t *testing.T) {
	t.Parallel()
	w, dev, remote := published(t)
	dev.Sh(`cd ..; git clone -q --depth 1 "file://$PWD/remote.git" shallow; git clone -q --bare remote.git bare
		git clone -q --mirror remote.git mirror; cd shallow; unmerged fix; git push -q origin fix`)
	for _, name := range []string{"shallow", "bare"} {
		lines := strings.Split(check(t, dev, "rm -rf ../"+name), "\n")
		if len(lines) < 3 || !strings.Contains(lines[len(lines)-3], " fetch ") {
			t.Fatalf("%s: %q", name, lines)
		}
		dev.Sh(lines[len(lines)-3])
		expect(t, dev, false, "rm -rf ../"+name)
	}
	// The new tracking refs follow the remote like any others.
	remote.Git("branch", "-D", "fix")
	dev.Sh("git -C ../shallow fetch -q --prune")
	expect(t, dev, true, "rm -rf ../shallow")

	w.Clone(remote, "whole").Sh("unmerged fix; git remote add -t main other ../remote.git")
	for _, name := range []string{"whole", "mirror"} {
		if said := check(t, dev, "rm -rf ../"+name); said == "" || strings.Contains(said, " fetch ") {
			t.Errorf("%s: %q", name, said)
		}
	}
}

func TestRepositoriesThatGoTogetherDoNotVouchForEachOther(t *testing.T) {
	t.Parallel()
	w, dev, remote := published(t)
	w.Clone(remote, "all/a").Sh(`add mine.txt mine; git clone -q . ../b; git clone -q ../b ../c
		git remote add c ../c; git fetch -q c; git remote add b "file://$PWD/../b"; git fetch -q b`)
	w.Clone(remote, "safe/z").Sh(`git clone -q . ../y; git clone -q ../y ../x; git remote add x ../x; git fetch -q x`)
	w.Clone(remote, "stale/b")
	w.Clone(remote, "stale/a").Sh(`unmerged mine; git remote add b ../b; git push -q b mine; git -C ../b branch -qD mine`)
	w.Clone(remote, "amended/a").Sh(`git clone -q . ../b; add one.txt draft; git -C ../b fetch -q; amend one.txt better; git push -q`)
	w.Clone(remote, "squashed/a").Sh(`topic f; add f.txt f; git clone -q . ../b; on main; git merge -q --squash f; git commit -qm f; git push -q`)
	expect(t, dev, false, "rm -rf ../amended", "rm -rf ../squashed")
	expect(t, dev, true, "rm -rf ../stale", "rm -rf ../all", "rm -rf ../all/*", "rm -rf ../all/c; rm -rf ../all/a/.git ../all/b ../safe")
	expect(t, dev, false, "rm -rf ../all/a", "rm -rf ../all/a ../all/b", "rm -rf ../all/b ../all/c", "rm -rf ../safe")
	if said := check(t, dev, "rm -rf ../all"); !strings.Contains(said, "whose only other copy the command removes too\n  refs/heads/main: ") {
		t.Error(said)
	}
}

func TestNoGitStartsWithoutACandidate(t *testing.T) {
	t.Parallel()
	dev := testrepos.New(t).Init("dev")
	dev.Sh("mkdir build")
	noGit := git.Git{Path: dev.Path("no-git")}
	script := shell.Read("git status && git commit -am x && git reset --hard; rm -rf build; go test ./...", dev.Dir, dev.Env)
	if verdict, err := refuse.Check(t.Context(), noGit, script); verdict.Refusal != nil || err != nil {
		t.Error(verdict, err)
	}
	if verdict, err := refuse.Check(t.Context(), noGit, shell.Read("git push", dev.Dir, dev.Env)); verdict.Refusal != nil || err == nil {
		t.Error("a git that cannot start is no failure:", verdict)
	}
}
