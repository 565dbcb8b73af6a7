package git_test

import (
	"strings"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

func TestAHookFindsTheDirectoriesThatGitWouldName(t *testing.T) {
	const change = `git tag v1`
	for name, c := range map[string]struct {
		script  string
		asksGit bool
	}{
		"a clone":                   {change, false},
		"a directory of it":         {`mkdir sub; cd sub;` + change, false},
		"a symbolic link to it":     {`ln -s dev ../link; cd ../link;` + change, false},
		"a linked work tree":        {`git worktree add -q ../linked; cd ../linked;` + change, false},
		"a push to a clone":         {`git push -q . main:pushed`, false},
		"a push to a bare one":      {`git clone -q --bare . ../bare.git; git push -q ../bare.git main:pushed`, false},
		"a shell inside .git":       {`cd .git;` + change, true},
		"a separate git directory":  {`git clone -q --separate-git-dir ../apart . ../tree; cd ../tree;` + change, false},
		"SHA-256":                   {`git init -q --object-format=sha256 ../long; cd ../long; git commit -q --allow-empty -m x`, false},
		"an absolute --git-dir":     {`mkdir ../else; cd ../else; git --git-dir="$OLDPWD/.git" tag v1`, false},
		"a relative --git-dir":      {`cd ..; git --git-dir=dev/.git tag v1`, true},
		"--work-tree":               {`mkdir ../else; git --work-tree=../else tag v1`, true},
		"core.worktree":             {`mkdir ../else; git config core.worktree ../../else;` + change, true},
		"a work tree of a bare one": {`git clone -q --bare . ../bare.git; git -C ../bare.git worktree add -q ../linked; cd ../linked;` + change, true},
		"a bare .git":               {`git config core.bare true;` + change, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := testrepos.New(t)
			notes := w.At("notes")
			notes.Write("reference-transaction", "#!/bin/sh\ncat >/dev/null; pwd >\"${0%/*}/dir\"; env >\"${0%/*}/env\"\n")
			w.Init("dev").Sh(`git config --global core.hooksPath "$(cd ../notes; pwd)";` + c.script)
			g := git.Git{Dir: strings.TrimSpace(notes.Read("dir")), Env: strings.Split(notes.Read("env"), "\n")}
			want, err := git.Open(t.Context(), g)
			if err != nil {
				t.Fatal(err)
			}
			got, err := git.OpenInHook(t.Context(), g.With("GIT_TRACE="+notes.Path("trace")), nil)
			if err != nil {
				t.Fatal(err)
			}
			if got.GitDir != want.GitDir || got.CommonDir != want.CommonDir || got.WorkTree != want.WorkTree || got.Hash != want.Hash {
				t.Errorf("got %s %s %q %s\nwant %s %s %q %s",
					got.GitDir, got.CommonDir, got.WorkTree, got.Hash, want.GitDir, want.CommonDir, want.WorkTree, want.Hash)
			}
			if asked := strings.Contains(notes.Read("trace"), "rev-parse"); asked != c.asksGit {
				t.Errorf("asked git: %t", asked)
			}
		})
	}
}

func TestAHookAsksForTheReleaseOnlyWhereThatMayMatter(t *testing.T) {
	t.Parallel()
	r := testrepos.New(t).Init("dev")
	installed := r.Open().Release
	r.Sh(`mkdir ../linked ../apart; ln -s "$(command -v git)" ../linked/git; ln -s git ../linked/git-hook
		ln -s ../linked/git ../apart/git; touch ../apart/git-hook`)
	for name, c := range map[string]struct {
		dir, backend string
		want         git.Version
	}{
		"git has the command hook":    {"linked", "", git.Version{Major: 2, Minor: 36}},
		"that is some other program":  {"apart", "", installed},
		"the variable of 2.54 is set": {"linked", "files", installed},
	} {
		g := git.Git{Path: r.Path("../" + c.dir + "/git"), Dir: r.Dir, Env: r.Env}
		if c.backend != "" {
			g = g.With("GIT_REFERENCE_BACKEND=" + c.backend)
		}
		if repo, err := git.OpenInHook(t.Context(), g, nil); err != nil || repo.Release != c.want {
			t.Errorf("%s: %+v, %v; want git %s", name, repo, err, c.want)
		}
	}
}
