package git

import (
	"context"
	"path/filepath"
	"strings"

	"guard.example/guard/proof"
)

// Reading returns a Git that can also read the objects of another repository. It is not for writing: git would leave
// out, and touch, the objects that it finds there.
func (g Git) Reading(gitDir string) Git {
	const variable = "GIT_ALTERNATE_OBJECT_DIRECTORIES"
	return g.With(variable + "=" + strings.TrimPrefix(g.Env.Value(variable)+":"+quoteAlternate(gitDir), ":"))
}

// quoteAlternate names a repository's objects. In double quotes, a path may hold the colon that separates alternates.
func quoteAlternate(gitDir string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(filepath.Join(gitDir, "objects")) + `"`
}

// Related reports whether two commits share any history.
func (g Git) Related(ctx context.Context, a, b proof.ID) (bool, error) {
	base, err := g.query(ctx, "merge-base", string(a), string(b))
	return base != "", err
}
