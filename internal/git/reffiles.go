package git

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"syscall"

	"guard.example/guard/proof"
)

// This file reads single refs of the files backend. To list one ref, git first opens every loose ref beside it.
// Whatever is not just as git writes it is left to git.

// RefsInFiles returns those of the named refs that exist, without starting git. A symbolic ref that leads nowhere is
// left out. If known is false, git must be asked.
func (r *Repo) RefsInFiles(names ...proof.RefName) (refs []proof.Ref, known bool) {
	if r.Reftable() || r.IgnoresCase() {
		return nil, false
	}
	return refFiles(r.RefsDir()).resolveAll(names)
}

// RemoteRefsInFiles is RefsInFiles for a push's destination, if that is on this machine and has more than so many refs.
// It adds HEAD, and the target of each symbolic ref. ls-remote would list all refs, whatever its patterns.
func (r *Repo) RemoteRefsInFiles(m Remote, than int, names ...proof.RefName) (refs []proof.Ref, known bool) {
	dir := refFiles(r.LocalGitDir(m))
	if dir == "" || r.Env.Namespace() != "" || r.Env.Value(backendVariable) != "" || foldsCase(string(dir)) {
		return nil, false
	}
	// Where the refs are stored in any other way, git leaves a HEAD that names no valid ref.
	if _, branch, _ := dir.loose(Head); !isPlainName(branch) || !dir.hasMore(than) {
		return nil, false
	}
	refs, known = dir.resolveAll(slices.Compact(slices.Sorted(slices.Values(append(slices.Clip(names), Head)))))
	for _, ref := range refs {
		if ref.Target != "" && ByName(refs)[ref.Target].ID == "" {
			refs = append(refs, proof.Ref{Name: ref.Target, ID: ref.ID})
		}
	}
	return refs, known
}

// refFiles is the directory that holds refs/ and packed-refs.
type refFiles string

func (d refFiles) resolveAll(names []proof.RefName) (refs []proof.Ref, known bool) {
	for _, name := range names {
		ref, known := d.resolve(name)
		if !known {
			return nil, false
		}
		if ref.ID != "" {
			refs = append(refs, ref)
		}
	}
	return refs, true
}

// maxRefFiles is how many files git reads to resolve one ref.
const maxRefFiles = 5

// resolve returns a ref, with a zero id if there is none.
func (d refFiles) resolve(name proof.RefName) (_ proof.Ref, known bool) {
	ref := proof.Ref{Name: name}
	for range maxRefFiles {
		if !isPlainName(name) {
			break
		}
		var target proof.RefName
		if ref.ID, target, known = d.read(name); target == "" {
			return ref, known
		}
		name, ref.Target = target, target
	}
	return proof.Ref{}, false
}

// isPlainName reports whether a name is surely valid, is the same for all work trees, and has one spelling on disk.
// A file system may take an accented letter and its decomposed form for the same.
func isPlainName(name proof.RefName) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./+#@=,"
	path := string(name) + "/"
	for _, odd := range [...]string{"//", "/.", "./", "..", ".lock/"} {
		if strings.Contains(path, odd) {
			return false
		}
	}
	return strings.Trim(path, letters) == "" && (name == Head || name.HoldsWork() || name.Kind() == proof.Tracking)
}

// read returns the id or the target of a ref, or neither if there is no such ref.
func (d refFiles) read(name proof.RefName) (id proof.ID, target proof.RefName, known bool) {
	// The order matters: pack-refs writes packed-refs before it removes a loose ref.
	if id, target, known = d.loose(name); known && id == "" && target == "" {
		id, known = d.packed(name)
	}
	return id, target, known
}

// loose returns the id or the target in a ref's own file, or neither if it has no such file.
func (d refFiles) loose(name proof.RefName) (id proof.ID, target proof.RefName, known bool) {
	path := filepath.Join(string(d), string(name))
	file, err := os.Lstat(path)
	switch {
	case err != nil:
		return "", "", errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
	case !file.Mode().IsRegular():
		// A link is a symbolic ref. git takes its text for a ref's name, and the system would follow it to another file.
		return "", "", file.IsDir()
	}
	line := readLine(path)
	if to, isSymbolic := strings.CutPrefix(line, "ref: "); isSymbolic {
		return "", proof.RefName(to), to != ""
	}
	id, _ = proof.ParseID(line)
	return id, "", id != ""
}

// packed returns the id that packed-refs has for a ref, or zero. Like git, it bisects the file.
func (d refFiles) packed(name proof.RefName) (_ proof.ID, known bool) {
	file, err := os.Open(filepath.Join(string(d), "packed-refs"))
	if err != nil {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	lines := bufio.NewReaderSize(io.NewSectionReader(file, 0, size), 256) // That is two or three lines.
	header, _ := lines.ReadString('\n')
	if err != nil || !strings.HasPrefix(header, "# pack-refs with:") || !strings.Contains(header, " sorted ") {
		return "", false
	}
	known = true
	after := func(offset int) proof.Ref {
		lines.Reset(io.NewSectionReader(file, int64(offset), size-int64(offset)))
		ref, ok := nextPackedRef(lines)
		known = known && ok
		return ref
	}
	ref := after(sort.Search(int(size), func(offset int) bool {
		ref := after(offset)
		return ref.Name == "" || ref.Name >= name
	}))
	if ref.Name != name {
		return "", known
	}
	return ref.ID, known
}

// nextPackedRef returns the first ref after the line in which the reader stands, or the zero value at the end.
func nextPackedRef(lines *bufio.Reader) (_ proof.Ref, ok bool) {
	for first := true; ; first = false {
		line, err := lines.ReadString('\n')
		if err != nil {
			return proof.Ref{}, line == "" && errors.Is(err, io.EOF)
		}
		if !first && line[0] != '^' { // That is what the tag before it peels to.
			value, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			id, _ := proof.ParseID(value)
			return proof.Ref{Name: proof.RefName(name), ID: id}, id != "" && name != "" && !strings.HasSuffix(name, "\r")
		}
	}
}

// hasMore is [Repo.HasMoreRefs]. It counts a ref twice that is both loose and packed, and none that it cannot read.
func (d refFiles) hasMore(than int) bool {
	const bytesPerRef = 1000 // That is over ten times what one takes.
	path := filepath.Join(string(d), "packed-refs")
	if file, err := os.Stat(path); err == nil && file.Size()/bytesPerRef > int64(than) {
		return true
	}
	packed, _ := os.ReadFile(path)
	count := 0
	for _, kind := range [...]proof.Kind{proof.Branch, proof.Tag, proof.Tracking} {
		count += bytes.Count(packed, []byte(" "+kind))
		count += countFiles(filepath.Join(string(d), string(kind)), than+1-count)
	}
	return count > than
}

// countFiles counts the files under a directory, up to a limit.
func countFiles(path string, limit int) (count int) {
	if limit <= 0 {
		return 0
	}
	dir, err := os.Open(path)
	if err != nil {
		return 0
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(limit)
	for _, entry := range entries {
		if entry.IsDir() {
			count += countFiles(filepath.Join(path, entry.Name()), limit-count)
		} else {
			count++
		}
	}
	return count
}
