package shell

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// follow looks for the code behind a call: a script, a make target, a package's script or another language's text.
func (r *reader) follow(s *scope, c Call, path string) {
	child := s.child()
	child.inFile = true
	switch {
	case isInterpreter(c.Program):
		texts := append([]string{s.stdin.text()}, c.Args...)
		options, operands, _ := leadingOptions(c.Args, "-c= -e= -m=")
		if len(operands) > 0 {
			script := r.file(c.Path(operands[0])).text()
			if texts = append(texts, script); script != unknown && len(options.Values("-c", "-e", "-m")) == 0 {
				r.script.opaque = append(r.script.opaque, c.Dir) // What it imports is not read.
			}
		}
		for _, code := range options.Values("-c", "-e") {
			r.inline(s, code)
		}
		r.script.passages = append(r.script.passages, passage{strings.Join(texts, "\n"), c.Dir})
	case oneOf(c.Program, "make gmake"):
		r.makeTargets(child, c.Args)
	case oneOf(c.Program, "npm pnpm yarn bun"):
		r.packageScripts(child, c.Args)
	case strings.Contains(path, "/") && r.executable(s, c, path):
	case oneOf(c.Program, "git rm mv cp"):
	default:
		// Many programs run their arguments, as uv run and direnv exec do. Some run them on another machine.
		if i := slices.IndexFunc(c.Args, func(word string) bool {
			return oneOf(word, "git rm find make rsync") || oneOf(word, shells) || isInterpreter(word)
		}); i >= 0 && i < len(c.Args)-1 {
			child.doubtful = true
			r.run(child, c.Args[i:])
		}
	}
}

func isInterpreter(program string) bool {
	return oneOf(strings.TrimRight(program, "0123456789."), "python pypy node nodejs deno tsx perl ruby php lua awk gawk fish pwsh")
}

// executable reads the program if it is a script, and reports whether it is.
func (r *reader) executable(s *scope, c Call, path string) bool {
	text := r.file(c.Path(path)).text()
	first, _, _ := strings.Cut(text, "\n")
	isShell := func(word string) bool { return oneOf(filepath.Base(word), shells) }
	if text != unknown && (!strings.HasPrefix(first, "#!") || slices.ContainsFunc(strings.Fields(first), isShell)) {
		r.shell(s, append([]string{"--", path}, c.Args...))
		return true
	}
	if !filepath.IsAbs(path) || topAround(path) != "" {
		r.script.opaque = append(r.script.opaque, c.Dir)
	}
	if text != unknown {
		r.script.passages = append(r.script.passages, passage{text, c.Dir})
	}
	return text != unknown
}

// makeTargets reads the recipes of the targets and of their prerequisites. It knows only rules that are written out.
func (r *reader) makeTargets(s *scope, args []string) {
	options, targets := ParseOptions(args, "-C= --directory= -f= --file=")
	for _, dir := range options.Values("-C", "--directory") {
		s.dir = enter(s.dir, dir)
	}
	makefile := unknown
	for _, name := range append(options.Values("-f", "--file"), "GNUmakefile", "makefile", "Makefile") {
		if makefile == unknown {
			makefile = r.file(resolve(s.dir, name)).text()
		}
	}
	rules, first := parseMakefile(makefile)
	// These, and most options, such as -n, leave it open which recipes run, and where.
	openEnded := regexp.MustCompile(`(?m)^ *(ifn?(eq|def)|define|\.ONESHELL)\b`)
	s.doubtful = s.doubtful || openEnded.MatchString(makefile) || slices.ContainsFunc(options, func(o Option) bool {
		return !oneOf(o.Name, "-C --directory -f --file -s -k -j")
	})
	if !slices.ContainsFunc(targets, func(target string) bool { return rules[target] != nil }) {
		s.doubtful = s.doubtful || len(targets) > 0
		targets = append(targets, first)
	}
	variable := regexp.MustCompile(`\$\$|\$[({]\w+[)}]`)
	for ; len(targets) > 0 && !r.spent(); targets = targets[1:] {
		rule := rules[targets[0]]
		if rule == nil {
			continue
		}
		delete(rules, targets[0])
		targets = append(targets, rule.prerequisites...)
		_, err := os.Lstat(resolve(s.dir, targets[0]))
		s.doubtful = s.doubtful || err == nil // The file may be up to date.
		for _, line := range rule.recipe {
			sub := s.subshell()
			sub.doubtful = sub.doubtful || strings.Contains(strings.ReplaceAll(line, "$$", ""), "$")
			r.code(sub, variable.ReplaceAllStringFunc(line, func(use string) string {
				if use == "$$" {
					return "$"
				}
				return strings.ToLower(strings.Trim(use, "$(){}")) // $(RM), $(GIT) and $(MAKE) are named after what they hold.
			}))
		}
	}
}

type rule struct {
	prerequisites, recipe []string
}

func parseMakefile(text string) (rules map[string]*rule, first string) {
	rules = map[string]*rule{}
	current := &rule{}
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		if strings.HasPrefix(line, "\t") {
			current.recipe = append(current.recipe, strings.TrimLeft(line, "\t @+-"))
			continue
		}
		targets, rest, isRule := strings.Cut(line, ":")
		if !isRule || strings.ContainsAny(targets, "=#") || strings.HasPrefix(rest, "=") {
			continue
		}
		prerequisites, recipe, _ := strings.Cut(rest, ";")
		current = &rule{prerequisites: strings.Fields(prerequisites), recipe: []string{recipe}}
		for target := range strings.FieldsSeq(targets) {
			if earlier := rules[target]; earlier != nil && earlier != current && len(earlier.recipe)+len(earlier.prerequisites) < maxCalls {
				current.prerequisites, current.recipe = append(current.prerequisites, earlier.prerequisites...), append(current.recipe, earlier.recipe...)
			}
			if rules[target] = current; first == "" && !strings.HasPrefix(target, ".") {
				first = target
			}
		}
	}
	return rules, first
}

func (r *reader) packageScripts(s *scope, args []string) {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	if json.Unmarshal([]byte(r.file(resolve(s.dir, "package.json")).text()), &manifest) != nil {
		return
	}
	// An option may choose another package, and a word after another command may be anything.
	s.doubtful = s.doubtful || len(args) != 2 || !oneOf(args[0], "run run-script")
	for _, name := range args {
		for _, prefix := range []string{"pre", "", "post"} {
			if script := manifest.Scripts[prefix+name]; script != "" {
				r.code(s.subshell(), script)
			}
		}
	}
}
