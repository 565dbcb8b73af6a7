package command

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/snapshot"
	"guard.example/guard/internal/text"
	"guard.example/guard/internal/worktree"
	"guard.example/guard/proof"
)

type removedTrees struct {
	WorkTrees []treeEntry `json:"work_trees"`
}

type treeEntry struct {
	Path string `json:"path"`
	// Branch is empty for a detached HEAD, and Head for an unborn branch.
	Branch   proof.RefName  `json:"branch,omitempty"`
	Head     proof.ID       `json:"head,omitempty"`
	Proof    proof.Proof    `json:"proof"`
	Evidence string         `json:"evidence"`
	Kept     []ignoredEntry `json:"ignored_kept"`
	Lost     []ignoredEntry `json:"ignored_lost"`
	Missing  bool           `json:"missing,omitempty"`
}

type ignoredEntry struct {
	Path     string      `json:"path"`
	Bytes    int64       `json:"bytes"`
	Snapshot snapshot.ID `json:"snapshot,omitempty"`
}

func (e ignoredEntry) String() string { return fmt.Sprintf("%s (%s)", e.Path, text.Size(e.Bytes)) }

// keptLines has a line for each snapshot, since a submodule has its own.
func (e treeEntry) keptLines() (lines []string) {
	paths := map[snapshot.ID][]string{}
	for _, kept := range e.Kept {
		paths[kept.Snapshot] = append(paths[kept.Snapshot], kept.Path)
	}
	for _, id := range slices.Sorted(maps.Keys(paths)) {
		line := text.Few(paths[id], 3)
		if id != "" {
			line += fmt.Sprintf("; to get back: guard recover --from %s --to DIR", id)
		}
		lines = append(lines, line)
	}
	return lines
}

// What keeps the list of lost paths short. JSON has them all.
const (
	shownFiles = 10
	// shownAlike is how many directories of one name, such as __pycache__, get a line each.
	shownAlike = 3
)

// lostLines names the largest files, and every directory.
func (e treeEntry) lostLines() (lines []string) {
	var files []ignoredEntry
	dirs := map[string][]ignoredEntry{}
	for _, lost := range e.Lost {
		if name := path.Base(lost.Path); strings.HasSuffix(lost.Path, "/") {
			dirs[name] = append(dirs[name], lost)
		} else {
			files = append(files, lost)
		}
	}
	slices.SortStableFunc(files, func(a, b ignoredEntry) int { return cmp.Compare(b.Bytes, a.Bytes) })
	for i, file := range files {
		if i == shownFiles {
			more := text.Count(len(files)-i, "more file", "more files")
			lines = append(lines, fmt.Sprintf("%s (%s), which --json lists", more, totalSize(files[i:])))
			break
		}
		lines = append(lines, file.String())
	}
	for _, name := range slices.Sorted(maps.Keys(dirs)) {
		alike := dirs[name]
		if len(alike) > shownAlike {
			lines = append(lines, fmt.Sprintf("%s/ in %d places (%s)", name, len(alike), totalSize(alike)))
			continue
		}
		for _, dir := range alike {
			lines = append(lines, dir.String())
		}
	}
	return lines
}

func totalSize(entries []ignoredEntry) string {
	var bytes int64
	for _, e := range entries {
		bytes += e.Bytes
	}
	return text.Size(bytes)
}

func newRemovedTrees(r worktree.Result) removedTrees {
	entries := []treeEntry{}
	for _, removal := range r.Removed {
		why := removal.Why
		why.Proof = cmp.Or(why.Proof, proof.Free)
		e := treeEntry{
			Path: text.Escape(removal.Path), Branch: removal.Head.Target, Head: removal.Head.ID, Missing: removal.Missing,
			Proof: why.Proof, Evidence: text.Escape(explain.Wording{}.Why(why)), Kept: []ignoredEntry{}, Lost: []ignoredEntry{},
		}
		for _, ignored := range removal.Ignored {
			list := &e.Lost
			if ignored.Kept {
				list = &e.Kept
			}
			*list = append(*list, ignoredEntry{text.Escape(ignored.Path), ignored.Bytes, ignored.Snapshot})
		}
		entries = append(entries, e)
	}
	return removedTrees{entries}
}

func (r removedTrees) Describe(page *action.Page) {
	rows := make([][]action.Cell, len(r.WorkTrees))
	for i, e := range r.WorkTrees {
		branch := cmp.Or(shortName(e.Branch), "detached")
		rows[i] = []action.Cell{action.Plain.Text(branch), action.Plain.Text(e.Evidence), action.Plain.Text(e.Path)}
	}
	page.Table([]string{"BRANCH", "EVIDENCE", "WORK TREE"}, rows)
	for _, e := range r.WorkTrees {
		if e.Missing {
			const advice = "If you have moved it, run git worktree repair there first, or git will forget it."
			page.Line(action.Bad.Text(e.Path + " is missing. " + advice))
		}
		for _, kept := range e.keptLines() {
			page.Line(action.Plain.Text(fmt.Sprintf("Ignored in %s, and kept in a snapshot: %s", e.Path, kept)))
		}
		for _, lost := range e.lostLines() {
			page.Line(action.Bad.Text(fmt.Sprintf("Ignored in %s, and lost for good: %s", e.Path, lost)))
		}
	}
	if len(rows) == 0 {
		page.Line(action.Plain.Text("No work tree to remove."))
	}
}

type skippedTrees struct {
	Skipped   []worktree.Skip `json:"skipped"`
	Undecided []worktree.Skip `json:"undecided"`
	Notes     notes           `json:"notes,omitempty"`
}

func newSkippedTrees(r worktree.Result, n notes) skippedTrees {
	return skippedTrees{append([]worktree.Skip{}, r.Skipped...), append([]worktree.Skip{}, r.Undecided...), n}
}

func (s skippedTrees) Describe(page *action.Page) {
	for _, skip := range s.Skipped {
		page.Line(action.Dim.Text("Skipped " + skip.Path + ": " + skip.Reason))
	}
	for _, skip := range s.Undecided {
		page.Line(action.Bad.Text("Could not decide " + skip.Path + ": " + skip.Reason))
	}
	s.Notes.Describe(page)
}

type worktreeReport struct {
	removedTrees
	skippedTrees
	pruning bool
}

func (r worktreeReport) Describe(page *action.Page) {
	for _, e := range r.WorkTrees {
		if e.Missing {
			page.Line(action.Plain.Text("Removed git's record of the missing"), action.Good.Text(e.Path))
		} else {
			page.Line(action.Plain.Text("Removed"), action.Good.Text(e.Path))
		}
		for _, kept := range e.keptLines() {
			page.Line(action.Plain.Text("  kept " + kept))
		}
		for _, lost := range e.lostLines() {
			page.Line(action.Plain.Text("  did not keep " + lost))
		}
	}
	if !r.pruning {
		return // The failure names those that stay.
	}
	r.skippedTrees.Describe(page)
	if len(r.WorkTrees) == 0 {
		page.Line(action.Plain.Text("No work tree was removed."))
	}
}
