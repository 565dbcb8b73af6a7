package command

import (
	"context"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/snapshot"
	"guard.example/guard/internal/text"
)

func (p Process) snapshots() action.Command {
	return action.Command{
		Name:  "snapshots",
		Short: "List the uncommitted work that was kept from coding agents",
		Long: `List the snapshots of this clone, and of the others that its agents have
reached, the newest first. Each shows what vanished after it, and what it could
not keep. guard install --agent has them taken, and guard recover brings files
back from them. A snapshot lasts for 7 days.`,
		Example: "  guard snapshots\n  guard snapshots --all --json",
		Danger:  action.Safe,
		New:     func(c *action.Call) action.Request { return &snapshotsRequest{session: p.session(c)} },
	}
}

type snapshotsRequest struct {
	*session
	all bool
}

func (r *snapshotsRequest) Params() []action.Param {
	return []action.Param{{Name: "all", Bool: &r.all, Help: "those of all your clones, also of one that is gone"}}
}

func (r *snapshotsRequest) Report(context.Context) (action.Report, error) {
	store, scope, err := r.snapshotScope()
	if err == nil && r.all {
		scope, err = store.All()
	}
	if err != nil {
		return nil, err
	}
	report := snapshotsReport{Store: snapshot.Path(store.Dir()), Snapshots: []snapshotEntry{}}
	err = scope.Each(func(entry snapshot.Entry) bool {
		report.Snapshots = append(report.Snapshots, newSnapshotEntry(entry))
		return true
	})
	if err != nil && len(report.Snapshots) == 0 {
		return nil, err
	}
	return report, err
}

// snapshotScope starts no git, since the clone may be what is gone.
func (s *session) snapshotScope() (*snapshot.Store, snapshot.Scope, error) {
	store, err := snapshot.Open(s.Git)
	if err != nil {
		return nil, snapshot.Scope{}, err
	}
	dir, _ := s.workingDir() // One that is gone stands for everywhere.
	scope, err := store.Around(dir)
	return store, scope, err
}

func (s *session) snapshotIDs(context.Context, []string) (ids []string) {
	_, scope, _ := s.snapshotScope() // A completion has no way to complain.
	_ = scope.Each(func(entry snapshot.Entry) bool {
		ids = append(ids, string(entry.ID))
		return len(ids) < 50
	})
	return ids
}

type snapshotsReport struct {
	Store     snapshot.Path   `json:"store"`
	Snapshots []snapshotEntry `json:"snapshots"`
}

// snapshotEntry names only the files that matter. A week of snapshots may list millions.
type snapshotEntry struct {
	ID           snapshot.ID        `json:"id"`
	Time         time.Time          `json:"time"`
	Clone        snapshot.Path      `json:"clone"`
	Files        int                `json:"files"`
	Bytes        int64              `json:"bytes"`
	Vanished     []snapshot.Path    `json:"vanished"`
	VanishedTips []snapshot.LostTip `json:"vanished_tips"`
	NotKept      []notKept          `json:"not_kept"`
	MoreNotKept  int                `json:"more_not_kept,omitempty"`
}

type notKept struct {
	Path   snapshot.Path     `json:"path"`
	Code   snapshot.SkipCode `json:"code"`
	Reason string            `json:"reason"`
}

func newSnapshotEntry(e snapshot.Entry) snapshotEntry {
	entry := snapshotEntry{
		ID: e.ID, Time: e.Time, Clone: e.Clone,
		Vanished: []snapshot.Path{}, VanishedTips: []snapshot.LostTip{}, NotKept: []notKept{},
	}
	for _, tree := range e.Trees {
		for i, file := range tree.Files {
			entry.Bytes += file.Size
			if i == 0 || tree.Files[i-1].Path != file.Path {
				entry.Files++
			}
		}
		for _, s := range tree.Skipped {
			entry.NotKept = append(entry.NotKept, notKept{snapshot.Path(tree.Absolute(s.Path)), s.Why, s.Why.Words()})
		}
		entry.MoreNotKept += tree.MoreSkipped
	}
	for _, loss := range e.Losses {
		for _, tree := range loss.Trees {
			for _, file := range tree.Files {
				entry.Vanished = append(entry.Vanished, snapshot.Path(tree.Absolute(file.Path)))
			}
		}
		entry.VanishedTips = append(entry.VanishedTips, loss.Tips...)
	}
	entry.Vanished = slices.Compact(entry.Vanished)
	entry.NotKept = slices.Compact(entry.NotKept)
	return entry
}

// top returns the main work tree, or the clone itself if it has none.
func (e snapshotEntry) top() string { return git.RepoDir(string(e.Clone)) }

func (e snapshotEntry) short(path snapshot.Path) string {
	return strings.TrimPrefix(string(path), e.top()+"/")
}

func (e snapshotEntry) vanished() string {
	var names []string
	for _, path := range e.Vanished {
		names = append(names, e.short(path))
	}
	for _, tip := range e.VanishedTips {
		names = append(names, string(tip.Ref)+" at "+tip.ID.Short())
	}
	return text.Few(names, 3)
}

func (e snapshotEntry) notKept() string {
	var names []string
	for _, file := range e.NotKept {
		names = append(names, e.short(file.Path)+" ("+file.Reason+")")
	}
	return text.FewOf(len(names)+e.MoreNotKept, names, 3)
}

func (r snapshotsReport) Describe(page *action.Page) {
	if len(r.Snapshots) == 0 {
		page.Line(action.Plain.Text("There are no snapshots. --all lists those of every clone, " +
			"and guard install --agent NAME has a coding agent's work kept."))
		return
	}
	var rows [][]action.Cell
	for _, e := range r.Snapshots {
		rows = append(rows, []action.Cell{
			action.Plain.Text(string(e.ID)), action.Dim.Text(e.Time.Local().Format(shortTime)),
			action.Plain.Text(text.Count(e.Files, "file", "files")), action.Bad.Text(e.vanished()), action.Plain.Text(e.notKept()),
			action.Dim.Text(e.top()),
		})
	}
	page.Table([]string{"ID", "TAKEN", "HOLDS", "VANISHED AFTERWARDS", "NOT KEPT", "CLONE"}, rows)
}
