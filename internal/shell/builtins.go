package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// builtin reads a command that changes the shell itself. It reports false for any other.
func (r *reader) builtin(s *scope, name string, args []string) (result, bool) {
	options, operands, _ := leadingOptions(args, "")
	switch name {
	case "true", ":":
	case "false":
		return silent(failed), true
	case "cd":
		return silent(r.changeDir(s, operands)), true
	case "pushd":
		from := s.dir
		status := r.changeDir(s, append(operands, unknown))
		if status != failed {
			s.pushed = append(s.pushed, from)
		}
		return result{status: status}, true
	case "popd":
		if n := len(s.pushed); n > 0 {
			s.dir, s.pushed = s.pushed[n-1], s.pushed[:n-1]
		}
	case "exit":
		s.exited = true
	case "eval":
		return r.code(s, strings.Join(args, " ")), true
	case "trap":
		if len(operands) > 1 {
			r.code(s.subshell(), operands[0])
		}
	case "source", ".":
		if len(args) > 0 {
			defer func(was bool) { s.inFile = was }(s.inFile)
			s.inFile = true
			r.code(s, r.file(resolve(s.dir, args[0])).text())
		}
		return result{}, true
	default:
		return silent(succeeded), s.setting(name, args, options, operands)
	}
	return silent(succeeded), true
}

// setting reads a builtin that sets variables or options.
func (s *scope) setting(name string, args []string, options Options, operands []string) bool {
	switch name {
	case "unset":
		s.env = s.env.Without(operands...)
		for _, name := range operands {
			s.variables[name] = expand.Variable{}
		}
	case "shift":
		s.params = slices.Concat(s.params[:1], s.params[min(2, len(s.params)):])
	case "set":
		s.errExit = (s.errExit || options.Has("-e")) && !slices.Contains(args, "+e")
		if len(args) > 0 && args[0] == "--" {
			s.params = slices.Concat(s.params[:1], operands)
		}
	case "shopt":
		if slices.Contains(operands, "dotglob") {
			s.dotGlob = options.Has("-s")
		}
	default:
		return false
	}
	return true
}

func (r *reader) changeDir(s *scope, operands []string) status {
	word := variables{scope: s}.Get("HOME").String()
	if len(operands) > 0 {
		word = operands[0]
	}
	if word == "-" {
		word = variables{scope: s}.Get("OLDPWD").String()
	}
	dir := filepath.Clean(word)
	if !filepath.IsAbs(word) {
		dir = filepath.Join(s.dir, word)
	}
	status := succeeded
	if !isKnown(word) || !isKnown(s.dir) && !filepath.IsAbs(word) {
		dir, status = unknown, unsure
	} else if !isDir(dir) {
		if !r.changed {
			return failed
		}
		status = unsure
	}
	s.set("OLDPWD", s.dir)
	s.dir = dir
	return status
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
