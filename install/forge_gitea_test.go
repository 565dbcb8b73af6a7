package install

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"code.gitea.io/sdk/gitea"

	"guard.example/guard/internal/audit"
	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

const alice = testrepos.GiteaAdmin

// visit is one test's use of a guarded Gitea.
type visit struct {
	*testrepos.Visit
	forge *testrepos.Gitea
}

func visitOf(t testing.TB, forge *testrepos.Gitea) visit { return visit{forge.Visit(t), forge} }

// admin runs one of guard's commands on the forge, which must end with the given status.
func (v visit) admin(status int, args ...string) testrepos.Result {
	v.T.Helper()
	return v.At("admin").Exits(status, "guard", append(args, "--forge", v.forge.AppINI)...)
}

// TestGitea does on a guarded Gitea what its users do, each in a repository of their own.
func TestGitea(t *testing.T) {
	t.Parallel()
	forge := testrepos.NewGitea(t)
	before := visitOf(t, forge)
	before.Create("old")
	before.editWiki("old")
	before.admin(0, "install")
	// Once the others have ended: each way of making a repository has been tried by then.
	t.Cleanup(func() { before.admin(0, "verify") })

	tests := map[string]func(visit){
		"an old repository over HTTP":   func(v visit) { v.refusesUntilArchived(v.CloneURL(forge.HTTP("old"), "old")) },
		"an old wiki":                   func(v visit) { refusesDeletion(v.CloneURL(forge.HTTP("old.wiki"), "wiki")) },
		"a new repository over SSH":     newRepositoryOverSSH,
		"a guarded clone":               guardedClone,
		"own commits":                   ownCommits,
		"a URL with a password":         urlWithPassword,
		"merge styles":                  mergeStyles,
		"a pull request from a fork":    pullRequestFromFork,
		"updating a pull request":       updatePullRequest,
		"file and wiki edits":           fileAndWikiEdits,
		"log and restore from a clone":  logAndRestoreWithoutAShell,
		"AGit":                          agit,
		"rename and default branch":     renameAndDefaultBranch,
		"migrate, template and mirror":  copies,
		"a push mirror":                 pushMirror,
		"Gitea's own branch protection": branchProtection,
	}
	t.Run("side by side", func(t *testing.T) {
		for name, test := range tests {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(visitOf(t, forge))
			})
		}
	})
	// Alone, because gc --prune=now on every repository removes the quarantine of any push that is under way.
	t.Run("delete by API, gc, and restore", func(t *testing.T) { deleteAndRestore(visitOf(t, forge)) })
}

// refusesDeletion pushes an unmerged branch, which guard must then refuse to delete, and only once.
func refusesDeletion(clone *testrepos.Repo) {
	clone.T.Helper()
	branch := pushDraft(clone)
	result := clone.Exits(1, "git", "push", "origin", ":"+branch)
	if n := strings.Count(result.Stderr, "guard: refused"); n != 1 {
		clone.T.Fatalf("guard refused %d times, want once:\n%s", n, result.Stderr)
	}
}

// pushDraft pushes a new branch with a commit that nothing else holds, and returns its name.
func pushDraft(clone *testrepos.Repo) string {
	clone.T.Helper()
	return clone.Sh(`b=draft$$; topic $b; add $b.txt draft; git push -q origin $b; on -; echo $b`)
}

func remoteTip(clone *testrepos.Repo, ref string) proof.ID {
	clone.T.Helper()
	id, _, _ := strings.Cut(clone.Git("ls-remote", "origin", ref), "\t")
	return proof.ID(id)
}

// followHint runs the last line of a refusal from the server.
func followHint(clone *testrepos.Repo, refusal testrepos.Result) {
	clone.T.Helper()
	_, hint, _ := strings.Cut(refusal.Stderr[strings.LastIndex(refusal.Stderr, "guard: "):], " ")
	hint, _, _ = strings.Cut(hint, "\n")
	clone.Sh(hint)
}

