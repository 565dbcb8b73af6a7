package proof

import (
	"context"
	"iter"
)

// History is the read-only view of a repository that the proofs need. It ignores replace refs and grafts.
// Package gitrepo reads it from a real repository.
type History interface {
	// Objects describes each object, in order. An object that is not there has the zero type.
	Objects(ctx context.Context, ids []ID) ([]Object, error)
	// Commits yields every commit that the tips reach, once. Any order is correct; newest first is fast.
	Commits(ctx context.Context, tips []ID) iter.Seq2[Commit, error]
	// Changes returns, for each pair of commits, the files that differ. Given paths, it may leave out the others.
	Changes(ctx context.Context, pairs []Pair, paths []Path) ([][]Change, error)
	// Renames maps the old path of each file that was renamed between two commits to its new one.
	Renames(ctx context.Context, pair Pair) (map[Path]Path, error)
	// File returns what a commit holds at a path. A folder is no file.
	File(ctx context.Context, commit ID, path Path) (File, error)
	// Blobs calls visit with each blob, one at a time and in any order. The content is nil if the blob is too large
	// to merge by lines, and valid only during the call.
	Blobs(ctx context.Context, ids []ID, visit func(id ID, content []byte)) error
}

// ObjectType is git's name for a type of object.
type ObjectType string

// The types of object.
const (
	CommitObject ObjectType = "commit"
	TreeObject   ObjectType = "tree"
	BlobObject   ObjectType = "blob"
	TagObject    ObjectType = "tag"
)

// Object is what a ref points at.
type Object struct {
	Type ObjectType
	// Peeled and PeeledType are what remains when every annotated tag has been followed.
	Peeled     ID
	PeeledType ObjectType
	// Messages holds the message of each annotated tag on the way, without its signature.
	Messages []string
}

// commit returns the commit that the object is or tags, if any.
func (o Object) commit() ID {
	if o.PeeledType != CommitObject {
		return ""
	}
	return o.Peeled
}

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

// File is a tree entry that is not a folder. The zero value is no file.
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
