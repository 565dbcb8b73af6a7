package soak

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
)

// reader finds what a bare repository can give back. It knows the stored formats from docs/formats.md, and shares
// no code with guard, not even git.
type reader struct {
	dir   string
	store *filesystem.Storage
	// links holds what each object points at, which cannot change. present is the objects found since the last forget.
	links   map[plumbing.Hash][]plumbing.Hash
	present objectSet
	named   map[string]map[[2]string]bool
	records map[string]logRecord
}

type logRecord struct {
	Kept         []string
	Ref, Wrapper string
}

func newReader(dir string) *reader {
	return &reader{
		dir: dir, links: map[plumbing.Hash][]plumbing.Hash{}, present: objectSet{},
		named: map[string]map[[2]string]bool{}, records: map[string]logRecord{},
	}
}

// forget makes the next read ask again whether each object exists. It must follow whatever can remove one.
func (r *reader) forget() { clear(r.present) }

// holdings is the refs of a repository, and the objects that are whole and either reachable or restorable.
type holdings struct {
	refs    map[string]string
	objects objectSet
}

type objectSet map[plumbing.Hash]bool

func (h holdings) has(id string) bool { return h.objects[plumbing.NewHash(id)] }

func (r *reader) read() (holdings, error) {
	// go-git lists the packs once, so a storage does not outlive a gc.
	r.store = filesystem.NewStorageWithOptions(osfs.New(r.dir), cache.NewObjectLRUDefault(), filesystem.Options{KeepDescriptors: true})
	defer r.store.Close()
	ids, err := readRefs(r.dir)
	h := holdings{refs: ids, objects: objectSet{}}
	for _, id := range ids {
		err = errors.Join(err, r.walk(plumbing.NewHash(id), h.objects))
	}
	return h, errors.Join(err, r.addRestorable(h.objects))
}

// readRefs returns the id of every ref that is not symbolic, where refs are files. go-git takes many times as long.
func readRefs(gitDir string) (map[string]string, error) {
	ids, files := map[string]string{}, os.DirFS(gitDir)
	packed, err := fs.ReadFile(files, "packed-refs")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range strings.Lines(string(packed)) {
		if fields := strings.Fields(line); len(fields) == 2 {
			ids[fields[1]] = fields[0]
		}
	}
	return ids, fs.WalkDir(files, "refs", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := fs.ReadFile(files, name)
		if id := strings.TrimSpace(string(content)); !strings.HasPrefix(id, "ref:") {
			ids[name] = id
		}
		return err
	})
}

// addRestorable adds each tip that the log lists as kept, if its wrapper names it too and gc is bound to spare it.
func (r *reader) addRestorable(objects objectSet) error {
	spared := objectSet{}
	reflog, err := r.lines("logs/GUARD_KEPT_HEAD")
	for _, entry := range reflog {
		err = errors.Join(err, r.walk(plumbing.NewHash(strings.Fields(entry)[1]), spared))
	}
	log, logErr := r.lines("guard/log.jsonl")
	for _, line := range log {
		record, known := r.records[line]
		if !known && json.Unmarshal([]byte(line), &record) != nil {
			continue
		}
		if r.records[line] = record; !spared[plumbing.NewHash(record.Wrapper)] {
			continue
		}
		named := r.namedTips(record.Wrapper)
		for _, id := range record.Kept {
			if !named[[2]string{id, record.Ref}] {
				continue
			}
			if tip := plumbing.NewHash(id); spared[tip] {
				err = errors.Join(err, r.walk(tip, objects))
			} else if target, isTag := r.keptTag(record.Wrapper, tip); isTag && spared[target] {
				objects[tip], err = true, errors.Join(err, r.walk(target, objects))
			}
		}
	}
	return errors.Join(err, logErr)
}

// namedTips returns the id and the ref of each line in a wrapper's message.
func (r *reader) namedTips(wrapper string) map[[2]string]bool {
	named, known := r.named[wrapper]
	if known {
		return named
	}
	commit, err := object.GetCommit(r.store, plumbing.NewHash(wrapper))
	if err != nil {
		return nil
	}
	named = map[[2]string]bool{}
	for line := range strings.SplitSeq(commit.Message, "\n") {
		if fields := strings.Split(line, "\t"); len(fields) >= 3 {
			named[[2]string{fields[0], fields[2]}] = true
		}
	}
	r.named[wrapper] = named
	return named
}

// keptTag returns what a tag points at, if the wrapper has a blob from which the same tag object can be made again.
func (r *reader) keptTag(wrapper string, id plumbing.Hash) (target plumbing.Hash, found bool) {
	commit, err := object.GetCommit(r.store, plumbing.NewHash(wrapper))
	if err != nil {
		return target, false
	}
	file, err := commit.File(id.String())
	if err != nil {
		return target, false
	}
	content, err := file.Contents()
	made := &plumbing.MemoryObject{}
	made.SetType(plumbing.TagObject)
	_, _ = io.WriteString(made, content) // It is memory.
	var tag object.Tag
	found = err == nil && made.Hash() == id && tag.Decode(made) == nil
	return tag.Target, found
}

func (r *reader) lines(name string) ([]string, error) {
	content, err := os.ReadFile(filepath.Join(r.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return strings.FieldsFunc(string(content), func(r rune) bool { return r == '\n' }), err
}

// walk adds an object and all that it reaches.
func (r *reader) walk(id plumbing.Hash, into objectSet) error {
	if into[id] {
		return nil
	}
	links, err := r.linksOf(id)
	if err != nil {
		return fmt.Errorf("%w: object %s: %w", errLost, id, err)
	}
	into[id], r.present[id] = true, true
	for _, link := range links {
		if err := r.walk(link, into); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader) linksOf(id plumbing.Hash) ([]plumbing.Hash, error) {
	links, known := r.links[id]
	if known && r.present[id] {
		return links, nil
	}
	if known {
		return links, r.store.HasEncodedObject(id)
	}
	decoded, err := object.GetObject(r.store, id)
	if err != nil {
		return nil, err
	}
	switch o := decoded.(type) {
	case *object.Commit:
		links = append([]plumbing.Hash{o.TreeHash}, o.ParentHashes...)
	case *object.Tag:
		links = append(links, o.Target)
	case *object.Tree:
		for _, entry := range o.Entries {
			links = append(links, entry.Hash)
		}
	}
	r.links[id] = links
	return links, nil
}
