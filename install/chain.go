package install

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/internal/shim"
	"guard.example/guard/internal/text"
)

// chainedSuffix names the folder of displaced hooks, which lies beside the hooks folder and mirrors it with links.
// Hooks find their work by their own path: husky by its name and its parent folder, a dispatcher by $0.d, a relative
// link by its depth. Only such a twin keeps all of that true.
const chainedSuffix = ".chained"

// sampleSuffix marks the examples that git init leaves, which nothing needs a link to.
const sampleSuffix = ".sample"

func chainedPath(folder, name string) string { return filepath.Join(folder+chainedSuffix, name) }

// linkBack returns the link by which a chained hook reaches one of its old neighbours.
func linkBack(folder, name string) file {
	return file{exists: true, mode: fs.ModeSymlink, data: filepath.Join("..", filepath.Base(folder), name)}
}

// chainedHook returns the hook that guard has displaced, if there is one.
func (d *draft) chainedHook(folder, event string) file {
	if f := d.read(chainedPath(folder, event)); !f.same(linkBack(folder, event)) {
		return f
	}
	return file{}
}

// noteLost tells of a chained hook that has gone from behind its shim, as it does in a work tree on git clean -x.
func (d *draft) noteLost(folder, event string) {
	seat := d.seat(folder, event)
	if f := d.read(seat); f.isShim() && strings.Contains(f.data, chainedSuffix) && !d.chainedHook(folder, event).exists {
		d.note(fmt.Sprintf("the hook that guard had moved to %s is gone. If git tracks it, git restore %s brings it back",
			chainedPath(folder, event), text.Quote(seat)))
	}
}

// chain copies the hook at path to where the shim will run it. The shim then replaces the original in one move.
func (d *draft) chain(folder, event, path string) {
	hook := d.read(path)
	if !hook.isRegular() && !hook.isLink() {
		d.fail(fmt.Errorf("cannot chain %s: it is neither a file nor a link", path))
	}
	for _, name := range d.names(folder) {
		if f := d.read(filepath.Join(folder, name)); f.isLink() && (filepath.Join(folder, f.data) == path || f.data == path) {
			d.fail(fmt.Errorf("cannot chain %s: %s is a link to it, and would run guard; link both to a third file", path, name))
		}
	}
	if !d.chainedHook(folder, event).same(hook) {
		d.releaseChained(folder, event, hook)
	}
	d.put(chainedPath(folder, event), "the earlier "+event+" hook, which runs after guard", hook)
	d.tendChained(folder)
}

// unchain puts the chained hook at path, and reports whether there was one.
func (d *draft) unchain(folder, event, path string) bool {
	hook := d.chainedHook(folder, event)
	if hook.exists {
		d.put(path, "the earlier "+event+" hook", hook)
		d.releaseChained(folder, event, hook)
	}
	return hook.exists
}

// releaseChained removes the chained hook, and saves it unless it is the same as its successor.
func (d *draft) releaseChained(folder, event string, successor file) {
	hook := d.chainedHook(folder, event)
	if !hook.exists {
		return
	}
	if !hook.same(successor) {
		d.setAside(folder, event, hook, "another hook has replaced the "+event+" hook that guard had chained")
	}
	d.remove(chainedPath(folder, event), "copy of the earlier "+event+" hook")
}

// tendChained makes the links while any hook is chained, and clears the folder away when none is.
// The shim adds links too, but whoever pushes to a server may not be allowed to.
func (d *draft) tendChained(folder string) {
	twin := folder + chainedSuffix
	if slices.ContainsFunc(d.wants.Role.hooks(), func(h shim.Hook) bool { return d.chainedHook(folder, h.Event()).exists }) {
		for _, name := range d.names(folder) {
			needless := strings.HasSuffix(name, sampleSuffix) || name == ignoreFile || name == sharedHome
			if path := chainedPath(folder, name); !needless && !d.read(path).exists {
				link := linkBack(folder, name)
				link.owner = d.folder(twin).owner
				d.put(path, "link", link)
			}
		}
		return
	}
	for _, name := range d.names(twin) {
		if path := chainedPath(folder, name); d.read(path).same(linkBack(folder, name)) {
			d.remove(path, "link")
		}
	}
	d.unhide(twin)
	if len(d.removeEmpty([]string{twin})) > 0 {
		d.note(twin + " stays: it holds files that guard did not put there")
	}
}
