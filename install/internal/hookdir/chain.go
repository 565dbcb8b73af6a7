package hookdir

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/fsplan"
	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// ChainedSuffix names the directory of displaced hooks, which lies beside the hooks directory and mirrors it with links.
// Hooks find their work by their own path: husky by its name and its parent directory, a dispatcher by $0.d, a relative
// link by its depth. Only such a mirror keeps all of that true.
const ChainedSuffix = ".chained"

// SampleSuffix marks the examples that git init leaves, which nothing needs a link to.
const SampleSuffix = ".sample"

// RecordDir is where a hooks directory that repositories share has its install record. No hook needs a link to it.
const RecordDir = ".guard"

func (d Dir) chainedPath(name string) string { return filepath.Join(d.Path+ChainedSuffix, name) }

// linkBack returns the link by which a chained hook reaches one of its old neighbours.
func (d Dir) linkBack(name string) fsplan.File {
	return fsplan.File{Exists: true, Mode: fs.ModeSymlink, Data: filepath.Join("..", filepath.Base(d.Path), name)}
}

// chainedHook returns the hook that guard has displaced, if there is one.
func (d Dir) chainedHook(event string) fsplan.File {
	if f := d.Plan.Read(d.chainedPath(event)); !f.Same(d.linkBack(event)) {
		return f
	}
	return fsplan.File{}
}

// noteLost tells of a chained hook that has gone from behind its shim, as it does in a work tree on git clean -x.
func (d Dir) noteLost(event string) {
	shimPath := d.shimPath(event)
	if f := d.Plan.Read(shimPath); IsShim(f) && strings.Contains(f.Data, ChainedSuffix) && !d.chainedHook(event).Exists {
		d.Plan.Note(fmt.Sprintf("the hook that guard had moved to %s is gone. If git tracks it, git restore %s brings it back",
			d.chainedPath(event), text.Quote(shimPath)))
	}
}

// chain copies the hook at path to where the shim will run it. The shim then replaces the original in one move.
func (d Dir) chain(event, path string) {
	hook := d.Plan.Read(path)
	if !hook.IsRegular() && !hook.IsLink() {
		d.Plan.Fail(fmt.Errorf("cannot chain %s: it is neither a file nor a link", path))
	}
	for _, name := range d.Plan.Names(d.Path) {
		if f := d.Plan.Read(d.path(name)); f.IsLink() && (d.path(f.Data) == path || f.Data == path) {
			d.Plan.Fail(fmt.Errorf("cannot chain %s: %s is a link to it, and would run guard; link both to a third file", path, name))
		}
	}
	if !d.chainedHook(event).Same(hook) {
		d.removeChained(event, hook)
	}
	d.Plan.Put(d.chainedPath(event), "the earlier "+event+" hook, which runs after guard", hook)
	d.syncLinks()
}

// unchain puts the chained hook at path, and reports whether there was one.
func (d Dir) unchain(event, path string) bool {
	hook := d.chainedHook(event)
	if hook.Exists {
		d.Plan.Put(path, "the earlier "+event+" hook", hook)
		d.removeChained(event, hook)
	}
	return hook.Exists
}

// removeChained removes the chained hook, and saves it unless it is the same as its successor.
func (d Dir) removeChained(event string, successor fsplan.File) {
	hook := d.chainedHook(event)
	if !hook.Exists {
		return
	}
	if !hook.Same(successor) {
		d.save(event, hook, "another hook has replaced the "+event+" hook that guard had chained")
	}
	d.Plan.Remove(d.chainedPath(event), "copy of the earlier "+event+" hook")
}

// syncLinks makes the links while any hook is chained, and clears the directory away when none is.
// The shim adds links too, but whoever pushes to a server may not be allowed to.
func (d Dir) syncLinks() {
	chainedDir := d.Path + ChainedSuffix
	if slices.ContainsFunc(d.Role.PossibleHooks(), func(h shim.Hook) bool { return d.chainedHook(h.Event()).Exists }) {
		for _, name := range d.Plan.Names(d.Path) {
			needless := strings.HasSuffix(name, SampleSuffix) || name == ignoreFile || name == RecordDir
			if path := d.chainedPath(name); !needless && !d.Plan.Read(path).Exists {
				d.Plan.Write(path, "link", d.linkBack(name).Data, fs.ModeSymlink)
			}
		}
		return
	}
	for _, name := range d.Plan.Names(chainedDir) {
		if path := d.chainedPath(name); d.Plan.Read(path).Same(d.linkBack(name)) {
			d.Plan.Remove(path, "link")
		}
	}
	d.unhide(chainedDir)
	if len(d.Plan.RemoveEmpty(chainedDir)) > 0 {
		d.Plan.Note(chainedDir + " stays: it holds files that guard did not put there")
	}
}

const (
	ignoreFile   = ".gitignore"
	ignoreHeader = "# Written by guard install: these files are for this machine only.\n"
)

// Hide keeps the shims of a hooks directory in a work tree out of git add and git clean. A directory with an ignore file
// of its own, as husky's has, is left to that.
func (d Dir) Hide() {
	patterns := []string{"/" + ignoreFile}
	for _, hook := range d.Role.Hooks() {
		patterns = append(patterns, "/"+hook.Event())
	}
	d.ignore(d.Path, patterns...)
	if chainedDir := d.Path + ChainedSuffix; d.Plan.Read(chainedDir).Exists {
		d.ignore(chainedDir, "*")
	}
}

func (d Dir) ignore(dir string, patterns ...string) {
	if path := filepath.Join(dir, ignoreFile); !d.Plan.Read(path).Exists {
		d.Plan.Write(path, "hides guard's files from git", ignoreHeader+strings.Join(patterns, "\n")+"\n", 0o644)
	}
}

func (d Dir) unhide(dir string) {
	path := filepath.Join(dir, ignoreFile)
	if strings.HasPrefix(d.Plan.Read(path).Data, ignoreHeader) {
		d.Plan.Remove(path, "guard's ignore file")
	}
}
