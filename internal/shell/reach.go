package shell

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Reach is what a command may destroy. It errs on the side of more.
type Reach struct {
	// Paths are the directories that calls run in, and the paths that they may change or remove. All are absolute and exist.
	// A call that is known only to read adds none.
	Paths []string
	// Wide says that the command may remove or overwrite ignored files, or work in nested repositories, without naming them.
	Wide bool
}

// Reach returns what the command may destroy.
func (s Script) Reach() Reach {
	found := pathSet{paths: map[string]bool{}, tried: map[passage]bool{}, deadline: time.Now().Add(maxTime)}
	wide := s.partial || slices.Contains(s.written, "")
	found.add("/", s.written...)
	for _, c := range s.Calls {
		if c.OnlyReads() {
			continue
		}
		wide = wide || c.wide()
		if g, isGit := c.Git(); isGit {
			found.add(g.Dir, g.places()...)
		} else {
			found.add(c.Dir, ".")
			found.add(c.Dir, c.Args...)
		}
	}
	for _, p := range s.passages {
		wide = wide || p.wide()
		found.add(p.dir, ".")
		found.add(p.dir, p.words()...)
	}
	return Reach{Paths: slices.Sorted(maps.Keys(found.paths)), Wide: wide || time.Now().After(found.deadline)}
}

type pathSet struct {
	paths    map[string]bool
	tried    map[passage]bool
	deadline time.Time
}

// maxPath is Linux's PATH_MAX.
const maxPath = 4096

// add adds whatever exists of what the words may name.
func (s pathSet) add(dir string, words ...string) {
	for _, word := range words {
		if len(word) > maxPath || s.tried[passage{word, dir}] || time.Now().After(s.deadline) {
			continue
		}
		s.tried[passage{word, dir}] = true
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

const readers = `cat ls grep egrep fgrep rg ag head tail wc echo printf pwd which type test [ stat file du df diff cmp cut tr nl od less more
	jq date whoami id uname hostname printenv basename dirname realpath readlink sleep seq ps md5sum sha1sum sha256sum shasum tac column
	wait read return break continue`

// OnlyReads reports whether the program is known to change no file.
func (c Call) OnlyReads() bool {
	if g, isGit := c.Git(); isGit {
		return g.onlyReads()
	}
	if oneOf(c.Program, "sed sort") {
		options, _ := ParseOptions(c.Args, "-e= --in-place --output=")
		return !options.Has("-i", "-I", "--in-place", "-o", "--output")
	}
	return oneOf(c.Program, readers)
}

func (c Call) wide() bool {
	if g, isGit := c.Git(); isGit {
		return g.wide()
	}
	// A program that is given a whole directory, or a path that is not known, may reach any file.
	vague := func(word string) bool { return !Known(word) || c.Path(word) == "" && word != "" || isDir(c.Path(word)) }
	switch {
	case c.Program == "rm":
		options, operands := ParseOptions(c.Args, "--recursive")
		return options.Has("-r", "-R", "--recursive") || slices.ContainsFunc(operands, vague)
	case oneOf(c.Program, "mv cp ln install shred truncate unlink tee sed dd"):
		return slices.ContainsFunc(c.Args, vague)
	}
	return !Known(c.Program) || oneOf(c.Program, "find rsync rimraf trash trash-put tar unzip cpio 7z ditto patch") ||
		slices.ContainsFunc(c.Args, func(word string) bool { return oneOf(word, "clean distclean --clean --delete") })
}

func (p passage) words() []string {
	text := p.text[:min(len(p.text), maxText)]
	words := strings.FieldsFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("'\"`()[]{},;<>|&=", c) })
	for _, quote := range []string{`"`, `'`} {
		words = append(words, strings.Split(text, quote)...) // A quoted path may have spaces in it.
	}
	// In code these are far more often operators than paths.
	return slices.DeleteFunc(words, func(word string) bool { return strings.Trim(word, "/") == "" })
}

// wide looks for the names under which other languages remove files or start programs.
func (p passage) wide() bool {
	const names = `rmtree remove unlink rmSync rmdir rm_r rm( rimraf rename replace( copytree move( truncate system subprocess popen exec spawn`
	for name := range strings.FieldsSeq(names) {
		if strings.Contains(p.text, name) {
			return true
		}
	}
	return false
}