func (v visit) refusesUntilArchived(clone *testrepos.Repo) {
	deleted, rewritten := pushDraft(clone), pushDraft(clone)
	// The account may drop what it pushed, but not an edit on the web.
	name := strings.TrimSuffix(path.Base(clone.Git("remote", "get-url", "origin")), ".git")
	edit := gitea.CreateFileOptions{FileOptions: gitea.FileOptions{BranchName: rewritten}, Content: encoded("text")}
	v.Must(testrepos.Err(v.API.CreateFile(alice, name, "web.txt", edit)))
	clone.Git("fetch", "-q", "origin", rewritten+":"+rewritten)
	for _, refspec := range []string{":" + deleted, "+main:" + rewritten} {
		_, branch, _ := strings.Cut(refspec, ":")
		refusal := clone.Exits(1, "git", "push", "origin", refspec)
		if remoteTip(clone, "refs/heads/"+branch) != clone.Tip(branch) {
			v.T.Fatalf("%s moved although the push was refused", branch)
		}
		followHint(clone, refusal)
		clone.Git("push", "origin", refspec)
		if remoteTip(clone, "refs/archive/"+branch) != clone.Tip(branch) {
			v.T.Errorf("the hint did not keep %s", branch)
		}
	}
}

func newRepositoryOverSSH(v visit) {
	clone := v.Create("new")
	clone.Git("remote", "set-url", "origin", v.forge.SSH("new"))
	v.refusesUntilArchived(clone)
	var summary []string
	for _, record := range v.log("new") {
		summary = append(summary, fmt.Sprint(record.Operator, " ", record.Allowed))
	}
	if want := []string{"alice true", "alice false", "alice true", "alice false"}; !slices.Equal(summary, want) {
		v.T.Errorf("the log holds %q, want %q", summary, want)
	}
}

// log returns what the forge's log says of one of the admin's repositories.
func (v visit) log(name string) []audit.Record {
	v.T.Helper()
	var log struct {
		Records []struct {
			audit.Record
			Repository string
		}
	}
	v.Must(json.Unmarshal([]byte(v.admin(0, "log", "--json").Stdout), &log))
	var records []audit.Record
	for i, entry := range log.Records {
		if i > 0 && entry.Timestamp.After(log.Records[i-1].Timestamp) {
			v.T.Errorf("record %d is newer than the one before it", i)
		}
		if entry.Repository == alice+"/"+name {
			records = append(records, entry.Record)
		}
	}
	return records
}

func guardedClone(v visit) {
	clone := v.Create("lease")
	clone.Guard("install")
	clone.Sh(`topic; add t.txt first; git push -qu origin t`)
	for i, url := range []string{v.forge.HTTP("lease"), v.forge.SSH("lease")} {
		clone.Git("remote", "set-url", "origin", url)
		clone.Guard("verify", "--remote", "origin")
		clone.Sh(fmt.Sprintf(`amend t.txt %d; git push --force-with-lease`, i))
		if remoteTip(clone, "refs/heads/t") != clone.Tip("t") {
			v.T.Errorf("the push to %s did not arrive", url)
		}
	}
}

func (v visit) openPull(repo, head string) int64 {
	v.T.Helper()
	pull, _, err := v.API.CreatePullRequest(alice, repo, gitea.CreatePullRequestOption{Head: head, Base: "main", Title: head})
	v.Must(err)
	return pull.Index
}

// mergeAndDelete merges a pull request and has Gitea delete its branch.
func (v visit) mergeAndDelete(repo string, index int64, style gitea.MergeStyle) {
	v.T.Helper()
	testrepos.Eventually(v.T, "Gitea to check the pull request", func() bool {
		merged, response, err := v.API.MergePullRequest(alice, repo, index, gitea.MergePullRequestOption{Style: style, DeleteBranchAfterMerge: new(true)})
		v.Must(err)
		if !merged && response.StatusCode != http.StatusMethodNotAllowed {
			v.T.Fatalf("merging by %s: %s", style, response.Status)
		}
		return merged
	})
}

func mergeStyles(v visit) {
	clone := v.Create("styles")
	for _, style := range []gitea.MergeStyle{"merge", "rebase", "rebase-merge", "squash", "fast-forward-only"} {
		name := string(style)
		clone.Sh(`git pull -q; unmerged ` + name + `; git push -q origin ` + name)
		v.mergeAndDelete("styles", v.openPull("styles", name), style)
		clone.Sh(`git pull -q; test -f ` + name + `.txt`)
		if remoteTip(clone, "refs/heads/"+name) != "" {
			v.T.Errorf("the branch outlived its merge by %s", style)
		}
	}
}

func pullRequestFromFork(v visit) {
	upstream := v.Create("upstream")
	v.Must(testrepos.Err(v.API.CreateOrg(gitea.CreateOrgOption{Name: "team"})))
	v.Must(testrepos.Err(v.API.CreateFork(alice, "upstream", gitea.CreateForkOption{Organization: new("team")})))
	fork := v.CloneURL(strings.Replace(v.forge.HTTP("upstream"), "/alice/", "/team/", 1), "fork")
	refusesDeletion(fork)
	branch := pushDraft(fork)
	v.mergeAndDelete("upstream", v.openPull("upstream", "team:"+branch), gitea.MergeStyleSquash)
	upstream.Sh(`git pull -q; test -f ` + branch + `.txt`)
	if remoteTip(fork, "refs/heads/"+branch) != "" {
		v.T.Error("the fork's branch outlived its merge")
	}
}

