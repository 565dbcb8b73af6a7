package install

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// sketch is the file system as it will be after the steps so far. It writes nothing.
// Its first error sticks, so that planning reads as a list of wishes with one check at the end.
type sketch struct {
	steps   []Step
	pending map[string]file
	// found is each path as it was first read, so that a step's check catches every change made since.
	found map[string]file
	// made lists the folders and config files that were not there before.
	made []string
	err  error
}

func (s *sketch) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *sketch) read(path string) file {
	if f, planned := s.pending[path]; planned {
		return f
	}
	if _, known := s.found[path]; !known {
		f, err := readFile(path)
		s.fail(err)
		s.found[path] = f
	}
	return s.found[path]
}

// names lists a folder, which need not exist.
func (s *sketch) names(folder string) []string {
	var names []string
	if info, err := os.Stat(folder); err == nil && info.IsDir() {
		entries, err := os.ReadDir(folder)
		s.fail(err)
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	for path, f := range s.pending {
		switch name := filepath.Base(path); {
		case filepath.Dir(path) != folder:
		case f.exists:
			names = with(names, name)
		default:
			names = without(names, name)
		}
	}
	return names
}

// put plans for path to be f.
func (s *sketch) put(path, what string, f file) {
	before := s.read(path)
	if before.same(f) {
		return
	}
	folder := filepath.Dir(path)
	s.folder(folder)
	if _, planned := s.pending[folder]; !planned {
		if err := unix.Access(folder, unix.W_OK); err != nil {
			s.fail(fmt.Errorf("cannot write in %s: %w", folder, err))
		}
	}
	s.steps = append(s.steps, newStep(path, what, before, f))
	s.pending[path] = f
}

func (s *sketch) remove(path, what string) { s.put(path, what, file{}) }

// write plans a file of guard's own. It belongs to whoever owns its folder, so that root leaves a forge's files usable.
func (s *sketch) write(path, what, data string, mode fs.FileMode) {
	s.put(path, what, regular(data, mode, s.folder(filepath.Dir(path)).owner))
}

// folder returns a folder, after planning it and those above it if need be. A new one takes after its parent.
func (s *sketch) folder(path string) file {
	f := s.read(path)
	if f.isLink() {
		if info, err := os.Stat(path); err == nil {
			f = describe(info)
		}
	}
	if !f.exists && s.err == nil {
		f = s.folder(filepath.Dir(path))
		f.mode &^= fs.ModeSticky | 0o002
		s.put(path, "folder", f)
		s.made = append(s.made, path)
	}
	if !f.mode.IsDir() {
		s.fail(fmt.Errorf("cannot write in %s: it is not a folder", path))
	}
	return f
}

// removeEmpty removes those of the paths that hold nothing, the deepest first, and returns those that remain.
func (s *sketch) removeEmpty(paths []string) (remain []string) {
	for _, path := range slices.Backward(with(paths)) {
		switch f := s.read(path); {
		case f.mode.IsDir() && len(s.names(path)) == 0:
			s.remove(path, "empty folder")
		case f.isRegular() && f.data == "":
			s.remove(path, "empty file")
		case f.exists:
			remain = with(remain, path)
		}
	}
	return remain
}
