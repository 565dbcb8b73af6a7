package git

import (
	"path/filepath"
	"strings"
)

// WithAlternate returns a Git that can also read the objects of another repository. It is not for writing: git would leave
// out, and touch, the objects that it finds there.
func (g Git) WithAlternate(gitDir string) Git {
	const variable = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
	return g.With(variable + "=" + strings.TrimPrefix(g.Env.Value(variable)+":"+quoteAlternate(gitDir), ":"))
}

// quoteAlternate names a repository's objects. In double quotes, a path may hold the colon that separates alternates.
func quoteAlternate(gitDir string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(gitDir, "objects")) + `"`
}
