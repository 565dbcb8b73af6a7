package keep

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Fault is a file that stops tips from being kept or logged, so that guard refuses every deletion.
type Fault struct {
	Path string
	// Problem follows the path in a sentence.
	Problem string
	// Repair loses no kept tip and no record. It is nil if this user cannot make one, and Action says what it does.
	Repair func() error
	Action string
}

// Faults looks at the files that keeping writes. It changes nothing, and starts no git.
func Faults(repo *git.Repo) []Fault {
	objects := filepath.Join(repo.CommonDir, "objects")
	var owner syscall.Stat_t
	if syscall.Stat(objects, &owner) != nil {
		return nil // Then it is no repository, which git says better.
	}
	h := health{repo: repo, uid: int(owner.Uid), gid: int(owner.Gid)}
	var faults []Fault
	if !h.canWrite(objects) {
		faults = append(faults, Fault{Path: objects, Problem: "cannot be written"})
	}
	dir := state.In(repo.CommonDir)
	faults = append(faults, h.directory(string(dir), append(audit.Paths(dir), dir.Path(journalFile), dir.Path(lockFile))...)...)
	faults = append(faults, h.directory(dir.Path(state.Leases))...)
	faults = append(faults, h.directory(dir.Path(audit.PendingDir))...)
	if repo.Reftable() {
		return faults
	}
	reflog := reflogPath(repo)
	return slices.Concat(faults, h.directory(filepath.Dir(reflog), reflog), h.ref(reflog))
}

// TryRef has git prepare an update of Ref and abort it, which fails as keeping would on a lock that is held.
func TryRef(ctx context.Context, repo *git.Repo) error {
	return refWriter(repo).TryMove(ctx, Ref, repo.Hash.ID(emptyTree)) // git always has this object.
}

// health examines a repository on behalf of the owner of its objects.
type health struct {
	repo     *git.Repo
	uid, gid int
}

// directory examines a directory and some files in it. All are made when they are first needed.
func (h health) directory(path string, files ...string) []Fault {
	if _, err := os.Lstat(path); err != nil {
		return nil
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []Fault{h.inTheWay(path, "is not a directory")}
	}
	faults := h.permissions(path, 0o700)
	for _, file := range files {
		info, err := os.Lstat(file)
		if filepath.Base(file) == string(Ref) {
			info, err = os.Stat(file) // git follows a link, and guard does not.
		}
		switch {
		case err != nil:
		case !info.Mode().IsRegular():
			faults = append(faults, h.inTheWay(file, "is not a file"))
		default:
			faults = append(faults, h.permissions(file, 0o600)...)
		}
	}
	return faults
}

// ref examines the file of Ref. Deleting the ref through git would take the reflog along.
func (h health) ref(reflog string) []Fault {
	path := filepath.Join(h.repo.RefsDir(), string(Ref))
	content, err := os.ReadFile(path)
	id, _ := proof.ParseID(strings.TrimSpace(string(content)))
	var fault Fault
	switch _, noReflog := os.Stat(reflog); {
	case errors.Is(err, fs.ErrPermission):
		return h.permissions(path, 0o600)
	case errors.Is(err, fs.ErrNotExist) && noReflog != nil, len(id) == len(h.repo.Hash.ID(emptyTree)):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		// Older git passes over a reflog that has no ref, and gc then discards what it holds.
		fault = Fault{Path: path, Problem: "is gone"}
	case err != nil:
		fault = h.inTheWay(path, "is not a file")
	default:
		fault = Fault{Path: path, Problem: "is damaged"}
	}
	moveAway := fault.Repair
	return []Fault{h.repairable(fault, "written anew; the kept tips stay", func(root *os.Root, name string) error {
		if moveAway != nil {
			if err := moveAway(); err != nil {
				return err
			}
		}
		fresh := name + "." + rand.Text()
		if err := root.WriteFile(fresh, []byte(anchorID(h.repo.Hash)+"\n"), 0o666); err != nil {
			return err
		}
		return errors.Join(h.chownIfRoot(root, fresh), root.Rename(fresh, name))
	})}
}

func (h health) inTheWay(path, problem string) Fault {
	suffix := ".saved"
	for n := 2; isTaken(path + suffix); n++ {
		suffix = fmt.Sprintf(".saved-%d", n)
	}
	fault := Fault{Path: path, Problem: problem}
	return h.repairable(fault, "moved to "+filepath.Base(path)+suffix, func(root *os.Root, name string) error {
		if err := root.Rename(name, name+suffix); err != nil {
			return err
		}
		return state.In(h.repo.CommonDir).MakeDir(".")
	})
}

func (h health) permissions(path string, needed fs.FileMode) []Fault {
	info, err := os.Stat(path)
	if err != nil || h.canWrite(path) {
		return nil
	}
	fault := Fault{Path: path, Problem: "cannot be written"}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || os.Geteuid() != 0 && os.Geteuid() != int(stat.Uid) {
		return []Fault{fault}
	}
	return []Fault{h.repairable(fault, "made writable", func(root *os.Root, name string) error {
		return errors.Join(h.chownIfRoot(root, name), root.Chmod(name, info.Mode()|needed))
	})}
}

// repairable confines a repair to the git directory, so that a link cannot lead root to somebody else's file.
func (h health) repairable(fault Fault, action string, repair func(root *os.Root, name string) error) Fault {
	name, err := filepath.Rel(h.repo.CommonDir, fault.Path)
	if err != nil || !filepath.IsLocal(name) {
		return fault
	}
	fault.Action, fault.Repair = action, func() error {
		root, err := os.OpenRoot(h.repo.CommonDir)
		if err != nil {
			return err
		}
		defer root.Close()
		return repair(root, name)
	}
	return fault
}

func (h health) chownIfRoot(root *os.Root, name string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return root.Chown(name, h.uid, h.gid)
}

// canWrite answers for the user who runs guard. Root may write anything, and so asks for the repository's owner.
func (h health) canWrite(path string) bool {
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil {
		return false
	}
	needed := uint32(unix.R_OK | unix.W_OK)
	if stat.Mode&syscall.S_IFMT == syscall.S_IFDIR {
		needed |= unix.X_OK
	}
	if err := unix.Access(path, needed); err != nil || os.Geteuid() != 0 || h.uid == 0 {
		return err == nil
	}
	switch {
	case int(stat.Uid) == h.uid:
		needed <<= 6
	case int(stat.Gid) == h.gid || slices.Contains(git.LookUpAccount(h.uid).Groups, int(stat.Gid)):
		needed <<= 3
	}
	return fs.FileMode(stat.Mode)&fs.FileMode(needed) == fs.FileMode(needed)
}

// isTaken counts a link that leads nowhere too, since a rename would replace it.
func isTaken(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
