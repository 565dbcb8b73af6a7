package fsplan

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/git"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// snapshot returns every path under dir.
func snapshot(t *testing.T, dir string) map[string]File {
	t.Helper()
	files := map[string]File{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			files[path], err = Read(path)
		}
		return err
	}))
	return files
}

// example plans one step of each kind in a new directory. The last is an edit of the file named settings.
func example(t *testing.T) (dir string, steps []Step) {
	t.Helper()
	t.Parallel()
	dir = t.TempDir()
	must(t, errors.Join(os.WriteFile(dir+"/old", []byte("old"), 0o750), os.Symlink("old", dir+"/link"), os.WriteFile(dir+"/settings", []byte("{}"), 0o600)))
	before, plan := snapshot(t, dir), New()
	plan.Put(dir+"/sub/moved", "copy", plan.Read(dir+"/old"))
	plan.Remove(dir+"/old", "original")
	plan.Write(dir+"/link", "file", "new", 0o644)
	plan.Remove(dir+"/absent", "nothing")
	plan.Edit(dir+"/settings", "settings", `{"a":1}`, dir+"/settings.lock")
	if names := plan.Names(dir); !slices.Equal(names, []string{"link", "settings", "sub"}) {
		t.Fatalf("the plan lists %q", names)
	}
	steps, err := plan.Finish()
	must(t, err)
	unchanged(t, dir, before)
	return dir, steps
}

func unchanged(t *testing.T, dir string, before map[string]File) {
	t.Helper()
	if now := snapshot(t, dir); !maps.Equal(now, before) {
		t.Fatalf("%s holds\n%v\nand held\n%v", dir, now, before)
	}
}

func TestAPlanDoesWhatItShows(t *testing.T) {
	dir, steps := example(t)
	var shown []string
	for _, step := range steps {
		shown = append(shown, string(step.Action)+" "+strings.TrimPrefix(step.Path, dir+"/"))
	}
	if want := []string{"create sub", "create sub/moved", "remove old", "update link", "update settings"}; !slices.Equal(shown, want) {
		t.Fatalf("got %q, want %q", shown, want)
	}
	moved := snapshot(t, dir)[dir+"/old"]
	must(t, Apply(steps))
	now := snapshot(t, dir)
	for name, want := range map[string]File{
		"sub/moved": moved, "old": {}, "settings.lock": {},
		"link":     {Exists: true, Mode: 0o644, Data: "new"},
		"settings": {Exists: true, Mode: 0o600, Data: `{"a":1}`},
	} {
		if got := now[dir+"/"+name]; !got.Same(want) {
			t.Errorf("%s is %+v, want %+v", name, got, want)
		}
	}
}

func TestAStalePlanIsRolledBack(t *testing.T) {
	for name, change := range map[string]func(path string) error{
		"content": func(path string) error { return os.WriteFile(path, []byte("[]"), 0o600) },
		"mode":    func(path string) error { return os.Chmod(path, 0o400) },
		"removed": os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			dir, steps := example(t)
			must(t, change(dir+"/settings"))
			before := snapshot(t, dir)
			if err := Apply(steps); err == nil || !strings.Contains(err.Error(), "settings has changed") {
				t.Fatalf("got %v, want a changed file", err)
			}
			unchanged(t, dir, before)
		})
	}
}

func TestAHeldLockFileRollsBackAndStays(t *testing.T) {
	dir, steps := example(t)
	must(t, os.WriteFile(dir+"/settings.lock", nil, 0o600))
	before := snapshot(t, dir)
	if err := Apply(steps); !errors.Is(err, git.ErrBusy) {
		t.Fatalf("got %v, want a held lock", err)
	}
	unchanged(t, dir, before)
}

func TestARepairComesFirstAndIsNotRolledBack(t *testing.T) {
	t.Parallel()
	dir, plan, repairs := t.TempDir(), New(), 0
	plan.Write(dir+"/file", "file", "planned", 0o644)
	plan.Repair(dir, "repair", func() error {
		repairs++
		return os.WriteFile(dir+"/file", []byte("repaired"), 0o644)
	})
	steps, err := plan.Finish()
	must(t, err)
	if err := Apply(steps); err == nil || repairs != 1 || snapshot(t, dir)[dir+"/file"].Data != "repaired" {
		t.Fatalf("got %v after %d repairs, and %v", err, repairs, snapshot(t, dir))
	}
}

func TestAPlanThatFailedGivesNoSteps(t *testing.T) {
	t.Parallel()
	dir, plan := t.TempDir(), New()
	plan.Write(dir+"/file", "file", "", 0o644)
	plan.Write(dir+"/file/below", "file", "", 0o644)
	if steps, err := plan.Finish(); err == nil || !strings.Contains(err.Error(), "not a directory") || steps != nil {
		t.Fatalf("got %v, %v", steps, err)
	}
}

func TestADirectoryIsLockedByOneCallerAtATime(t *testing.T) {
	t.Parallel()
	dir, idle := t.TempDir(), func() error { return nil }
	if err := WithLock(dir, func() error { return WithLock(dir, idle) }); !errors.Is(err, git.ErrBusy) {
		t.Fatalf("got %v, want a held lock", err)
	}
	must(t, WithLock(dir, idle))
}
