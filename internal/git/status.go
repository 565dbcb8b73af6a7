package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// Status is what a work tree holds beyond its HEAD. Its paths are relative to the top, and end in no slash.
type Status struct {
	// Head is zero on an unborn branch, and Branch is empty if HEAD is detached.
	Head   proof.ID
	Branch proof.RefName
	// Changes names a path twice if its deletion is staged and the file is still there.
	Changes []Change
	// Nested are the untracked repositories, and Submodules those that are checked out. git has looked inside neither.
	Nested, Submodules []string
	// Ignored are the ignored files outside IgnoredDirs. Both are listed only on request.
	Ignored, IgnoredDirs []string
}

// Change is a path that differs between HEAD, the index and the work tree.
type Change struct {
	Path string
	// Unstaged says that the work tree differs from the index. It holds for an untracked path too.
	Unstaged, Untracked bool
	// Missing says that git found no file there. A path through a symbolic link may still lead to one.
	Missing bool
	// Staged holds the index's version if that is not HEAD's, or the sides of a conflict.
	Staged []IndexEntry
}

// IndexEntry is one version of a path in the index.
type IndexEntry struct {
	// Stage is 0, or in a conflict 1 for the base, 2 for ours and 3 for theirs.
	Stage int
	Mode  Mode
	ID    proof.ID
}

// Mode is the kind of an index entry, in git's octal.
type Mode string

// The modes other than that of a plain file.
const (
	Executable Mode = "100755"
	Symlink    Mode = "120000"
	Gitlink    Mode = "160000"
)

// StatusOptions says how to look at a work tree.
type StatusOptions struct {
	// Ignored asks for ignored paths too. git then reads every directory anew.
	Ignored bool
	// TrackedOnly spares git the search for untracked and ignored paths.
	TrackedOnly bool
	// Unfiltered names filters that git must not run. A file of theirs that has been touched then looks changed.
	Unfiltered []string
	// Cache, if set, is a directory in which one call leaves what makes the next one faster. It serves one work tree,
	// and one caller at a time.
	Cache string
}

// Uncommitted is git status, whatever the settings and the index's flags tell git to overlook. It works on a copy of
// the index, and so takes no lock and changes nothing. What lies in a submodule that is not checked out is untracked.
func (g Git) Uncommitted(ctx context.Context, tree WorkTree, opts StatusOptions) (_ Status, err error) {
	if opts.Cache == "" {
		if opts.Cache, err = os.MkdirTemp("", "guard-status"); err != nil {
			return Status{}, err
		}
		defer os.RemoveAll(opts.Cache)
	}
	index := indexCopy{tree: tree, dir: opts.Cache}
	g = g.InWorkTree(tree).With("GIT_INDEX_FILE="+index.path(), "GIT_OPTIONAL_LOCKS=1").Configured(
		"core.hooksPath="+os.DevNull, // Writing even a copy would run post-index-change.
		"core.splitIndex=false",      // It would write its shared half into the git directory.
		"core.fsmonitor=", "core.ignoreStat=false", "core.trustCtime=true", "core.checkStat=default",
		"sparse.expectFilesOutsideOfPatterns=false",
		"core.untrackedCache=true", "status.showUntrackedFiles=all", // The cache serves only what the setting asks for.
	)
	if tree.has(".git") && !tree.has(".GIT") {
		g = g.Configured("core.ignoreCase=false") // It dates from git init, and would hide an untracked A behind a tracked a.
	}
	for _, name := range opts.Unfiltered {
		g = g.withSetting("filter."+name+".clean", "").withSetting("filter."+name+".process", "").
			withSetting("filter."+name+".required", "false")
	}
	submodules, err := index.renew(ctx, g)
	if err != nil {
		return Status{}, err
	}
	// To look inside a submodule, git would refresh that one's real index.
	args := []string{
		"status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "--ignore-submodules=dirty",
	}
	if opts.TrackedOnly {
		args = append(args, "-uno")
	} else if opts.Ignored {
		args = append(args, "--ignored=matching")
	}
	out, err := g.Feed(ctx, nil, args...)
	if err != nil {
		index.discard() // The fault may be the copy's.
		return Status{}, err
	}
	status, err := parseStatus(string(out.Stdout))
	if err != nil {
		return Status{}, err
	}
	var occupied []string
	for _, path := range submodules {
		dir := filepath.Join(tree.Path, path)
		if _, checkedOut := WorkTreeAt(dir); checkedOut {
			status.Submodules = append(status.Submodules, path)
		} else if hasEntries(dir) {
			occupied = append(occupied, path)
		}
	}
	if len(occupied) == 0 || opts.TrackedOnly {
		return status, nil
	}
	// git never looks into the directory of a submodule, even one that is not checked out. Without an index it knows of none.
	g = g.With("GIT_INDEX_FILE="+filepath.Join(opts.Cache, "absent"), "GIT_OPTIONAL_LOCKS=0",
		"GIT_LITERAL_PATHSPECS=1", "GIT_GLOB_PATHSPECS=0", "GIT_NOGLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0")
	if out, err = g.Feed(ctx, nil, slices.Concat(args, []string{"--"}, occupied)...); err != nil {
		return Status{}, err
	}
	inside, err := parseStatus(string(out.Stdout))
	status.addUntracked(inside)
	return status, err
}

