package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env is a process environment, in the form of os.Environ. A later entry overrules an earlier one.
type Env []string

// repositoryVariables tie git to one repository, work tree or quarantine.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_SHALLOW_FILE", "GIT_NAMESPACE",
}

// Value returns a variable's value, or "" if it is not set.
func (e Env) Value(name string) string {
	prefix := name + "="
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, prefix); ok {
			return value
		}
	}
	return ""
}

// With returns a copy with more variables, each written NAME=VALUE.
func (e Env) With(variables ...string) Env { return slices.Concat(e, variables) }

// Without returns a copy that lacks the named variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// Namespace returns what stands before the names of the refs that a push reaches, which git gives to hooks without it.
func (e Env) Namespace() string {
	var prefix strings.Builder
	for name := range strings.FieldsFuncSeq(e.Value("GIT_NAMESPACE"), func(r rune) bool { return r == '/' }) {
		prefix.WriteString("refs/namespaces/" + name + "/")
	}
	return prefix.String()
}

// LendsObjects reports whether git may find objects by this environment that the repository itself lacks.
func (e Env) LendsObjects() bool {
	return e.Value("GIT_OBJECT_DIRECTORY") != "" || e.Value("GIT_ALTERNATE_OBJECT_DIRECTORIES") != ""
}

// LookPath returns the first program of that name on PATH, or "" if there is none.
func (e Env) LookPath(program string) string {
	for _, dir := range filepath.SplitList(e.Value("PATH")) {
		// A relative entry would let a work tree supply its own git.
		if !filepath.IsAbs(dir) {
			continue
		}
		path := filepath.Join(dir, program)
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}

// LookBeside is LookPath, but first looks in the directories of other programs.
func (e Env) LookBeside(program string, others ...string) string {
	var dirs []string
	for _, other := range others {
		dirs = append(dirs, filepath.Dir(other))
	}
	return e.With("PATH=" + strings.Join(append(dirs, e.Value("PATH")), string(filepath.ListSeparator))).LookPath(program)
}
