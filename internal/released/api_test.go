package released

import (
	"go/types"
	"os"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"

	"guard.example/guard/testrepos"
)

func TestExportedAPI(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	needHistory(t)
	source := t.TempDir()
	if err := exportRelease(source); err != nil {
		t.Fatal(err)
	}
	released, current := loadAPI(t, source), loadAPI(t, testrepos.Checkout())
	for path, old := range released {
		undoMoves(old, current[path])
	}
	for path, old := range released {
		for _, change := range apidiff.Changes(old, current[path]).Changes {
			if !change.Compatible {
				t.Errorf("%s: %s", path, change.Message)
			}
		}
	}
}

// loadAPI returns the packages that others may import, by path.
func loadAPI(t *testing.T, source string) map[string]*types.Package {
	t.Helper()
	config := &packages.Config{Dir: source, Mode: packages.NeedName | packages.NeedTypes, BuildFlags: []string{"-trimpath"}, Env: append(os.Environ(), "CGO_ENABLED=0")}
	loaded, err := packages.Load(config, "./proof", "./proof/gitrepo", "./install", "./testrepos")
	if err != nil {
		t.Fatal(err)
	}
	byPath := map[string]*types.Package{}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			t.Fatalf("%s: %v", pkg.ID, pkg.Errors)
		}
		byPath[pkg.PkgPath] = pkg.Types
	}
	return byPath
}

// undoMoves declares each type that has moved to an internal package in the place of the alias that it left behind. Importers
// cannot tell the two apart. apidiff knows another package's type by its name alone: it would report the move, and compare
// neither fields nor methods.
func undoMoves(old, current *types.Package) {
	for _, name := range old.Scope().Names() {
		was, _ := old.Scope().Lookup(name).(*types.TypeName)
		is, _ := current.Scope().Lookup(name).(*types.TypeName)
		if was == nil || is == nil || was.IsAlias() || !was.Exported() {
			continue
		}
		if moved, ok := types.Unalias(is.Type()).(*types.Named); ok && strings.Contains(moved.Obj().Pkg().Path(), "/internal/") {
			*moved.Obj() = *types.NewTypeName(is.Pos(), current, name, moved)
		}
	}
}