func updatePullRequest(v visit) {
	clone := v.Create("update")
	clone.Sh(`unmerged; git push -q origin t`)
	index := v.openPull("update", "t")
	// The rebase has to drop the commit that the merge made.
	for _, style := range []string{"merge", "rebase"} {
		clone.Sh(`add ` + style + `.txt ahead; git push -q`)
		v.Post(http.StatusOK, fmt.Sprintf("/repos/alice/update/pulls/%d/update?style=%s", index, style))
		clone.Sh(`git fetch -q; git merge-base --is-ancestor main origin/t; git cat-file -e origin/t:t.txt`)
	}
	testrepos.Eventually(v.T, "the pull ref to follow the rebase", func() bool {
		return remoteTip(clone, fmt.Sprintf("refs/pull/%d/head", index)) == clone.Tip("origin/t")
	})
}

func encoded(content string) string { return base64.StdEncoding.EncodeToString([]byte(content)) }

func (v visit) editWiki(repo string) {
	v.T.Helper()
	page := gitea.CreateWikiPageOptions{Title: "Home", ContentBase64: encoded("first")}
	v.Must(testrepos.Err(v.API.CreateWikiPage(alice, repo, page)))
	page.ContentBase64 = encoded("second")
	v.Must(testrepos.Err(v.API.EditWikiPage(alice, repo, page.Title, page)))
}

func fileAndWikiEdits(v visit) {
	clone := v.Create("edits")
	v.Must(testrepos.Err(v.API.CreateFile(alice, "edits", "new.txt", gitea.CreateFileOptions{Content: encoded("text")})))
	clone.Sh(`git pull -q; test -f new.txt`)
	v.editWiki("edits")
	wiki := v.CloneURL(v.forge.HTTP("edits.wiki"), "wiki")
	if page := wiki.Read("Home.md"); page != "second" {
		v.T.Errorf("the wiki's page reads %q", page)
	}
	refusesDeletion(wiki)
}

func agit(v visit) {
	clone := v.Create("agit")
	clone.Sh(`topic; add t.txt first; git push -q origin HEAD:refs/for/main/t
		amend t.txt second; git push -q -o force-push=true origin HEAD:refs/for/main/t`)
	if remoteTip(clone, "refs/pull/1/head") != clone.Tip("t") {
		v.T.Error("the pull request did not follow the second push")
	}
}

func renameAndDefaultBranch(v visit) {
	clone := v.Create("rename")
	branch := pushDraft(clone)
	v.Insist("rename "+branch, func() (bool, *gitea.Response, error) {
		return v.API.RenameRepoBranch(alice, "rename", branch, gitea.RenameRepoBranchOption{Name: "trunk"})
	})
	v.Must(testrepos.Err(v.API.EditRepo(alice, "rename", gitea.EditRepoOption{DefaultBranch: new("trunk")})))
	if remoteTip(clone, "HEAD") != clone.Tip(branch) || remoteTip(clone, "refs/heads/"+branch) != "" {
		v.T.Errorf("the forge has:\n%s", clone.Git("ls-remote", "--symref", "origin"))
	}
	if records := v.log("rename"); len(records) > 0 {
		v.T.Errorf("a rename was logged: %+v", records)
	}
	clone.Git("push", "origin", ":main") // The new default branch holds it.
}

func copies(v visit) {
	source := v.Create("source")
	gone, moved := pushDraft(source), pushDraft(source)
	v.Must(testrepos.Err(v.API.EditRepo(alice, "source", gitea.EditRepoOption{Template: new(true)})))
	v.Must(testrepos.Err(v.API.CreateRepoFromTemplate(alice, "source", gitea.CreateRepoFromTemplateOption{Owner: alice, Name: "generated", GitContent: true})))
	for name, mirror := range map[string]bool{"migrated": false, "mirror": true} {
		v.Must(testrepos.Err(v.API.MigrateRepo(gitea.MigrateRepoOption{RepoOwner: alice, RepoName: name, CloneAddr: v.forge.HTTP("source"), Mirror: mirror})))
	}
	refusesDeletion(v.CloneURL(v.forge.HTTP("generated"), "generated"))
	refusesDeletion(v.CloneURL(v.forge.HTTP("migrated"), "migrated"))

	mirror := v.CloneURL(v.forge.HTTP("mirror"), "mirror")
	source.Sh(fmt.Sprintf(`git push -q origin %[1]s:refs/archive/%[1]s %[2]s:refs/archive/%[2]s; git push -q origin :%[1]s +main:%[2]s`, gone, moved))
	v.Post(http.StatusOK, "/repos/alice/mirror/mirror-sync")
	testrepos.Eventually(v.T, "the mirror to follow", func() bool {
		return remoteTip(mirror, "refs/heads/"+gone) == "" && remoteTip(mirror, "refs/heads/"+moved) == source.Tip("main")
	})
}

