package install

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

// fakeForge is a forge that is only its files. There is no Forgejo to run, so its two layouts are built from what its
// source says that it writes.
type fakeForge struct {
	*testrepos.World
	work *testrepos.Repo
	// server is the environment in which the forge runs git.
	server []string
}

const (
	forgejoRoot = "data/forgejo-repositories"
	centralDir  = "data/home/hooks"
	// reader is the user whose pushes the forge declines.
	reader = "rita"
)

// dispatcher runs all the hooks that it is given, and fails if any did.
const dispatcher = `#!/bin/sh
input=$(cat) failed=0
for hook in %s; do
	[ -f "$hook" ] && [ -x "$hook" ] || continue
	echo "$input" | "$hook" "$@" || failed=1
done
exit $failed
`

func newFakeForge(t testing.TB) fakeForge {
	w := testrepos.New(t)
	f := fakeForge{World: w, work: w.At("forgejo")}
	f.server = []string{"HOME=" + f.work.Path("data/home")}
	f.work.Write("app.ini", fmt.Sprintf("WORK_PATH = `%s`\n[git]\nPATH = %s\n", f.work.Dir, testrepos.Need(t, "git")))
	f.work.Write("data/home/.gitconfig", "[core]\n\tlogAllRefUpdates = true\n[receive]\n\tadvertisePushOptions = true\n")
	w.At(filepath.Join("forgejo", forgejoRoot))
	return f
}

func (f fakeForge) guard(status int, args ...string) testrepos.Result {
	f.T.Helper()
	return f.work.Exits(status, "guard", append(args, "--forge", "app.ini")...)
}

func (f fakeForge) writeHooks(dir, dispatches string) {
	for event, script := range map[string]string{
		"pre-receive": `echo the forge looked >&2; [ "$GITEA_PUSHER_NAME" != ` + reader + ` ]`,
		"update":      `case $1 in refs/pull/*) exit 1 ;; esac`,
	} {
		f.work.Write(dir+"/"+event, fmt.Sprintf(dispatcher, dispatches))
		f.work.Write(dir+"/"+event+".d/gitea", "#!/bin/sh\n"+script+"\n")
	}
}

// centralize does what Forgejo 16 does when it starts.
func (f fakeForge) centralize() {
	f.writeHooks(centralDir, `"$0".d/* $(ls -d "hooks/${0##*/}".d/* 2>/dev/null | grep -v /gitea$)`)
	f.work.Write(centralDir+"/post-receive", "#!/bin/sh\necho \"$GITEA_REPO_USER_NAME/$GITEA_REPO_NAME $(cat)\" >\"$HOME/announced\"\n")
	f.work.Git("config", "-f", "data/home/.gitconfig", "core.hooksPath", f.work.Path(centralDir))
}

// create makes a repository as the forge would, and returns it and a clone.
func (f fakeForge) create(name string) (bare, clone *testrepos.Repo) {
	dir := filepath.Join(forgejoRoot, "ann", name+".git")
	bare = f.At(filepath.Join("forgejo", dir)).With(f.server...)
	if bare.Try("git", "config", "core.hooksPath").Status == 0 {
		bare.Git("init", "-q", "--bare", "-b", "main", "--template=")
	} else {
		bare.Git("init", "-q", "--bare", "-b", "main")
		f.writeHooks(dir+"/hooks", `"$0".d/*`)
	}
	clone = f.Init(name)
	clone.Git("remote", "add", "origin", bare.Dir)
	clone.Git("config", "remote.origin.receivepack", strings.Join(f.server, " ")+" git receive-pack")
	contains(f.T, clone.Exits(0, "git", "push", "origin", "main").Stderr, "the forge looked")
	return bare, clone
}

// addUser gives a clone a remote, named after a user, through which the forge takes it for that user.
func (f fakeForge) addUser(clone, bare *testrepos.Repo, name string, id int) {
	clone.Git("remote", "add", name, bare.Dir)
	clone.Git("config", "remote."+name+".receivepack",
		fmt.Sprintf("%s GITEA_PUSHER_NAME=%s GITEA_PUSHER_ID=%d git receive-pack", strings.Join(f.server, " "), name, id))
}

