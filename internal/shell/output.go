package shell

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"mvdan.cc/sh/v3/expand"

	"guard.example/guard/internal/git"
)

// output is what a command prints. It is worked out only if another command uses it. That of nil is unknown.
type output func() string

func literal(text string) output { return func() string { return text } }

func (o output) text() string {
	if o == nil {
		return unknown
	}
	return o()
}

// lines returns the lines that are not empty. A NUL ends one too.
func (o output) lines() []string {
	return strings.FieldsFunc(o.text(), func(c rune) bool { return c == '\n' || c == 0 })
}

func concat(outputs ...output) output {
	return sync.OnceValue(func() string {
		var all strings.Builder
		for _, o := range outputs {
			if all.WriteString(o.text()); all.Len() > maxText {
				return unknown
			}
		}
		return all.String()
	})
}

// file returns what a file would hold by now.
func (r *reader) file(path string) output {
	if content, written := r.files[path]; written {
		return content
	}
	return func() string { return readFile(path) }
}

// readFile returns the text of a regular file. That of any other, or of a large or binary one, is unknown.
func readFile(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxText {
		return unknown
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return unknown
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxText))
	if err != nil || slices.Contains(content, 0) {
		return unknown
	}
	return string(content)
}

// readDir is os.ReadDir, which cannot block on a named pipe since it opens only directories.
func readDir(dir string) ([]fs.DirEntry, error) {
	if !isKnown(dir) {
		return nil, fs.ErrNotExist
	}
	return os.ReadDir(dir)
}

// printed returns the output of the few programs that commands use to name a path.
func (r *reader) printed(s *scope, c Call) output {
	options, operands := ParseOptions(c.Args, "")
	switch {
	case c.Program == "echo":
		_, words, _ := leadingOptions(c.Args, "")
		if len(options) > 0 && !oneOf(options[0].Name, "-n", "-e") {
			words = c.Args
		}
		return literal(strings.Join(words, " ") + "\n")
	case c.Program == "printf" && len(c.Args) > 0:
		return func() string { return printf(c.Args[0], c.Args[1:]) }
	case c.Program == "pwd":
		return literal(c.Dir + "\n")
	case c.Program == "cat" && len(c.Args) == 0:
		return s.stdin
	case c.Program == "ls" && len(operands) == 0 && !options.Has("-l", "-d", "-R"):
		return func() string { return list(c.Dir, options.Has("-a", "-A")) }
	case c.Program == "git":
		return c.revParsed
	case len(operands) != 1 || !isKnown(operands[0]):
		return nil
	}
	switch c.Program {
	case "cat":
		return r.file(c.Path(operands[0]))
	case "which":
		return literal(operands[0] + "\n")
	case "dirname":
		return literal(filepath.Dir(filepath.Clean(operands[0])) + "\n")
	case "basename":
		return literal(filepath.Base(operands[0]) + "\n")
	case "realpath", "readlink":
		return literal(enter(c.Dir, operands[0]) + "\n")
	}
	return nil
}

func printf(format string, args []string) string {
	var all strings.Builder
	for {
		text, used, err := expand.Format(nil, format, append([]string{}, args...))
		all.WriteString(text)
		if err != nil || all.Len() > maxText {
			return unknown
		}
		args = args[min(used, len(args)):]
		if used == 0 || len(args) == 0 {
			return all.String()
		}
	}
}

func list(dir string, hidden bool) string {
	entries, err := readDir(dir)
	if err != nil {
		return unknown
	}
	var names strings.Builder
	for _, entry := range entries {
		if hidden || !strings.HasPrefix(entry.Name(), ".") {
			names.WriteString(entry.Name() + "\n")
		}
	}
	return names.String()
}

// revParsed answers git rev-parse about the work tree that it runs in.
func (c Call) revParsed() string {
	g, _ := c.Git()
	if g.Command != "rev-parse" || len(g.Args) != 1 || g.Env.Value("GIT_DIR") != "" {
		return unknown
	}
	if !isKnown(g.Dir) {
		return unknown
	}
	at, found := git.Locate(g.Dir)
	tree, _ := git.WorkTreeAt(at.Top)
	answer := map[string]string{
		"--show-toplevel": at.Top, "--git-common-dir": at.CommonDir, "--git-dir": tree.GitDir, "--absolute-git-dir": tree.GitDir,
	}[g.Args[0]]
	if !found || answer == "" {
		return unknown
	}
	return answer + "\n"
}
