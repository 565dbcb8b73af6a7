package shell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"guard.example/guard/internal/git"
)

// scope is the state of one shell process.
type scope struct {
	dir       string
	pushed    []string
	env       git.Env
	variables map[string]expand.Variable
	functions map[string]*syntax.Stmt
	// params starts with $0.
	params []string
	stdin  output

	dotGlob, errExit, exited bool
	// conditional says that the code being read may not run, and inFile that it is not in the command itself.
	conditional, inFile, doubtful bool
}

func newScope(dir string, env git.Env) *scope {
	return &scope{dir: dir, env: env, variables: map[string]expand.Variable{}, functions: map[string]*syntax.Stmt{}, params: []string{"sh"}}
}

// subshell returns a copy whose changes stay its own.
func (s *scope) subshell() *scope {
	sub := *s
	sub.pushed = slices.Clone(s.pushed)
	sub.variables = maps.Clone(s.variables)
	sub.functions = maps.Clone(s.functions)
	return &sub
}

// child returns the state of a new process, which inherits only what is exported.
func (s *scope) child() *scope {
	child := newScope(s.dir, s.env)
	child.stdin = s.stdin
	child.inFile = s.inFile
	child.doubtful = s.isDoubtful()
	return child
}

// isDoubtful tells the branches of a script, most of which do not run, from those that the command spells out.
func (s *scope) isDoubtful() bool { return s.doubtful || s.inFile && s.conditional }

func (s *scope) set(name, value string) {
	if len(value) > maxText {
		value = unknown
	}
	s.variables[name] = stringVariable(value)
	if s.exports(name) {
		s.export(name, value)
	}
}

func (s *scope) exports(name string) bool {
	return slices.ContainsFunc(s.env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}

func (s *scope) export(name, value string) { s.env = s.env.Without(name).With(name + "=" + value) }

func stringVariable(value string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// variables is a scope as one word sees it.
type variables struct {
	*scope
	// optional are the names that the word has a default for, as in ${name:-default}.
	optional []string
}

// Get takes a variable that it has not seen for unknown rather than empty: the agent's shell may have more than the hook.
func (v variables) Get(name string) expand.Variable {
	switch name {
	case "PWD":
		return stringVariable(v.dir)
	case "@", "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: v.params[1:]}
	case "#":
		return stringVariable(strconv.Itoa(len(v.params) - 1))
	case "BASH_SOURCE":
		return stringVariable(v.params[0])
	}
	if n, err := strconv.Atoi(name); err == nil {
		if n >= 0 && n < len(v.params) {
			return stringVariable(v.params[n])
		}
		return expand.Variable{}
	}
	variable, assigned := v.variables[name]
	switch {
	case assigned, name == "IFS":
		return variable
	case v.exports(name):
		return stringVariable(v.env.Value(name))
	case slices.Contains(v.optional, name):
		return expand.Variable{}
	}
	return stringVariable(unknown)
}

func (v variables) Each(func(string, expand.Variable) bool) {}