// TestForgejosUsers does in both layouts what TestGitea does on a real forge.
func TestForgejosUsers(t *testing.T) {
	for _, layout := range []string{"hooks in each repository", "central hooks"} {
		t.Run(layout, func(t *testing.T) {
			t.Parallel()
			f := newFakeForge(t)
			forgeSetUps[layout](f)
			f.guard(0, "install")
			bare, clone := f.create("app")
			for id, name := range []string{"ann", "bob", reader} {
				f.addUser(clone, bare, name, id+1)
			}
			clone.Sh(`topic; add t.txt first; git push -q ann t; amend t.txt second`)
			clone.Refuses(bare, "git push -f bob t")
			contains(t, clone.Exits(0, "git", "push", "-f", "ann", "t").Stderr, "(own)")
			contains(t, clone.Exits(1, "git", "push", "ann", "t:refs/pull/1/head").Stderr, "hook declined")

			bare.Git("branch", "-D", "t") // As the web page does.
			for _, command := range []string{"log", "restore t"} {
				contains(t, clone.Exits(1, "sh", "-c", "guard "+command+" --remote "+reader).Output(), "may not push")
			}
			clone.Guard("verify", "--remote", reader)
			var summary []string
			for _, r := range testrepos.Decode[audit.Log](clone, clone.Guard("log", "--remote", "bob", "--json", "t")).Records {
				summary = append(summary, fmt.Sprint(r.Operator, ":", r.Applied != nil && *r.Applied))
			}
			if want := []string{":true", "ann:true", "bob:false"}; !slices.Equal(summary, want) {
				t.Errorf("the log holds %q, want %q", summary, want)
			}
			clone.Guard("restore", "--remote", "bob", "t")
			if bare.Tip("t") != clone.Tip("t") {
				t.Error("the branch is not back")
			}
		})
	}
}

func TestForgejoUpgradeToCentralHooks(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	_, old := f.create("old")
	f.guard(0, "install")
	_, later := f.create("later")
	refusesDeletion(old)
	refusesDeletion(later)
	f.guard(0, "verify")

	f.centralize()
	if !f.GitAtLeast(git.ConfigHooks) {
		f.guard(1, "verify") // Each repository's reference-transaction hook has stopped running.
	}
	if f.guard(0, "install"); strings.Contains(f.guard(0, "log").Stdout, "uninstall") {
		t.Error("the log has an uninstall where the hooks have only moved")
	}
	bare, central := f.create("central")
	for _, clone := range []*testrepos.Repo{old, later, central} {
		refusesDeletion(clone)
	}
	f.guard(0, "verify")

	branch := pushDraft(central)
	bare.Git("branch", "-D", branch)
	f.At(filepath.Join("forgejo", forgejoRoot, "ann/central.git")).Guard("restore", branch)
	tip := string(central.Tip(branch))
	want := fmt.Sprintf("ann/central %s %s refs/heads/%s\n", strings.Repeat("0", len(tip)), tip, branch)
	if got := f.work.Read("data/home/announced"); got != want {
		t.Errorf("the forge heard %q, want %q", got, want)
	}

	f.guard(0, "uninstall", consent)
	if !losesWork(old) || !losesWork(later) || !losesWork(central) {
		t.Error("guard still refuses")
	}
}

func TestForgeWithoutRepositories(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.work.Sh("rmdir " + forgejoRoot)
	f.guard(1, "verify")
	f.guard(0, "install")
	_, clone := f.create("first")
	refusesDeletion(clone)
	contains(t, f.guard(0, "verify").Stdout, "ann/first.git")
}

func TestForgeInstalledAgainAfterAnUninstall(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.guard(0, "install")
	_, clone := f.create("app")
	f.guard(0, "uninstall", consent)
	f.guard(0, "install")
	refusesDeletion(clone)
}

