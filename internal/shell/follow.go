package shell

import (
	"encoding/json"
	"path/filepath"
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
			texts = append(texts, script)
			if script != unknown && len(options.Values("-c", "-e", "-m")) == 0 {
				r.script.unreadProgramDirs = append(r.script.unreadProgramDirs, c.Dir) // What it imports is not read.
			}
		}
		for _, code := range options.Values("-c", "-e") {
			r.inline(s, code)
		}
		r.script.unreadCode = append(r.script.unreadCode, unreadCode{strings.Join(texts, "\n"), c.Dir})
	case oneOf(c.Program, "make", "gmake"):
		r.makeTargets(child, c.Args)
	case oneOf(c.Program, "npm", "pnpm", "yarn", "bun"):
		r.packageScripts(child, c.Args)
	case strings.Contains(path, "/") && r.executable(s, c, path):
	case oneOf(c.Program, "git", "rm", "mv", "cp"):
	default:
		// Many programs run their arguments, as uv run and direnv exec do. Some run them on another machine.
		if i := slices.IndexFunc(c.Args, func(word string) bool {
			return oneOf(word, "git", "rm", "find", "make", "rsync") || slices.Contains(shells, word) || isInterpreter(word)
		}); i >= 0 && i < len(c.Args)-1 {
			child.doubtful = true
			r.run(child, c.Args[i:])
		}
	}
}

var interpreters = []string{
	"python", "pypy", "node", "nodejs", "deno", "tsx", "perl", "ruby", "php", "lua", "awk", "gawk", "fish", "pwsh",
}

func isInterpreter(program string) bool {
	return slices.Contains(interpreters, strings.TrimRight(program, "0123456789."))
}

// executable reads the program if it is a script, and reports whether it is.
func (r *reader) executable(s *scope, c Call, path string) bool {
	text := r.file(c.Path(path)).text()
	first, _, _ := strings.Cut(text, "\n")
	isShell := func(word string) bool { return slices.Contains(shells, filepath.Base(word)) }
	if text != unknown && (!strings.HasPrefix(first, "#!") || slices.ContainsFunc(strings.Fields(first), isShell)) {
		r.shell(s, append([]string{"--", path}, c.Args...))
		return true
	}
	if !filepath.IsAbs(path) || topAround(path) != "" {
		r.script.unreadProgramDirs = append(r.script.unreadProgramDirs, c.Dir)
	}
	if text != unknown {
		r.script.unreadCode = append(r.script.unreadCode, unreadCode{text, c.Dir})
	}
	return text != unknown
}

func (r *reader) packageScripts(s *scope, args []string) {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	if json.Unmarshal([]byte(r.file(resolve(s.dir, "package.json")).text()), &manifest) != nil {
		return
	}
	// An option may choose another package, and a word after another command may be anything.
	s.doubtful = s.doubtful || len(args) != 2 || !oneOf(args[0], "run", "run-script")
	for _, name := range args {
		for _, prefix := range []string{"pre", "", "post"} {
			if script := manifest.Scripts[prefix+name]; script != "" {
				r.code(s.subshell(), script)
			}
		}
	}
}