// hasEntries is false for a symbolic link to a directory.
func hasEntries(dir string) bool {
	if !StampOf(dir).Mode.IsDir() {
		return false
	}
	entries, _ := os.ReadDir(dir) // git, too, passes over a directory that it cannot read.
	return len(entries) > 0
}

// addUntracked adds the other's untracked and ignored paths.
func (s *Status) addUntracked(other Status) {
	s.Changes = append(s.Changes, slices.DeleteFunc(other.Changes, func(c Change) bool { return !c.Untracked })...)
	s.Nested = append(s.Nested, other.Nested...)
	s.Ignored = append(s.Ignored, other.Ignored...)
	s.IgnoredDirs = append(s.IgnoredDirs, other.IgnoredDirs...)
}

func parseStatus(out string) (s Status, _ error) {
	for record := range strings.SplitSeq(strings.TrimSuffix(out, "\x00"), "\x00") {
		kind, rest, _ := strings.Cut(record, " ")
		dir, isDir := strings.CutSuffix(rest, "/")
		switch {
		case kind == "#":
			s.readHeader(rest)
		case kind == "?" && isDir: // With -uall, only a repository is not entered.
			s.Nested = append(s.Nested, dir)
		case kind == "?":
			s.Changes = append(s.Changes, Change{Path: rest, Unstaged: true, Untracked: true})
		case kind == "!" && isDir:
			s.IgnoredDirs = append(s.IgnoredDirs, dir)
		case kind == "!":
			s.Ignored = append(s.Ignored, rest)
		default:
			change, ok := parseChange(kind, rest)
			if !ok {
				return Status{}, fmt.Errorf("git status printed %.80q", record)
			}
			s.Changes = append(s.Changes, change)
		}
	}
	return s, nil
}

func (s *Status) readHeader(header string) {
	switch key, value, _ := strings.Cut(header, " "); {
	case key == "branch.oid":
		s.Head, _ = proof.ParseID(value) // It may be "(initial)".
	case key == "branch.head" && value != "(detached)":
		s.Branch = proof.Branch.Ref(value)
	}
}

// parseChange reads "XY SUBMODULE", the modes, the ids and the path. The first modes and the ids are those of HEAD and
// the index, or of a conflict's three stages. The last mode is the work tree's.
func parseChange(kind, record string) (Change, bool) {
	versions := map[string]int{"1": 2, "u": 3}[kind]
	fields := strings.SplitN(record, " ", 2*versions+4)
	if versions == 0 || len(fields) != 2*versions+4 || len(fields[0]) != 2 {
		return Change{}, false
	}
	modes, ids := fields[2:], fields[3+versions:]
	change := Change{Path: ids[versions], Unstaged: fields[0][1] != '.', Missing: modes[versions] == "000000"}
	stage := func(stage, version int) {
		if id, _ := proof.ParseID(ids[version]); id != "" {
			change.Staged = append(change.Staged, IndexEntry{stage, Mode(modes[version]), id})
		}
	}
	if kind == "u" {
		for version := range versions {
			stage(version+1, version)
		}
	} else if fields[0][0] != '.' {
		stage(0, 1)
	}
	return change, true
}
