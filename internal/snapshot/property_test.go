package snapshot_test

import (
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/text"
	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first random state")
	states    = flag.Uint64("states", 12, "how many random states to destroy")
)

var names = []string{
	"plain", "with space", "-dash", "dir/inner", "dir/deep/er", "new\nline", "tab\t\"quote\"", "caf\xe9", "ünï", "*", ":colon", "back\\slash", "crlf.txt", "$(x)'",
}

// mess is a clone that is being dirtied at random.
type mess struct {
	*testrepos.Repo
	*rand.Rand
	// trees are the work trees that have files, relative to the clone's top.
	trees []string
}

func (m mess) pick(from []string) string { return from[m.IntN(len(from))] }

// content is never the same twice, so that no other file can stand in for it.
func (m mess) content() string {
	return fmt.Sprintf(m.pick([]string{"%x\n", "%x\r\nsecond\r\n", "%x\r\nmixed\n", "\x00\xff%x", "%x no end", "$Id$ %x\n"}), m.Uint64())
}

func (m mess) write(tree, name string) {
	path := filepath.Join(m.Dir, tree, name)
	// Whatever is in the way goes first, so a file may become a directory, and the reverse.
	for dir := filepath.Dir(path); dir != filepath.Join(m.Dir, tree); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			m.must(os.Remove(dir))
		}
	}
	m.must(os.RemoveAll(path))
	m.must(os.MkdirAll(filepath.Dir(path), 0o755))
	if m.IntN(6) == 0 {
		m.must(os.Symlink(fmt.Sprintf("../nowhere/%x", m.Uint64()), path))
		return
	}
	m.must(os.WriteFile(path, []byte(m.content()), 0o600))
	m.must(os.Chmod(path, []fs.FileMode{0o644, 0o600, 0o755, 0o444, 0o640}[m.IntN(5)]))
}

func (m mess) must(err error) {
	if err != nil {
		m.T.Fatal(err)
	}
}

func (m mess) in(tree, script string) { m.Attempt("cd " + text.Quote(tree) + "; " + script) }

func newMess(t *testing.T, seed uint64) mess {
	w := testrepos.New(t)
	m := mess{w.Init("all/dev").With("GIT_LITERAL_PATHSPECS=1"), rand.New(rand.NewPCG(seed, 0)), []string{"."}}
	m.Sh(m.pick([]string{"", "git config core.autocrlf true", "git config core.autocrlf input", "echo '* text=auto eol=crlf ident' >.gitattributes"}))
	m.Sh(m.pick([]string{"", "git config status.showUntrackedFiles no", "git config core.splitIndex true", "git config core.fileMode false"}))
	for _, name := range names[1:8] {
		m.write(".", name)
	}
	m.Sh(`printf '*.env\n' >.gitignore; save start; topic; add plain theirs; add both theirs; on main; add plain ours; add both ours`)
	for tree, script := range map[string]string{"../linked": "git worktree add -q ../linked", "nested": "git init -q nested"} {
		if rand.New(rand.NewPCG(seed, uint64(len(tree)))).IntN(2) == 0 {
			m.Sh(script)
			m.trees = append(m.trees, tree)
		}
	}
	slices.Sort(m.trees)
	if m.IntN(3) == 0 {
		m.Attempt("git merge t")
	}
	return m
}

func (m mess) dirty() {
	for range 4 + m.IntN(12) {
		tree, name := m.pick(m.trees), m.pick(append(names, "dir", "plain/below", "local.env"))
		m.write(tree, name)
		switch m.IntN(8) {
		case 0, 1:
			m.in(tree, "git add -- "+text.Quote(name))
		case 2:
			m.in(tree, "git add -- "+text.Quote(name))
			m.write(tree, name)
		case 3:
			m.in(tree, "git add -N -- "+text.Quote(name))
		case 4:
			m.in(tree, "git update-index "+m.pick([]string{"--assume-unchanged", "--skip-worktree"})+" -- "+text.Quote(name))
		}
	}
}