func TestForgeKeepsTheAdminsTemplate(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.work.Write("data/home/ours/hooks/reference-transaction", "#!/bin/sh\necho ours ran >&2\n")
	f.work.Git("config", "-f", "data/home/.gitconfig", "init.templateDir", "~/ours")
	f.guard(0, "install")
	_, clone := f.create("app")
	refusesDeletion(clone)
	contains(t, clone.Exits(0, "git", "push", "origin", "main:other").Stderr, "ours ran")
}

func TestForgeTakesOverFromAServerInstall(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	bare, clone := f.create("app")
	hook := bare.Read("hooks/pre-receive")
	f.work.Guard("install", "--server", forgejoRoot)
	if !f.GitAtLeast(git.ConfigHooks) { // The first release chained the dispatcher, which it did not know for one.
		bare.Sh(`mv hooks/pre-receive.d/gitea .; guard install --server .; mv gitea hooks/pre-receive.d; test -f hooks.chained/pre-receive`)
	}
	f.guard(0, "install")
	refusesDeletion(clone)
	if bare.Read("hooks/pre-receive") != hook {
		t.Error("the forge's dispatcher is not back in its place")
	}
}

func TestAServerInstallOutlastsTheForgeRewritingItsHooks(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	bare, clone := f.create("app")
	f.create("other")
	original := unchanged(t, f.work.Dir)
	if said := f.work.Guard("install", "--server", forgejoRoot); strings.Count(said, "guard install --forge") != 1 {
		t.Errorf("want one note that names --forge:\n%s", said)
	}
	f.writeHooks(forgejoRoot+"/ann/app.git/hooks", `"$0".d/*`)
	refusesDeletion(clone)
	bare.Guard("verify", "--server", ".")
	f.work.Guard("uninstall", "--server", forgejoRoot, consent)
	original("uninstall")
}

func TestNoOtherTargetTouchesAGuardedForge(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	f.guard(0, "install")
	bare, _ := f.create("app")
	installed := unchanged(t, f.work.Dir)
	for _, command := range [][]string{{"install"}, {"verify"}, {"uninstall", consent}} {
		for _, target := range [][]string{nil, {"--server", "."}, {"--server", f.work.Dir}} {
			args := slices.Concat(command, target)
			contains(t, bare.Exits(3, "guard", args...).Stderr, "use --forge "+f.work.Path("app.ini"))
			installed(strings.Join(args, " "))
		}
	}
	f.work.Sh("cp -a " + forgejoRoot + " ../backup; guard install --server ../backup")
	installed("an install in a backup")

	// A forge does not hold up the repositories beside it.
	guarded := unchanged(t, bare.Dir)
	f.work.Git("init", "-q", "--bare", "plain.git")
	contains(t, f.work.Guard("install", "--server", "."), "skipped "+f.work.Path(forgejoRoot), "use --forge")
	f.work.Guard("verify", "--server", "plain.git")
	guarded("an install beside the forge")
}

// TestForgeVerifyFindsTheOddOneOut breaks one of two like repositories, in ways that matter to one mechanism or the other.
func TestForgeVerifyFindsTheOddOneOut(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ script, problem, repair string }{
		{`chmod -x hooks/pre-receive.d/guard || :`, "pre-receive.d/guard has lost its run bit", byInstall},
		{`rm -f hooks/pre-receive.d/guard`, "guard is not installed", byInstall},
		{`printf '#!/bin/sh\n' >hooks/pre-receive`, "does not run", "gitea admin regenerate hooks"},
		{`printf '#!/bin/sh\n$0.d/guard; :\n' >hooks/pre-receive`, "drops its exit status", "gitea admin regenerate hooks"},
		{`git config core.hooksPath /dev/null`, "guard is not installed", "remove core.hookspath from"},
		{`git config hook.guard-pre-receive.enabled false`, "enabled is false", "remove hook.guard-pre-receive.enabled from"},
		{`git config hook.guard-pre-receive.command true`, "pre-receive: ", "remove hook.guard-pre-receive.command from"},
	} {
		t.Run(c.repair, func(t *testing.T) {
			f := newFakeForge(t)
			f.create("alike")
			bare, clone := f.create("odd")
			f.guard(0, "install")
			bare.Sh(c.script)
			if findsGap(clone, f.work.Path("app.ini"), "GAP "+bare.Dir, c.problem, c.repair) && c.repair == byInstall {
				f.guard(0, "install")
				refusesDeletion(clone)
			}
		})
	}
}

