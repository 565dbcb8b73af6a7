package receive_test

import (
	"testing"

	"guard.example/guard/testrepos"
)

// newSpellingScene returns a clone of a guarded server, whose refs are packed files and include an unmerged t.
func newSpellingScene(t *testing.T) (clone, server *testrepos.Repo) {
	t.Helper()
	t.Parallel()
	w := testrepos.New(t)
	src := w.Init("src")
	src.Sh("unmerged")
	server = w.Publish(src, "remote.git").Guarded()
	if server.Open().Reftable() {
		t.Skip("reftable tells case apart on any file system")
	}
	return w.Clone(server, "dev"), server
}

// lowerCase is a library that makes the files of branches ignore case for git, if their names are in lower case.
const lowerCase = `#define _GNU_SOURCE
#include <ctype.h>
#include <dlfcn.h>
#include <string.h>
#define LOWERED(name) int name(const char *path, long a, long b) { \
	char copy[8192] = ""; \
	for (char *c = strcasestr(strncat(copy, path, sizeof copy - 1), "refs/heads/"); c && *c; c++) *c = tolower(*c); \
	return ((int (*)(const char *, long, long))dlsym(RTLD_NEXT, #name))(copy, a, b); }
LOWERED(open) LOWERED(open64) LOWERED(stat) LOWERED(stat64) LOWERED(lstat) LOWERED(lstat64) LOWERED(unlink)
`

func TestAFileSystemThatIgnoresCase(t *testing.T) {
	cc := testrepos.Need(t, "cc")
	clone, server := newSpellingScene(t)
	server.Write("../lower.c", lowerCase)
	server.Exits(0, cc, "-shared", "-fPIC", "-o", "../lower.so", "../lower.c", "-ldl")
	server.Sh("git branch Main main; git branch T t; git pack-refs --all; git rev-parse T >refs/heads/t; git rev-parse Main >refs/heads/main")
	clone.Sh("unmerged own")
	clone = clone.With("LD_PRELOAD=" + server.Path("../lower.so"))
	if clone.Tip("refs/heads/OWN") == "" {
		t.Skip("this git does not open files through the library")
	}
	clone.Refuses(server, "git push origin :refs/heads/MAIN")
	clone.Refuses(server, "git push origin :refs/heads/Main").Has("default branch")
	clone.Refuses(server, "git push origin :refs/heads/T")
	// In a large repository too, the rewrite of Main is that of the default branch.
	server.Sh(`seq -f "$(git rev-parse main) refs/tags/z%04g" 1001 >>packed-refs`)
	server.Sh("ln -s heads refs/HEADS") // The library does not reach guard itself.
	clone.Refuses(server, "git push -f -o guard.lease=refs/heads/Main:$(git rev-parse origin/main) origin $(git commit-tree -m new own:):refs/heads/Main").Has("default branch")
	clone.Guarded().Refuses(clone, "git branch -D Own").Has("refs/heads/own")
}

func TestADeletionUnderAnUnlistedSpelling(t *testing.T) {
	clone, server := newSpellingScene(t)
	clone.Refuses(server, "git push origin :refs/heads/MAIN").Has("may take it for refs/heads/main")
	clone.Silently("git push -q origin :refs/heads/absent")
}

func TestANewRefMayNotHideAPackedOne(t *testing.T) {
	clone, server := newSpellingScene(t)
	clone.Allows(server, "git push origin main:refs/heads/T")
	server.Sh("ln -s packed-refs PACKED-REFS") // As it looks where the file system ignores case.
	clone.Refuses(server, "git push origin origin/t:refs/heads/Main").Has("may take it for refs/heads/main")
	clone.Allows(server, "git push origin main:refs/heads/other")
}

func TestTwoSpellingsOfOneFileDoNotVouchForEachOther(t *testing.T) {
	clone, server := newSpellingScene(t)
	server.Sh("git branch T t; git branch Main main; git config core.ignoreCase true")
	clone.Refuses(server, "git push origin :refs/heads/T")
	clone.Refuses(server, "git push origin :refs/heads/Main").Has("default branch")
	server.Sh("git config core.ignoreCase false")
	clone.Allows(server, "git push origin :refs/heads/T")
}

func TestASymbolicRefThatIsALinkIsNotTakenForTheFileBehindIt(t *testing.T) {
	s := newScene(t, "")
	if s.server.Open().Reftable() {
		t.Skip("reftable has no links")
	}
	// git reads the link's text as a ref's name. The system follows it from refs/heads, to the other branch.
	s.server.Sh("git update-ref refs/heads/refs/heads/main main; ln -s refs/heads/main refs/heads/link")
	s.Refuses(s.server, "git push origin :refs/heads/link").Has("default branch")
}