// files returns the mode and the bytes of every file in the work trees, by its path from dir.
func files(t testing.TB, dir string) map[string]string {
	found := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || entry.Name() == ".git" {
			if err == nil && entry.IsDir() && entry.Name() == ".git" {
				return fs.SkipDir
			}
			return err
		}
		info, err := entry.Info()
		content, _ := os.Readlink(path)
		if content == "" && err == nil {
			var bytes []byte
			bytes, err = os.ReadFile(path)
			content = string(bytes)
		}
		found[strings.TrimPrefix(path, dir+"/")] = fmt.Sprintf("%v %q", info.Mode(), content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// staged returns the content of each entry of the indexes that no commit has.
func (m mess) staged() (contents []string) {
	for _, tree := range m.trees {
		if _, err := os.Stat(m.Path(tree)); err != nil {
			continue
		}
		for id := range strings.FieldsSeq(m.Sh("cd " + tree + `; git rev-list --objects --no-object-names --all >../known
			git ls-files -s | grep -v ^160000 | cut -d' ' -f2 | grep -vFf ../known || true; rm ../known`)) {
			if content := m.Exits(0, "git", "-C", tree, "cat-file", "blob", id).Stdout; content != "" {
				contents = append(contents, fmt.Sprintf("%q", content))
			}
		}
	}
	return contents
}

var destroyers = []string{
	"git reset --hard", "git checkout -f HEAD -- .", "git clean -fdx", "git stash -u; git stash clear", "git merge --abort", "git checkout -f t",
	"git read-tree --reset -u HEAD", "git rm -rf .", "rm -rf dir plain ./*.env", "find . -name .git -prune -o ! -type d -exec rm -f {} +",
	"for f in ./*; do [ -h \"$f\" ] || echo junk >\"$f\"; done", "git -C nested clean -fdx; git -C nested rm -rf .", "git worktree remove --force ../linked",
}

func TestEveryByteComesBack(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*states && (!testing.Short() || seed < *firstSeed+4); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newMess(t, seed)
			agent, all := m.Agent(), filepath.Dir(m.Dir)
			agent.Runs("true") // The next look then has caches that must not mislead it.
			committed := files(t, all)
			m.dirty()
			work, staged := files(t, all), m.staged()
			maps.DeleteFunc(work, func(path, content string) bool { return committed[path] == content })
			var commands []string
			for range 1 + m.IntN(3) {
				commands = append(commands, m.pick(destroyers))
			}
			notice := agent.Runs(strings.Join(commands, "\n"))
			t.Logf("after %q:\n%s", commands, notice)
			m.Attempt("git reflog expire --expire=now --all; git gc -q --prune=now")
			m.findsInSnapshots(all, work, staged)
			m.recoversInPlace(all, work)
		})
	}
}

func (m mess) findsInSnapshots(all string, work map[string]string, staged []string) {
	rescued := m.Path("../../rescued")
	m.must(os.Mkdir(rescued, 0o700))
	for _, s := range testrepos.Decode[struct{ Snapshots []struct{ ID string } }](m.Repo, m.Guard("snapshots", "--json")).Snapshots {
		m.Guard("recover", "--from", s.ID, "--to", filepath.Join(rescued, s.ID))
	}
	now := files(m.T, all)
	back := slices.Concat(slices.Collect(maps.Values(files(m.T, rescued))), slices.Collect(maps.Values(now)))
	for path, content := range work {
		if !slices.Contains(back, content) {
			m.T.Errorf("%q is lost: %s", path, content)
		}
	}
	stillStaged := m.staged()
	for _, content := range staged {
		if !slices.Contains(stillStaged, content) && !slices.ContainsFunc(back, func(file string) bool { return strings.HasSuffix(file, " "+content) }) {
			m.T.Errorf("a staged version is lost: %s", content)
		}
	}
}

// recoversInPlace tries the files that are simply gone.
func (m mess) recoversInPlace(all string, work map[string]string) {
	for path, content := range work {
		if _, err := os.Lstat(filepath.Join(all, path)); !os.IsNotExist(err) {
			continue
		}
		result := m.Try("guard", "recover", "--confirm-destructive", filepath.Join(all, path))
		if got := files(m.T, all)[path]; got != content && !strings.Contains(result.Stdout, "its work tree is gone") {
			m.T.Errorf("%q is %s, and was %s: %s", path, got, content, result.Output())
		}
	}
}
