package shell

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"guard.example/guard/internal/git"
)

// Reach is what a command may destroy. It errs on the side of more.
type Reach struct {
	// Paths are the directories that calls run in, and the paths that they may change or remove. All are absolute and exist.
	// A call that is known only to read adds none, unless another may be given its output.
	Paths []string
	// Subtrees are those of the paths under which it may remove or overwrite ignored files, or work in nested repositories,
	// without naming them.
	Subtrees []string
}

// Reach returns what the command may destroy.
func (s Script) Reach() Reach {
	deadline := time.Now().Add(maxTime)
	named, subtrees := newPathSet(deadline), newPathSet(deadline)
	vague := s.partial || slices.Contains(s.written, "")
	named.add("/", s.written...)
	for _, c := range s.Calls {
		if c.OnlyReads() {
			continue
		}
		dir, places := c.Dir, append([]string{"."}, c.Args...)
		if g, isGit := c.Git(); isGit {
			dir, places = g.Dir, g.places()
		}
		named.add(dir, places...)
		roots := c.subtrees()
		subtrees.add(dir, roots...)
		vague = vague || !isKnown(c.Program) || len(roots) > 0 && !isKnown(dir+" "+strings.Join(roots, " "))
	}
	for _, code := range s.unreadCode {
		words := append(code.words(), ".")
		named.add(code.dir, words...)
		if code.mentions(destructiveNames) {
			subtrees.add(code.dir, words...)
		} else if code.mentions(listingNames) {
			subtrees.addPath(topAround(code.dir))
		}
	}
	for _, dir := range s.unreadProgramDirs {
		subtrees.addPath(topAround(dir))
	}
	if vague || time.Now().After(deadline) {
		subtrees.addPath(topAround(s.dir))
		maps.Copy(subtrees.paths, named.paths)
		// What is not known may be what one of the readers prints.
		for _, c := range s.Calls {
			named.add(c.Dir, c.Args...)
		}
	}
	maps.Copy(named.paths, subtrees.paths)
	return Reach{Paths: slices.Sorted(maps.Keys(named.paths)), Subtrees: slices.Sorted(maps.Keys(subtrees.paths))}
}

// topAround returns the top of the work tree that a directory is in, or "".
func topAround(dir string) string {
	if !isKnown(dir) {
		return ""
	}
	at, _ := git.Locate(dir)
	return at.Top
}

type pathSet struct {
	paths    map[string]bool
	tried    map[wordInDir]bool
	deadline time.Time
}

type wordInDir struct{ word, dir string }

func newPathSet(deadline time.Time) pathSet {
	return pathSet{paths: map[string]bool{}, tried: map[wordInDir]bool{}, deadline: deadline}
}

// maxPath is Linux's PATH_MAX.
const maxPath = 4096

// add adds whatever exists of what the words may name.
func (s pathSet) add(dir string, words ...string) {
	for _, word := range words {
		if len(word) > maxPath || s.tried[wordInDir{word, dir}] || time.Now().After(s.deadline) {
			continue
		}
		s.tried[wordInDir{word, dir}] = true
		if _, value, hasValue := strings.Cut(word, "="); hasValue {
			s.add(dir, value)
		}
		if len(word) > 2 && word[0] == '-' && word[1] != '-' {
			s.addPath(resolve(dir, word[2:]))
		}
		if before, _, isUnknown := strings.Cut(word, unknown); isUnknown {
			word, _ = filepath.Split(before)
		}
		s.addPath(resolve(dir, word))
	}
}

func (s pathSet) addPath(path string) {
	info, err := os.Lstat(path)
	if err != nil {
		return
	}
	s.paths[path] = true
	if info.Mode()&os.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			s.paths[target] = true
		}
	}
}

var readers = []string{
	"cat", "ls", "grep", "egrep", "fgrep", "rg", "ag", "head", "tail", "wc", "echo", "printf", "pwd", "which", "type", "test", "[",
	"stat", "file", "du", "df", "diff", "cmp", "cut", "tr", "nl", "od", "less", "more", "jq", "date", "whoami", "id", "uname",
	"hostname", "printenv", "basename", "dirname", "realpath", "readlink", "sleep", "seq", "ps", "md5sum", "sha1sum", "sha256sum",
	"shasum", "tac", "column", "wait", "read", "return", "break", "continue",
}

// OnlyReads reports whether the program is known to change no file.
func (c Call) OnlyReads() bool {
	if g, isGit := c.Git(); isGit {
		return g.onlyReads()
	}
	if oneOf(c.Program, "sed", "sort") {
		options, _ := ParseOptions(c.Args, "-e= --in-place --output=")
		return !options.Has("-i", "-I", "--in-place", "-o", "--output")
	}
	return slices.Contains(readers, c.Program)
}

// subtrees returns the words that name what the call may reach as a whole.
func (c Call) subtrees() []string {
	if g, isGit := c.Git(); isGit {
		return g.subtrees()
	}
	switch {
	case oneOf(c.Program, "mv", "cp", "ln", "install"):
		return c.copyTargets()
	case oneOf(c.Program, "rm", "shred", "truncate", "unlink", "tee", "sed", "dd", "find", "rsync", "rimraf", "trash", "trash-put"):
		return c.directoryWords(c.Args)
	case oneOf(c.Program, "tar", "unzip", "cpio", "7z", "ditto", "patch"),
		slices.ContainsFunc(c.Args, func(word string) bool { return oneOf(word, "clean", "distclean", "--clean", "--delete") }):
		return append([]string{"."}, c.Args...)
	}
	return nil
}

// directoryWords returns the words that name a directory, or that may.
func (c Call) directoryWords(words []string) []string {
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		return word == "" || isKnown(word) && c.Path(word) != "" && !isDir(c.Path(word))
	})
}

// copyTargets leaves out the directory that files are put into, which may be /tmp or the home directory.
func (c Call) copyTargets() (words []string) {
	sources, into := c.copyOperands()
	if len(sources) == 0 || !isKnown(strings.Join(c.Args, "")+c.Dir) {
		return c.directoryWords(c.Args)
	}
	for _, source := range sources {
		words = append(words, into+"/"+filepath.Base(source))
		if c.Program == "cp" && strings.HasSuffix(source, "/") {
			words = append(words, into) // BSD's cp then copies what is in the directory.
		}
	}
	if c.Program == "cp" {
		return words
	}
	return append(words, c.directoryWords(sources)...) // A later call may remove them under their new names.
}

func (u unreadCode) words() []string {
	text := u.text[:min(len(u.text), maxText)]
	words := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("'\"`()[]{},;<>|&=", c) })
	for _, quote := range []string{`"`, `'`} {
		words = append(words, strings.Split(text, quote)...) // A quoted path may have spaces in it.
	}
	// In code these are far more often operators than paths.
	return slices.DeleteFunc(words, func(word string) bool { return strings.Trim(word, "/") == "" })
}

// destructiveNames are those under which other languages remove files or start programs.
var destructiveNames = []string{
	"rmtree", "remove", "unlink", "rmSync", "rmdir", "rm_r", "rm(", "rimraf", "rename", "replace(", "copytree", "move(", "truncate",
	"system", "subprocess", "popen", "exec", "spawn",
}

// listingNames are those under which they come upon files that they do not name.
var listingNames = []string{"glob", "walk", "listdir", "scandir", "iterdir", "readdir"}

func (u unreadCode) mentions(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(u.text, name) })
}
