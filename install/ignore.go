package install

import (
	"path/filepath"
	"strings"
)

const (
	ignoreFile   = ".gitignore"
	ignoreHeader = "# Written by guard install: these files are for this machine only.\n"
)

// hide keeps the shims of a hooks folder in a work tree out of git add and git clean. A folder with an ignore file
// of its own, as husky's has, is left to that.
func (d *draft) hide(folder string) {
	patterns := []string{"/" + ignoreFile}
	for _, hook := range d.wants.Role.hooks() {
		patterns = append(patterns, "/"+hook.Event())
	}
	d.ignore(folder, patterns...)
	if twin := folder + chainedSuffix; d.read(twin).exists {
		d.ignore(twin, "*")
	}
}

func (d *draft) ignore(folder string, patterns ...string) {
	if path := filepath.Join(folder, ignoreFile); !d.read(path).exists {
		d.write(path, "hides guard's files from git", ignoreHeader+strings.Join(patterns, "\n")+"\n", 0o644)
	}
}

func (d *draft) unhide(folder string) {
	path := filepath.Join(folder, ignoreFile)
	if strings.HasPrefix(d.read(path).data, ignoreHeader) {
		d.remove(path, "guard's ignore file")
	}
}
