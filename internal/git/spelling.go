package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/proof"
)

// Lookup returns the value that git finds under each name, where it finds one. Unlike a listing it opens the ref's
// file, so on a file system that ignores case it finds refs/heads/main under refs/heads/Main.
func (g Git) Lookup(ctx context.Context, names ...proof.RefName) (map[proof.RefName]proof.ID, error) {
	answers, err := catFile(ctx, g, "--batch-check=%(objectname)", names, readAnswer)
	found := map[proof.RefName]proof.ID{}
	for i, answer := range answers {
		if id, _ := proof.ParseID(strings.TrimSpace(answer)); id != "" { // Otherwise it reads "NAME missing".
			found[names[i]] = id
		}
	}
	return found, err
}

// Folded is a ref's name as a file system that ignores case sees it.
type Folded string

// Fold returns what all spellings of a name have in common.
func Fold(name proof.RefName) Folded { return Folded(strings.ToLower(string(name))) }

// ByFoldedName groups the refs whose names differ only by case.
func ByFoldedName(refs []proof.Ref) map[Folded][]proof.Ref {
	groups := make(map[Folded][]proof.Ref, len(refs))
	for _, ref := range refs {
		groups[Fold(ref.Name)] = append(groups[Fold(ref.Name)], ref)
	}
	return groups
}

// ShareAFile reports whether refs whose names differ only by case are read from, and written to, one file.
// packed-refs can list them all even so.
func (r *Repo) ShareAFile(ctx context.Context, namespace string, spellings []proof.Ref) (bool, error) {
	if len(spellings) < 2 || r.Reftable() {
		return false, nil
	}
	if r.IgnoresCase() {
		return true, nil
	}
	// Try a spelling that no ref has. Only the directory is sure to have one: t and T may both be listed.
	name := spellings[0].Name
	other := namespace + "refs/" + strings.ToUpper(strings.TrimPrefix(string(name.Kind()), "refs/")) + name.Short()
	found, err := r.Lookup(ctx, proof.RefName(other))
	return len(found) > 0, err
}

// IgnoresCase reports whether refs are files on a file system that ignores case. git's setting dates from git init, and
// the repository may have moved since.
func (r *Repo) IgnoresCase() bool {
	return !r.Reftable() && (r.Config.Bool("core.ignorecase") || foldsCase(r.RefsDir()))
}

// foldsCase asks twice: refs/heads may be missing if all branches are packed, and Linux can ignore case in one directory alone.
func foldsCase(refsDir string) bool {
	return fspath.Same(filepath.Join(refsDir, "refs", "HEADS"), filepath.Join(refsDir, "refs", "heads")) ||
		fspath.Same(filepath.Join(refsDir, "REFS"), filepath.Join(refsDir, "refs"))
}

// PacksIgnoringCase reports, without starting git, whether the git directory of a server's hook has packed refs on a
// file system that ignores case. There a new ref can hide a packed one of another spelling, and git does not notice.
func (g Git) PacksIgnoringCase() bool {
	_, err := os.Stat(filepath.Join(g.Dir, "PACKED-REFS"))
	return err == nil
}
