package fspath

import (
	"iter"
	"path/filepath"
	"strings"
)

// Counterparts is for a file at here that names another path, and that may have been copied with the tree around it.
// Nothing says where that tree starts. For each choice of it and of its original, Counterparts yields where here would
// be in the original, if anything else is there, and where named would be in the copy.
//
// For /b/conf/x, which names /a/data, one such pair is /a/conf/x and /b/data.
func Counterparts(here, named string) iter.Seq2[string, string] {
	return func(yield func(original, own string) bool) {
		for copyTop, hereBelow := range splits(here) {
			for originalTop, namedBelow := range splits(named) {
				original := filepath.Join(originalTop, hereBelow)
				if original != here && Exists(original) && !yield(original, filepath.Join(copyTop, namedBelow)) {
					return
				}
			}
		}
	}
}

// splits yields each directory above an absolute path, with the rest of the path.
func splits(path string) iter.Seq2[string, string] {
	return func(yield func(dir, rest string) bool) {
		for dir := path; dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
			if !yield(dir, strings.TrimPrefix(path, dir)) {
				return
			}
		}
	}
}
