package repos

import (
	"slices"
	"testing"

	"guard.example/guard/testrepos"
)

func TestMain(m *testing.M) { testrepos.Main(m) }

func TestFindFollowsLinksButNotUpwards(t *testing.T) {
	t.Parallel()
	top := testrepos.New(t).At("top")
	top.Sh(`for r in root/a.git disk/b.git outside.git; do git init -q --bare $r; done; git init -q root/clone
		ln -s ../disk root/disk; ln -s a.git root/again.git; ln -s .. root/up`)
	found, err := Find(t.Context(), top.Path("root"))
	if want := []string{top.Path("disk/b.git"), top.Path("root/a.git"), top.Path("root/clone/.git")}; err != nil || !slices.Equal(found, want) {
		t.Fatalf("got %q, %v, want %q", found, err, want)
	}
}
