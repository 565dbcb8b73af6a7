package refuse

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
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
	repo, found, err := c.locate(ctx, g)
	if !found || repo.WorkTree == "" {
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
