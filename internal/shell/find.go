package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/pattern"
)

// maxFound is how many files a find is tried on. The git directories among them come first.
const maxFound = 20_000

// found is a file that find has come to, under the name that find gives it.
type found struct {
	name   string
	mode   fs.FileMode
	depth  int
	pruned bool
}

// test is part of find's expression. It is unsure of what it does not look at, such as a file's age.
type test func(*found) status

// action is a -print, a -delete or an -exec, and the files that it is sure to get.
type action struct {
	name    string
	command []string
	files   []string
}

// finder is one run of find.
type finder struct {
	// args are the words that have yet to be parsed.
	args               []string
	minDepth, maxDepth int
	actions            []*action
}

// find reads the commands that find would run. Its -delete counts as an rm -d.
func (r *reader) find(s *scope, args []string) result {
	for len(args) > 0 && oneOf(args[0], "-H", "-L", "-P") {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(word string) bool { return strings.HasPrefix(word, "-") || oneOf(word, "(", "!") })
	if end < 0 {
		end = len(args)
	}
	roots, dir := args[:end], s.dir
	if len(roots) == 0 {
		roots = []string{"."}
	}
	f := &finder{args: args[end:], maxDepth: maxFound}
	expression := f.or()
	if len(f.actions) == 0 {
		expression = both(expression, f.act("-print", nil))
	}
	walk := sync.OnceFunc(func() { f.walk(r, dir, roots, expression) })
	var printed []output
	for _, a := range f.actions {
		if a.name == "-print" {
			printed = append(printed, func() string { walk(); return strings.Join(append(a.files, unknown), "\n") })
			continue
		}
		printed = append(printed, nil)
		if len(a.command) == 0 || (Call{Program: a.command[0], Args: a.command[1:]}).OnlyReads() {
			continue
		}
		r.script.Calls = append(r.script.Calls, Call{Dir: dir, Env: s.env, Program: "find", Args: roots, Doubtful: s.isDoubtful()})
		walk()
		if i := slices.Index(a.command, "{}"); i > 0 && (a.command[0] == "rm" || i == len(a.command)-1 && a.name == "+") {
			r.run(s.child(), slices.Concat(a.command[:i], a.files, []string{unknown}, a.command[i+1:]))
		} else {
			r.runEach(s, a.command, "{}", append(a.files, unknown))
		}
	}
	return result{out: concat(printed...)}
}

func (f *finder) walk(r *reader, dir string, roots []string, expression test) {
	var inGit, others []found
	for _, root := range roots {
		if info, err := os.Lstat(resolve(dir, root)); err == nil {
			others = append(others, found{name: root, mode: info.Mode()})
		}
	}
	for range maxFound {
		queue := &others
		if len(inGit) > 0 {
			queue = &inGit
		}
		if len(*queue) == 0 || r.spent() {
			return
		}
		file := (*queue)[0]
		*queue = (*queue)[1:]
		if file.depth >= f.minDepth {
			expression(&file)
		}
		if !file.mode.IsDir() || file.pruned || file.depth >= f.maxDepth {
			continue
		}
		if filepath.Base(file.name) == ".git" {
			queue = &inGit
		}
		entries, _ := readDir(resolve(dir, file.name)) // find, too, goes on without them.
		for _, entry := range entries {
			name := strings.TrimSuffix(file.name, "/") + "/" + entry.Name()
			*queue = append(*queue, found{name: name, mode: entry.Type(), depth: file.depth + 1})
		}
	}
}

func (f *finder) next() (word string) {
	if len(f.args) > 0 {
		word, f.args = f.args[0], f.args[1:]
	}
	return word
}

func (f *finder) at(words ...string) bool {
	return len(f.args) > 0 && slices.Contains(words, f.args[0])
}

func (f *finder) or() test {
	left := f.and()
	for f.at("-o", "-or") {
		f.next()
		left = not(both(not(left), not(f.and())))
	}
	return left
}

func (f *finder) and() test {
	all := always(succeeded)
	for len(f.args) > 0 && !f.at("-o", "-or", ")") {
		all = both(all, f.primary())
	}
	return all
}

func (f *finder) primary() test {
	switch word := f.next(); word {
	case "!", "-not":
		return not(f.primary())
	case "(":
		defer f.next()
		return f.or()
	case "-a", "-and", "-depth", "-xdev", "-mount", "-true":
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next()) // find rejects what is no number.
	case "-maxdepth":
		f.maxDepth, _ = strconv.Atoi(f.next())
	case "-name", "-iname", "-path", "-ipath", "-wholename":
		return named(word, f.next())
	case "-type":
		return ofType(f.next())
	case "-prune":
		return func(file *found) status { file.pruned = true; return succeeded }
	case "-print", "-print0":
		return f.act("-print", nil)
	case "-delete":
		return f.act(word, []string{"rm", "-d", "--", "{}"})
	case "-exec", "-execdir", "-ok", "-okdir":
		var command []string
		for len(f.args) > 0 && !f.at(";", "+") {
			command = append(command, f.next())
		}
		return both(f.act(f.next(), command), always(unsure))
	default:
		return always(unsure)
	}
	return always(succeeded)
}

func (f *finder) act(name string, command []string) test {
	a := &action{name: name, command: command}
	f.actions = append(f.actions, a)
	return func(file *found) status {
		a.files = append(a.files, file.name)
		return succeeded
	}
}

func always(s status) test { return func(*found) status { return s } }

// both tries the second test only where the first is sure to hold, so that an action gets no file in doubt.
func both(first, second test) test {
	return func(file *found) status {
		if s := first(file); s != succeeded {
			return s
		}
		return second(file)
	}
}

func not(t test) test {
	return func(file *found) status {
		if s := t(file); s != unsure {
			return holds(s == failed)
		}
		return unsure
	}
}

func holds(condition bool) status {
	if condition {
		return succeeded
	}
	return failed
}

func named(option, glob string) test {
	mode := pattern.EntireString
	if strings.HasPrefix(option, "-i") {
		mode |= pattern.NoGlobCase
	}
	matches, ok := matcher(glob, mode)
	if !ok {
		return always(unsure)
	}
	return func(file *found) status {
		if oneOf(option, "-name", "-iname") {
			return holds(matches(filepath.Base(file.name)))
		}
		return holds(matches(file.name))
	}
}

func matcher(glob string, mode pattern.Mode) (func(string) bool, bool) {
	source, err := pattern.Regexp(glob, mode)
	if err != nil || !isKnown(glob) {
		return nil, false
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, false
	}
	return compiled.MatchString, true
}

func ofType(letters string) test {
	return func(file *found) status {
		return holds(file.mode.IsDir() && strings.Contains(letters, "d") || file.mode.IsRegular() && strings.Contains(letters, "f") ||
			file.mode&fs.ModeSymlink != 0 && strings.Contains(letters, "l"))
	}
}
