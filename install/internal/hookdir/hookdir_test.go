package hookdir

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/shim"
)

const usersHook = "#!/bin/sh\necho mine\n"

// withUsersHook returns a hooks directory that has a pre-push, and the path of that.
func withUsersHook(t *testing.T) (Dir, string) {
	t.Helper()
	t.Parallel()
	d := Dir{Plan: fsplan.New(), Path: filepath.Join(t.TempDir(), "hooks"), Role: shim.Clone}
	d.Plan.Write(d.path("pre-push"), "hook", usersHook, 0o755)
	mustApply(t, &d)
	return d, d.path("pre-push")
}

// apply applies the directory's plan, and gives it a new one.
func apply(d *Dir) error {
	steps, err := d.Plan.Finish()
	d.Plan = fsplan.New()
	return errors.Join(err, fsplan.Apply(steps))
}

func mustApply(t *testing.T, d *Dir) {
	t.Helper()
	if err := apply(d); err != nil {
		t.Fatal(err)
	}
}

func TestAHookIsChainedAndComesBack(t *testing.T) {
	d, path := withUsersHook(t)
	d.Install("/bin/guard")
	mustApply(t, &d)
	if front, chained := d.Plan.Read(path), d.chainedHook("pre-push"); !IsShim(front) || IsEditedShim(front) || chained.Data != usersHook {
		t.Fatalf("the hook is %+v, and the chained one %+v", front, chained)
	}
	if d.Install("/bin/guard"); len(d.Plan.Replacements()) > 0 {
		t.Fatalf("a second install plans %+v", d.Plan.Replacements())
	}
	d.Withdraw()
	mustApply(t, &d)
	if left := slices.Concat(d.Plan.Names(filepath.Dir(d.Path)), d.Plan.Names(d.Path)); d.Plan.Read(path).Data != usersHook || !slices.Equal(left, []string{"hooks", "pre-push"}) {
		t.Fatalf("Withdraw left %q, and the hook %q", left, d.Plan.Read(path).Data)
	}
}

func TestLinesAddedToAShimOutliveIt(t *testing.T) {
	d, _ := withUsersHook(t)
	path := d.path("reference-transaction")
	d.Install("/bin/guard")
	d.Plan.Write(path, "edit", d.Plan.Read(path).Data+"echo added\n", 0o755)
	mustApply(t, &d)
	if got := EditedShim(d.Path, shim.CloneTransaction); got != path {
		t.Fatalf("the edited shim is %q", got)
	}
	d.Install("/bin/guard")
	if f := d.Plan.Read(path); IsEditedShim(f) || !strings.HasSuffix(f.Data, endLine+"echo added\n") {
		t.Fatalf("the shim is\n%s", f.Data)
	}
	if d.Withdraw(); d.Plan.Read(path).Data != "#!/bin/sh\necho added\n" {
		t.Fatalf("Withdraw leaves %q", d.Plan.Read(path).Data)
	}
}

func TestAHookThatChangesDuringPlanningIsNotChained(t *testing.T) {
	d, path := withUsersHook(t)
	d.Plan.Read(path)
	if err := os.WriteFile(path, []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	d.Install("/bin/guard")
	if err := apply(&d); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Fatalf("got %v, want a changed hook", err)
	}
}
