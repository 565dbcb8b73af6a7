package refuse

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/onlyhere"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/text"
)

// removal is what a command removes, by the paths that the files have before it starts.
type removal struct {
	// trees go with all that is in them, and files only by themselves.
	trees []tree
	files map[string]bool
	moves []move
}

type tree struct {
	path string
	// spared has been moved out of it by then.
	spared []string
}

type move struct{ from, to string }

// noteFiles notes what a program other than git removes or moves.
func (r *removal) noteFiles(c shell.Call) {
	switch c.Program {
	case "rm", "grm", "rimraf", "shred":
		options, operands := shell.ParseOptions(c.Args, "--recursive --help --version")
		for _, word := range operands {
			// rm itself refuses these.
			if name := filepath.Base(word); name != "." && name != ".." && name != "/" && !options.Has("--help", "--version") {
				r.remove(c.Path(word), c.Program == "rimraf" || options.Has("-r", "-R", "--recursive"))
			}
		}
	case "mv":
		if options, operands := shell.ParseOptions(c.Args, "-t= --target-directory="); len(operands) > 0 {
			r.noteMove(c, append(operands, options.Values("-t", "--target-directory")...))
		}
	case "rsync":
		r.noteRsync(c)
	}
}

func (r *removal) noteMove(c shell.Call, operands []string) {
	last := len(operands) - 1
	for _, word := range operands[:last] {
		from, to := c.Path(word), c.Path(operands[last])
		if info, err := os.Stat(to); err == nil && info.IsDir() || last > 1 || strings.HasSuffix(operands[last], "/") {
			to = filepath.Join(to, filepath.Base(from))
		}
		if from != "" {
			r.moves = append(r.moves, move{from, to})
		}
	}
}

// noteRsync knows only the plain case: one local directory made equal to another, with no filter.
func (r *removal) noteRsync(c shell.Call) {
	options, operands := shell.ParseOptions(c.Args, "")
	has := func(prefixes ...string) bool {
		return slices.ContainsFunc(options, func(o shell.Option) bool {
			return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(o.Name, prefix) })
		})
	}
	if len(operands) != 2 || !strings.HasSuffix(operands[0], "/") || !has("--del") ||
		has("-n", "--dry-run", "--exclude", "--filter", "-f", "-F", "-C", "--cvs", "-b", "--backup", "--files-from") {
		return
	}
	from, to := c.Path(operands[0]), c.Path(operands[1]+"/")
	if _, err := os.Stat(from); err != nil {
		return
	}
	entries, _ := os.ReadDir(to) // rsync makes a destination that is missing.
	for _, entry := range entries {
		if _, err := os.Lstat(filepath.Join(from, entry.Name())); err != nil {
			r.remove(filepath.Join(to, entry.Name()), true)
		}
	}
}

// remove follows a path back through the command's moves.
func (r *removal) remove(path string, recursive bool) {
	if path == "" {
		return
	}
	if !recursive {
		if r.files == nil {
			r.files = map[string]bool{}
		}
		r.files[path] = true
		return
	}
	trees := []tree{{path: path}}
	for _, m := range slices.Backward(r.moves) {
		var before []tree
		for _, t := range trees {
			switch {
			case within(t.path, m.to):
				before = append(before, tree{path: m.from + strings.TrimPrefix(t.path, m.to)})
			case within(t.path, m.from):
			case within(m.to, t.path):
				before = append(before, t, tree{path: m.from})
			default:
				before = append(before, tree{t.path, append(slices.Clip(t.spared), m.from)})
			}
		}
		trees = before[:min(len(before), len(r.moves)+1)]
	}
	r.trees = append(r.trees, trees...)
}

