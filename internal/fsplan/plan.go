// Package fsplan plans changes to files, so that they can be shown first, and then applied whole or not at all.
//
// A Plan is told how each path should be, and turns the differences into steps. Apply makes each step in one move,
// checks that the path is still as the plan found it, and rolls back if a step fails. All paths are absolute.
package fsplan

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/fspath"
)

// Plan is the file system as it will be after the steps so far. It writes nothing.
//
// Its first error sticks, and only Finish gives out steps to apply, so no caller can act on a failed read.
type Plan struct {
	// Notes say what the steps alone do not.
	Notes []string
	// Made lists the directories that the plan adds, and the files that Edit adds.
	Made []string

	repairs, steps []Step
	// found is each path as it was first read, so that a step's check catches every change made since.
	found, pending map[string]File
	err            error
}

// New returns a plan that changes nothing yet.
func New() *Plan { return &Plan{found: map[string]File{}, pending: map[string]File{}} }

// Note adds to the notes.
func (p *Plan) Note(words string) { p.Notes = append(p.Notes, words) }

// Fail makes Finish fail, unless err is nil.
func (p *Plan) Fail(err error) { p.err = cmp.Or(p.err, err) }

// Replacements returns the steps so far, without the repairs, to be looked at.
func (p *Plan) Replacements() []Step { return p.steps }

// Finish returns the steps for Apply, or the first thing that went wrong in planning.
func (p *Plan) Finish() ([]Step, error) {
	if p.err != nil {
		return nil, p.err
	}
	return slices.Concat(p.repairs, p.steps), nil
}

// Read returns what will be at path after the steps so far.
func (p *Plan) Read(path string) File {
	if f, planned := p.pending[path]; planned {
		return f
	}
	if _, known := p.found[path]; !known {
		f, err := Read(path)
		p.Fail(err)
		p.found[path] = f
	}
	return p.found[path]
}

// Names lists a directory, which need not exist, as it will be after the steps so far.
func (p *Plan) Names(dir string) []string {
	exists := map[string]bool{}
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		entries, err := os.ReadDir(dir)
		p.Fail(err)
		for _, entry := range entries {
			exists[entry.Name()] = true
		}
	}
	for path, f := range p.pending {
		if filepath.Dir(path) == dir {
			exists[filepath.Base(path)] = f.Exists
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(exists)), func(name string) bool { return !exists[name] })
}

// Put plans for path to be f, unless it is. what tells the user what the file is.
func (p *Plan) Put(path, what string, f File) { p.add(Step{Path: path, What: what, After: f}) }

// Remove plans for nothing to be at path.
func (p *Plan) Remove(path, what string) { p.Put(path, what, File{}) }

// Write plans a whole file, as NewFile would make it.
func (p *Plan) Write(path, what, data string, mode fs.FileMode) {
	p.Put(path, what, p.NewFile(path, data, mode))
}

// NewFile returns a file for path. It belongs to whoever owns its directory, so that root leaves others' files usable.
func (p *Plan) NewFile(path, data string, mode fs.FileMode) File {
	dir := p.MakeDir(filepath.Dir(path))
	return File{Exists: true, Mode: mode, Data: data, UID: dir.UID, GID: dir.GID}
}

// Edit plans new content for another program's regular file, which keeps its mode and owner, or is made if missing.
// lock, if not empty, is the lock file that the program creates while it writes there itself.
func (p *Plan) Edit(path, what, data, lock string) {
	f := p.Read(path)
	if !f.Exists {
		f = p.NewFile(path, "", 0o644)
		p.Made = append(p.Made, path)
	}
	f.Data = data
	p.add(Step{Path: path, What: what, After: f, lock: lock})
}

// add is the way in for every step but a repair.
func (p *Plan) add(step Step) {
	step.before = p.Read(step.Path)
	if step.before.Same(step.After) {
		return
	}
	dir := filepath.Dir(step.Path)
	p.MakeDir(dir)
	if _, planned := p.pending[dir]; !planned {
		if err := unix.Access(dir, unix.W_OK); err != nil {
			p.Fail(fmt.Errorf("cannot write in %s: %w", dir, err))
		}
	}
	step.Action = Update
	if !step.before.Exists {
		step.Action = Create
	} else if !step.After.Exists {
		step.Action = Remove
	}
	p.steps = append(p.steps, step)
	p.pending[step.Path] = step.After
}

// Repair plans a change that is no replacement. It comes before all other steps, and is never rolled back.
func (p *Plan) Repair(path, what string, repair func() error) {
	p.repairs = append(p.repairs, Step{Action: Update, Path: path, What: what, repair: repair})
}

// MakeDir returns a directory, after planning it and those above it if need be. A new one takes after its parent.
func (p *Plan) MakeDir(path string) File {
	f := p.Read(path)
	if f.IsLink() {
		if info, err := os.Stat(path); err == nil {
			f = describe(info)
		}
	}
	if !f.Exists && p.err == nil {
		f = p.MakeDir(filepath.Dir(path))
		f.Mode &^= fs.ModeSticky | 0o002 // A directory made in one like /tmp is not for everybody to write.
		p.Put(path, "directory", f)
		p.Made = append(p.Made, path)
	}
	if !f.Mode.IsDir() {
		p.Fail(fmt.Errorf("cannot write in %s: it is not a directory", path))
	}
	return f
}

// AssumeDir plans on as if path were a writable directory: the caller or a repair makes it one before it is needed.
func (p *Plan) AssumeDir(path string) { p.pending[path] = p.MakeDir(filepath.Dir(path)) }

// RemoveEmpty removes those of the paths that hold nothing, the deepest first, and returns those that remain.
func (p *Plan) RemoveEmpty(paths ...string) (remain []string) {
	for _, path := range slices.Backward(slices.Sorted(slices.Values(paths))) {
		switch f := p.Read(path); {
		case f.Mode.IsDir() && len(p.Names(path)) == 0:
			p.Remove(path, "empty directory")
		case f.IsRegular() && f.Data == "":
			p.Remove(path, "empty file")
		case f.Exists:
			remain = append(remain, path)
		}
	}
	return remain
}

// MoveFirst puts the steps for a path, and for the directories above it, before the other replacements.
func (p *Plan) MoveFirst(path string) {
	leads := func(s Step) bool { return fspath.Within(path, s.Path) }
	first := slices.DeleteFunc(slices.Clone(p.steps), func(s Step) bool { return !leads(s) })
	p.steps = slices.Concat(first, slices.DeleteFunc(p.steps, leads))
}
