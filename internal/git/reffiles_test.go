package git_test

import (
	"fmt"
	"slices"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/testrepos"
)

// withRefFiles returns a repository of the files backend with the branches main and t.
func withRefFiles(t *testing.T, script string) *testrepos.Repo {
	t.Helper()
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	if repo := r.Open(); repo.Reftable() || repo.IgnoresCase() {
		t.Skip("only git reads these refs")
	}
	r.Sh("unmerged;" + script)
	return r
}

func TestRefsInFilesAreThoseThatGitLists(t *testing.T) {
	r := withRefFiles(t, `seq -f 'create refs/heads/b%g main' 100 | git update-ref --stdin
		for i in 1 2 3; do git tag -m label v$i; done; git branch a/b; git branch a-b; git branch a.b t; git branch emptied/x
		git pack-refs --all; git branch -f b7 t; git branch -D b8 emptied/x; git branch loose t; mkdir -p .git/refs/heads/b9/empty
		git symbolic-ref refs/heads/link refs/heads/b7; git symbolic-ref refs/remotes/origin/HEAD refs/heads/link
		git symbolic-ref refs/heads/dangling refs/heads/none`)
	repo := r.Open()
	listed, err := repo.Refs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	names := []proof.RefName{
		"refs/archive/first", "refs/heads/a", "refs/heads/b", "refs/heads/b8", "refs/heads/emptied",
		"refs/heads/dangling", "refs/heads/loose/below", "refs/tags/v", "refs/tags/zlast",
	}
	for _, ref := range listed {
		names = append(names, ref.Name)
	}
	if read, known := repo.RefsInFiles(names...); !known || !slices.Equal(read, listed) {
		t.Errorf("known is %t, with\n%v\nwant\n%v", known, read, listed)
	}
}

func TestOddRefFilesAreLeftToGit(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		ref    proof.RefName
	}{
		"a link":                 {`ln -s refs/heads/main .git/refs/heads/x`, "refs/heads/x"},
		"an empty file":          {`git branch x; git pack-refs --all; : >.git/refs/heads/x`, "refs/heads/x"},
		"words after the id":     {`echo "$(git rev-parse t) note" >.git/refs/heads/x`, "refs/heads/x"},
		"no space in a symref":   {`echo ref:refs/heads/t >.git/refs/heads/x`, "refs/heads/x"},
		"two spaces in a symref": {`echo 'ref:  refs/heads/t' >.git/refs/heads/x`, "refs/heads/x"},
		"a loop":                 {`echo ref: refs/heads/x >.git/refs/heads/x`, "refs/heads/x"},
		"a work tree's own ref":  {`git update-ref refs/worktree/w t; git symbolic-ref refs/heads/x refs/worktree/w`, "refs/heads/x"},
		"a path":                 {``, "refs/heads/../heads/t"},
		"a lock":                 {`git rev-parse t >.git/refs/heads/x.lock`, "refs/heads/x.lock"},
		"an accent":              {`git branch café`, "refs/heads/café"},
		"unsorted packed refs":   {`git pack-refs --all; sed 1d .git/packed-refs | sort -rk2 >p; mv p .git/packed-refs`, "refs/heads/t"},
		"a torn packed ref":      {`git pack-refs --all; printf '%s refs/heads/x' "$(git rev-parse t)" >>.git/packed-refs`, "refs/heads/x"},
		"packed refs with CRLF":  {`git pack-refs --all; awk '{ print $0 "\r" }' .git/packed-refs >p; mv p .git/packed-refs`, "refs/heads/t"},
	} {
		t.Run(name, func(t *testing.T) {
			if refs, known := withRefFiles(t, c.script).Open().RefsInFiles(c.ref); known {
				t.Errorf("read %v", refs)
			}
		})
	}
}

func TestRefsAreCountedLooseOrPacked(t *testing.T) {
	for _, pack := range []string{"", "git pack-refs", "git pack-refs --all"} {
		t.Run(fmt.Sprintf("%q", pack), func(t *testing.T) {
			repo := withRefFiles(t, `git tag v; git branch a/b/c; git update-ref refs/remotes/o/t t; git update-ref refs/pull/1/head t;`+pack).Open()
			if !repo.HasMoreRefs(t.Context(), 4) || repo.HasMoreRefs(t.Context(), 5) {
				t.Error("want 5 refs")
			}
		})
	}
}
