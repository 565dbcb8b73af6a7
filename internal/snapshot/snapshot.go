// Package snapshot keeps uncommitted work in the user's state directory, notices when it vanishes, and brings it back.
//
// [Store.Take] looks at a clone, keeps the exact bytes of whatever differs from HEAD in each work tree, and compares that
// with its last look. [Store.KeepIgnored] does so for a work tree that is about to be removed. Commits are not copied:
// they become kept tips of the clone, as those of a deleted branch do.
package snapshot

import (
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// formatVersion is that of the store's JSON. Fields may be added without a new version.
const formatVersion = 1

// ID names a snapshot. IDs sort by time.
type ID string

// Snapshot is the uncommitted work of one clone at one time.
type Snapshot struct {
	Version int       `json:"version"`
	ID      ID        `json:"id"`
	Time    time.Time `json:"time"`
	// Clone is the common git directory.
	Clone Path   `json:"clone"`
	Trees []Tree `json:"work_trees"`
}

// Tree is the uncommitted work of one work tree.
type Tree struct {
	Path   Path          `json:"path"`
	Head   proof.ID      `json:"head,omitempty"`
	Branch proof.RefName `json:"branch,omitempty"`
	// Merged is the tree that git itself made of a merge that has conflicts or is yet to be committed.
	Merged  proof.ID  `json:"merged,omitempty"`
	Files   []File    `json:"files,omitempty"`
	Skipped []Skipped `json:"not_kept,omitempty"`
	// MoreSkipped counts the files that were not kept, beyond those that Skipped names.
	MoreSkipped int `json:"more_not_kept,omitempty"`
}

// File is one version of a path, which is relative to the top of its work tree.
type File struct {
	Path  Path  `json:"path"`
	Place Place `json:"place"`
	// Mode holds the permissions, and the bit of a symbolic link. The content of a link is its target.
	Mode fs.FileMode `json:"mode"`
	Blob proof.ID    `json:"blob"`
	Size int64       `json:"size"`
	// Unstaged marks a changed file that git does not take for the staged version. Bytes cannot tell, since git converts them.
	Unstaged bool `json:"unstaged,omitempty"`
}

// Place is where a version of a file was found.
type Place string

// The places on the disk, and then those in the index.
const (
	Changed   Place = "changed"
	Untracked Place = "untracked"
	Ignored   Place = "ignored"
	// Replaced is a file that git does not list as changed, and that a recovery has written over.
	Replaced Place = "replaced"

	Staged Place = "staged"
	Base   Place = "base"
	Ours   Place = "ours"
	Theirs Place = "theirs"
)

// stages holds the place of each stage of the index.
var stages = [...]Place{Staged, Base, Ours, Theirs}

// OnDisk tells the places in the work tree from those in the index.
func (p Place) OnDisk() bool { return !slices.Contains(stages[:], p) }

func (p Place) conflict() bool { return slices.Contains(stages[1:], p) }

// Skipped is a path that was not kept.
type Skipped struct {
	Path  Path     `json:"path"`
	Place Place    `json:"place"`
	Why   SkipCode `json:"code"`
}

// SkipCode is the reason that a path was not kept.
type SkipCode string

// The reasons.
const (
	TooLarge   SkipCode = "too_large"
	TooMuch    SkipCode = "snapshot_full"
	Unreadable SkipCode = "unreadable"
	Unwritable SkipCode = "unwritable"
	NoTime     SkipCode = "out_of_time"
	// Repository is one inside the work tree. It has snapshots of its own, from when a command may have reached it.
	Repository SkipCode = "nested_repository"
)

// Words says why, for people.
func (c SkipCode) Words() string {
	return map[SkipCode]string{
		TooLarge: "too large", TooMuch: "the snapshot was full", Unreadable: "unreadable", NoTime: "time ran out",
		Unwritable: "the store could not be written", Repository: "a repository of its own",
	}[c]
}

func (t Tree) empty() bool { return len(t.Files) == 0 && len(t.Skipped) == 0 }

func (t Tree) equal(other Tree) bool {
	return t.Path == other.Path && t.Head == other.Head && t.Branch == other.Branch && t.MoreSkipped == other.MoreSkipped &&
		slices.Equal(t.Files, other.Files) && slices.Equal(t.Skipped, other.Skipped)
}

// Absolute returns where one of the tree's paths is.
func (t Tree) Absolute(path Path) string { return filepath.Join(string(t.Path), string(path)) }

func (s Snapshot) tree(path Path) Tree {
	if i := slices.IndexFunc(s.Trees, func(t Tree) bool { return t.Path == path }); i >= 0 {
		return s.Trees[i]
	}
	return Tree{Path: path}
}

// blobsOf returns the contents that any of the trees has.
func blobsOf(trees []Tree) map[proof.ID]bool {
	blobs := map[proof.ID]bool{}
	for _, tree := range trees {
		for _, file := range tree.Files {
			blobs[file.Blob] = true
		}
	}
	return blobs
}

// Path is a path of any bytes. JSON can hold only UTF-8, so there any other is quoted as in C, and so is one that
// starts with a quote.
type Path string

// MarshalText implements encoding.TextMarshaler.
func (p Path) MarshalText() ([]byte, error) {
	if !utf8.ValidString(string(p)) || strings.HasPrefix(string(p), `"`) {
		return strconv.AppendQuote(nil, string(p)), nil
	}
	return []byte(p), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Path) UnmarshalText(encoded []byte) (err error) {
	path := string(encoded)
	if strings.HasPrefix(path, `"`) {
		path, err = strconv.Unquote(path)
	}
	*p = Path(path)
	return err
}

// String returns the path in a form that is safe to print.
func (p Path) String() string { return text.Escape(string(p)) }

type stampsByPath map[Path]stamped

// MarshalJSON quotes the keys. encoding/json reads a key that is a string through UnmarshalText, but writes it as it is.
func (s stampsByPath) MarshalJSON() ([]byte, error) {
	quoted := make(map[string]stamped, len(s))
	for path, stamp := range s {
		key, _ := path.MarshalText() // It never fails.
		quoted[string(key)] = stamp
	}
	return json.Marshal(quoted)
}
