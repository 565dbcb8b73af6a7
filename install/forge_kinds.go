package install

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
)

// kind is a digest of all that git reads on its way to guard. Repositories of one kind answer a probe alike.
type kind [sha256.Size]byte

// kinds examines the first repository of each kind, and gives its checks to the others.
type kinds struct {
	examine func(context.Context, *git.Repo) (Coverage, error)

	lock  sync.Mutex
	tried map[kind]*trial
}

type trial struct {
	once     sync.Once
	dir      string
	coverage Coverage
	err      error
}

func (k *kinds) verify(ctx context.Context, repo *git.Repo) (Coverage, error) {
	key, err := kindOf(repo)
	if err != nil {
		return nil, err
	}
	k.lock.Lock()
	if k.tried[key] == nil {
		k.tried[key] = &trial{}
	}
	t := k.tried[key]
	k.lock.Unlock()
	t.once.Do(func() {
		t.dir = repo.CommonDir
		t.coverage, t.err = k.examine(ctx, repo)
	})
	if t.err != nil && t.dir != repo.CommonDir {
		return k.examine(ctx, repo) // A held lock or a damaged ref says nothing about this one.
	}
	return t.coverage.moved(t.dir, repo.CommonDir, repo.CommonDir), t.err
}

// moved returns the checks of the repository in dir as those of a subject whose files are in another.
func (c Coverage) moved(dir, subject, other string) Coverage {
	c = slices.Clone(c)
	for i, check := range c {
		c[i].Subject = subject
		if gap := check.Gap; gap != nil {
			c[i].Gap = &Gap{Problem: strings.ReplaceAll(gap.Problem, dir, other), Repair: strings.ReplaceAll(gap.Repair, dir, other)}
		}
	}
	return c
}

func kindOf(repo *git.Repo) (kind, error) {
	digest := sha256.New()
	for _, s := range repo.Config {
		// Every mirror has a remote of its own.
		if !strings.HasPrefix(s.Key, "remote.") {
			fmt.Fprintf(digest, "%q\n", s)
		}
	}
	// A relative hooks folder is another one for each repository.
	if folder := repo.Config.Value(hooksPathKey); folder != "" && !filepath.IsAbs(folder) {
		fmt.Fprintln(digest, repo.CommonDir)
	}
	if len(keep.Faults(repo)) > 0 {
		fmt.Fprintln(digest, repo.CommonDir)
	}
	for _, name := range [...]string{"hooks", "hooks" + chainedSuffix, scriptsName, "guard.toml", string(keep.Ref) + ".lock"} {
		if err := digestTree(digest, repo.CommonDir, name); err != nil {
			return kind{}, err
		}
	}
	return kind(digest.Sum(nil)), nil
}

// digestTree writes what a hook could find at a path of a repository, and under it.
func digestTree(digest io.Writer, dir, name string) error {
	path := filepath.Join(dir, name)
	f, err := readFile(path)
	if err != nil || !f.exists {
		return err
	}
	if f.isLink() {
		f.data = resolve(path)
	}
	// Only access knows of a mount that runs nothing.
	fmt.Fprintf(digest, "%q %v %v %d %s\n", name, f.mode, unix.Access(path, unix.X_OK), len(f.data), f.data)
	if !f.mode.IsDir() {
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), sampleSuffix) {
			err = errors.Join(err, digestTree(digest, dir, filepath.Join(name, entry.Name())))
		}
	}
	return err
}
