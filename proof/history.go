package proof

import (
	"context"
	"iter"

	"guard.example/guard/proof/internal/object"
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
	// It stays for importers. The proofs find renames themselves, also in merges that no commit holds.
	Renames(ctx context.Context, pair Pair) (map[Path]Path, error)
	// File returns what a commit holds at a path. A directory is no file.
	File(ctx context.Context, commit ID, path Path) (File, error)
	// Blobs calls visit with each blob, one at a time and in any order. The content is nil if the blob is too large
	// to merge by lines, and valid only during the call.
	Blobs(ctx context.Context, ids []ID, visit func(id ID, content []byte)) error
}

// pairedHistory has a second History of the same repository, which may be used at the same time.
type pairedHistory interface {
	Second() History
}

// People is what a [History] may also offer. Without it, no lease holds in a clone.
type People interface {
	// Address returns the user's own, or "" if there is none.
	Address(ctx context.Context) (string, error)
	// Authorships describes each commit, in order.
	Authorships(ctx context.Context, commits []ID) ([]Authorship, error)
}

// Authorship says who made a commit.
type Authorship struct {
	Author, Committer Signature
	Subject           string
}

// Signature is a person, and a time in seconds since 1970.
type Signature struct {
	Name, Address string
	Time          int64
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

type (
	// ID names a git object in lower-case hex, SHA-1 or SHA-256. The zero value is no object, which git writes as zeros.
	// Its method Short abbreviates it for people.
	ID = object.ID
	// Commit is a commit's place in history: its ID, its Parents, and whether it is Shallow, with its parents cut off.
	Commit = object.Commit
	// Path is the path of a file from the top of a tree.
	Path = object.Path
	// Mode is the mode of a tree entry, such as 0o100644.
	Mode = object.Mode
	// File is the Mode and the ID of a tree entry that is not a directory. The zero value is no file.
	File = object.File
	// Pair is two commits to compare, From and To. A zero From is empty.
	Pair = object.Pair
	// Change is a Path at which two commits differ, with its Old and its New file.
	Change = object.Change
)

// ParseID reads a whole object id. git's all-zero id becomes the zero value.
func ParseID(s string) (ID, error) { return object.ParseID(s) }