// pushMirror has one guarded repository mirror itself into another.
func pushMirror(v visit) {
	source := v.Create("pushing")
	v.Must(testrepos.Err(v.API.CreateRepo(gitea.CreateRepoOption{Name: "copy"})))
	mirror := v.CloneURL(v.forge.HTTP("copy"), "copy")
	v.Must(testrepos.Err(v.API.PushMirrors(alice, "pushing", gitea.CreatePushMirrorOption{RemoteAddress: v.forge.HTTP("copy"), Interval: "0"})))
	const sync = "/repos/alice/pushing/push_mirrors-sync"
	branch := pushDraft(source)
	v.Post(http.StatusOK, sync)
	v.DeleteBranch("pushing", branch)
	v.Post(http.StatusInternalServerError, sync)
	if remoteTip(mirror, "refs/heads/"+branch) != source.Tip(branch) {
		v.T.Errorf("the copy has:\n%s", mirror.Git("ls-remote", "origin"))
	}
	v.DeleteBranch("copy", branch)
	v.Post(http.StatusOK, sync)
}

func branchProtection(v visit) {
	clone := v.Create("protected")
	v.Must(testrepos.Err(v.API.CreateBranchProtection(alice, "protected", gitea.CreateBranchProtectionOption{RuleName: "main"})))
	clone.Sh(`add new.txt text`)
	contains(v.T, clone.Exits(1, "git", "push").Stderr, "protected branch")
}

func (v visit) shows(repo, branch, tag string) bool {
	v.T.Helper()
	branches, _, err := v.API.ListRepoBranches(alice, repo, gitea.ListRepoBranchesOptions{})
	v.Must(err)
	// The API lists tags from git, and the page from the database.
	return slices.ContainsFunc(branches, func(b *gitea.Branch) bool { return b.Name == branch }) &&
		strings.Contains(v.Page("/alice/"+repo+"/tags"), "/"+tag+`"`)
}

func deleteAndRestore(v visit) {
	clone := v.Create("restore")
	clone.Sh(`unmerged; git tag -am release v1 t; git push -q origin t v1`)
	testrepos.Eventually(v.T, "Gitea to list the tag", func() bool { return v.shows("restore", "t", "v1") })
	v.DeleteBranch("restore", "t")
	_, err := v.API.DeleteTag(alice, "restore", "v1")
	v.Must(err)
	if records := v.log("restore"); len(records) != 2 || !records[0].Reversible || records[1].Old != clone.Tip("t") {
		v.T.Fatalf("the log holds %+v", records)
	}

	// A loose object that nothing holds shows when gc has been here.
	shell := v.Shell("alice/restore.git")
	stray := shell.Sh(`git --git-dir=. hash-object -w HEAD`)
	v.forge.Hand(shell.Dir)
	v.Post(http.StatusNoContent, "/admin/cron/git_gc_repos")
	testrepos.Eventually(v.T, "gc", func() bool { return shell.Try("git", "--git-dir=.", "cat-file", "-e", stray).Status != 0 })

	shell.Guard("restore", "t")
	shell.Guard("restore", "v1")
	testrepos.Eventually(v.T, "Gitea to list both again", func() bool { return v.shows("restore", "t", "v1") })
	if remoteTip(clone, "refs/heads/t") != clone.Tip("t") || remoteTip(clone, "refs/tags/v1") != clone.Tip("v1") {
		v.T.Errorf("the forge has:\n%s", clone.Git("ls-remote", "origin"))
	}
	v.ownsEverything()
}

func (v visit) ownsEverything() {
	v.T.Helper()
	// Files come and go while Gitea works, and find complains of them.
	if foreign := v.Shell(".").Sh(`find . ../home ! -user "$(ls -ld . | awk '{print $3}')" 2>/dev/null || :`); foreign != "" {
		v.T.Errorf("the forge's user does not own:\n%s", foreign)
	}
}
