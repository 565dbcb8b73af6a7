// Package object names what a repository holds: ids, commits and files. Package proof exports these types.
package object

// Commit is a commit's place in history.
type Commit struct {
	ID      ID
	Parents []ID
	// Shallow marks a commit whose parents a shallow clone has cut off. It is no root: what it changed is unknown.
	Shallow bool
}

// Path is the path of a file from the top of a tree.
type Path string

// Mode is the mode of a tree entry, such as 0o100644.
type Mode uint32

// File is a tree entry that is not a directory. The zero value is no file.
type File struct {
	Mode Mode
	ID   ID
}

// Pair is two commits to compare. A zero From is empty.
type Pair struct {
	From, To ID
}

// Change is a path at which two commits differ.
type Change struct {
	Path     Path
	Old, New File
}

// Exists reports whether there is a file.
func Exists(f File) bool { return f.ID != "" }

// Regular reports whether every one of the files exists, and is neither a symbolic link nor a submodule.
func Regular(files ...File) bool {
	const typeBits, regularType = 0o170000, 0o100000
	for _, f := range files {
		if f.Mode&typeBits != regularType {
			return false
		}
	}
	return true
}