// noteClean asks git what a clean would remove.
func (c *checker) noteClean(ctx context.Context, g shell.GitCall) error {
	options, pathspecs := shell.ParseOptions(g.Args, "-e= --exclude= --force --dry-run --interactive")
	if !options.Has("-f", "--force") || options.Has("-n", "--dry-run", "-i", "--interactive") {
		return nil
	}
	repo, err := c.locate(ctx, g)
	if repo == nil || repo.WorkTree == "" {
		return err
	}
	// Only these options are passed on, so that none can turn the dry run off.
	args := []string{"clean", "--dry-run"}
	for _, option := range options {
		switch option.Name {
		case "-f", "--force", "-d", "-x", "-X":
			args = append(args, option.Name)
		case "-e", "--exclude":
			args = append(args, "--exclude="+option.Value)
		}
	}
	out, err := repo.Configured("core.fsmonitor=", "core.quotePath=true").Run(ctx, slices.Concat(args, []string{"--"}, pathspecs)...)
	for line := range strings.SplitSeq(out, "\n") {
		if path, removes := strings.CutPrefix(line, "Would remove "); removes {
			if unquoted, err := strconv.Unquote(path); err == nil && path[0] == '"' {
				path = unquoted
			}
			c.remove(g.Path(path), true)
		}
	}
	if git.ExitedWith(err, 128) {
		return nil // The command will fail in the same way.
	}
	return err
}

// noteWorkTree notes git worktree remove, which takes along the repositories that are nested in the work tree.
func (r *removal) noteWorkTree(g shell.GitCall) {
	options, operands := shell.ParseOptions(g.Args, "--force")
	if len(operands) != 2 || operands[0] != "remove" || !options.Has("-f", "--force") {
		return
	}
	path := g.Path(operands[1] + "/")
	if tree, exists := git.WorkTreeAt(path); exists && path != "" && tree.Linked() {
		r.remove(path, true)
		r.remove(filepath.Join(tree.GitDir, "modules"), true)
	}
}

// removedWork refuses the removal of the first git directory that has work of its own.
func (c *checker) removedWork(ctx context.Context) []string {
	seen := map[string]bool{}
	check := func(gitDir string) []string {
		if seen[gitDir] {
			return nil
		}
		seen[gitDir] = true
		items, err := onlyhere.In(ctx, c.git, gitDir)
		if c.note(err); err == nil && len(items) == 0 {
			c.spare = append(c.spare, gitDir)
		}
		return removalLines(gitDir, items)
	}
	for _, gitDir := range c.emptied() {
		if lines := check(gitDir); lines != nil {
			return lines
		}
	}
	for _, t := range c.trees {
		if info, err := os.Lstat(t.path); err != nil || !info.IsDir() {
			continue
		}
		for gitDir, err := range git.FindGitDirs(ctx, t.path) {
			if err != nil && !errors.Is(err, fs.ErrPermission) { // What cannot be read cannot be removed.
				c.note(err)
			}
			if gitDir == "" || t.spares(gitDir) {
				continue
			}
			if lines := check(gitDir); lines != nil {
				return lines
			}
		}
	}
	return nil
}

func (t tree) spares(path string) bool {
	return slices.ContainsFunc(t.spared, func(dir string) bool { return within(path, dir) })
}

// emptied returns the git directories that lose all their objects, be it one file at a time.
func (r *removal) emptied() (gitDirs []string) {
	removed, touched := map[string]bool{}, map[string]bool{}
	note := func(path string) {
		removed[path] = true
		if i := strings.LastIndex(path+"/", "/objects/"); i > 0 {
			touched[path[:i]] = true
		}
	}
	for path := range r.files {
		if info, err := os.Lstat(path); err == nil && !info.IsDir() {
			note(path)
		}
	}
	for _, t := range r.trees {
		note(t.path)
	}
	for dir := range touched {
		if git.IsGitDir(dir) && allGo(filepath.Join(dir, "objects"), removed) {
			gitDirs = append(gitDirs, dir)
		}
	}
	slices.Sort(gitDirs)
	return gitDirs
}

func allGo(dir string, removed map[string]bool) bool {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && removed[path]:
			return fs.SkipDir
		case entry.IsDir() || removed[path]:
			return nil
		}
		return fs.ErrExist
	}) == nil
}

func removalLines(gitDir string, items []onlyhere.Item) []string {
	const shown = 4
	if len(items) == 0 {
		return nil
	}
	lines := []string{fmt.Sprintf("refused to remove %s: it has work that exists nowhere else", gitDir)}
	for _, item := range items[:min(len(items), shown)] {
		lines = append(lines, "  "+item.String())
	}
	if more := len(items) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return append(lines,
		"commit and push the work first, or move the directory out of the way. Discarding it is for the user to do. To see it all:",
		"  cd "+text.Quote(git.RepoDir(gitDir))+" && guard status")
}