func TestForgeInstallNamesWhatStopsIt(t *testing.T) {
	t.Parallel()
	const set = "git config -f data/home/.gitconfig "
	complaints := map[string]string{`printf "[repository]\nROOT = unmounted" >>app.ini`: "forgejo/unmounted"}
	if testrepos.New(t).GitAtLeast(git.ConfigHooks) {
		complaints[set+"hook.guard-pre-receive.enabled false"] = "hook.guard-pre-receive.enabled is false"
	} else {
		complaints[set+"core.hooksPath hooks"] = "core.hookspath is no absolute path"
		complaints[set+"init.templateDir ours"] = "init.templatedir is no absolute path"
	}
	for script, complaint := range complaints {
		f := newFakeForge(t)
		f.work.Sh(script)
		same := unchanged(t, f.work.Dir)
		contains(t, f.guard(3, "install").Stderr, complaint)
		same(script + " and a failed install")
	}
}

func TestInstallWarnsOfBrokenSettings(t *testing.T) {
	t.Parallel()
	f := newFakeForge(t)
	_, clone := f.create("app")
	f.create("other")
	f.work.Sh(`echo 'protected = ["main"]' >guard.toml`)
	clone.Write(".guard.toml", "protectd = []\n")
	server := f.Publish(clone, "plain.git")
	server.Sh("echo 'help =' >guard.toml")
	warnsOnce := func(said, file string) {
		t.Helper()
		if strings.Count(said, "note: "+file+":1: ") != 1 {
			t.Errorf("want one warning about %s:\n%s", file, said)
		}
	}
	for _, command := range [][]string{{"install", "--dry-run"}, {"install"}, {"install"}} {
		warnsOnce(f.guard(0, command...).Stdout, f.work.Path("guard.toml"))
	}
	f.work.Sh("mv guard.toml " + forgejoRoot + "/ann/other.git")
	warnsOnce(f.guard(0, "install").Stdout, f.work.Path(forgejoRoot+"/ann/other.git/guard.toml"))
	warnsOnce(clone.Guard("install"), clone.Path(".guard.toml"))
	warnsOnce(server.Guard("install", "--server", "."), server.Path("guard.toml"))
}

func TestForgeShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"install", "verify"} {
		f := newFakeForge(t)
		f.create("quick")
		f.create("slow")
		// git waits in one repository for as long as the test holds it.
		f.work.Write("held", "")
		f.work.Write("git", fmt.Sprintf("#!/bin/sh\ncase $GIT_DIR in *slow.git) while [ -e %s ]; do sleep 0.1; done ;; esac\nexec %s \"$@\"\n",
			f.work.Path("held"), testrepos.Need(t, "git")))
		f.work.Write("app.ini", fmt.Sprintf("WORK_PATH = %s\n[git]\nPATH = ./git\n", f.work.Dir))
		cmd := f.work.Command("guard", command, "--forge", "app.ini")
		terminal, err := pty.Start(cmd)
		if err != nil {
			t.Fatal(err)
		}
		for screen, seen := bufio.NewReader(terminal), ""; !strings.Contains(seen, ": 1 of 2"); {
			if seen, err = screen.ReadString('\r'); err != nil {
				t.Fatalf("%s ended without a count: %v", command, err)
			}
		}
		f.work.Sh("rm held")
		_, _ = io.Copy(io.Discard, terminal) // It ends in an error when guard does.
		_, _ = cmd.Wait(), terminal.Close()
	}
}
