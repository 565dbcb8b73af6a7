package command

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/snapshot"
	"guard.example/guard/internal/text"
)

func (p Process) recover() action.Command {
	return action.Command{
		Name: "recover", Synopsis: "[--from ID [--vanished]] [--to DIR] [PATH...]",
		Short: "Bring back uncommitted files from a snapshot",
		Long: `Bring back the files that vanished last; or the newest kept version of each PATH
that differs from what is there; or, with --from, those of one snapshot. A file
that is written over is snapshotted first. Nothing is deleted, and the index is
left as it is. --to writes into a directory instead of the work tree.`,
		Example: "  guard recover\n  guard recover src/login.go\n  guard recover --from 20261230-141502-317k4q --to ../rescued",
		Danger:  action.Mutating, Reversible: true, WritesWorkTree: true,
		New: func(c *action.Call) action.Request { return &recoverRequest{session: p.session(c)} },
	}
}

type recoverRequest struct {
	*session
	from, to string
	vanished bool
	paths    []string
}

func (r *recoverRequest) Params() []action.Param {
	return []action.Param{
		{Name: "paths", Positional: true, Strings: &r.paths, Help: "files or directories, as they were named in their work tree"},
		{Name: "from", String: &r.from, Help: "take the files of the snapshot `ID`", Complete: r.snapshotIDs},
		{Name: "vanished", Bool: &r.vanished, Help: "with --from, take only the files that vanished after that snapshot"},
		{Name: "to", String: &r.to, Help: "write under `DIR`, which is created, and over no file"},
	}
}

func (r *recoverRequest) Validate() error {
	if r.vanished && r.from == "" {
		return errors.New("--vanished needs --from")
	}
	return nil
}

func (r *recoverRequest) Plan(ctx context.Context) (action.Plan, error) {
	_, scope, err := r.snapshotScope()
	if err != nil {
		return action.Plan{}, err
	}
	selection, err := r.selection()
	if err != nil {
		return action.Plan{}, err
	}
	recovery, err := scope.PlanRecovery(ctx, selection)
	if errors.Is(err, snapshot.ErrUnknown) {
		return action.Plan{}, action.Usage.Fail(err.Error())
	}
	if err != nil {
		return action.Plan{}, err
	}
	dir, _ := r.workingDir()
	r.config, _ = r.Git.ReadConfig(ctx) // It only names the operator.
	plan := action.Plan{
		Effect: action.Effect{Would: "would_write", Did: "written"}, Target: dir, Operator: string(r.operator()),
		Scope: newRecoverReport(recovery, dir, "Would write"), Question: "Write " + text.Count(len(recovery.Writes), "file", "files") + "?",
		Apply: func(ctx context.Context) (action.Report, error) {
			if err := recovery.Apply(ctx); err != nil {
				return nil, err
			}
			return newRecoverReport(recovery, dir, "Recovered"), leftBehind(recovery.Left)
		},
	}
	for _, w := range recovery.Writes {
		if _, inWorkTree := git.Locate(w.Dest); inWorkTree {
			plan.WorkTree = append(plan.WorkTree, text.Escape(strings.TrimPrefix(w.Dest, dir+"/")))
		}
	}
	return plan, nil
}

func (r *recoverRequest) selection() (selection snapshot.Selection, err error) {
	selection.From = snapshot.ID(r.from)
	selection.Vanished = r.vanished
	if r.to != "" {
		if selection.To, err = r.absolute(r.to); err != nil {
			return selection, err
		}
	}
	for _, typed := range r.paths {
		path, err := r.absolute(typed)
		if err != nil {
			return selection, err
		}
		selection.Paths = append(selection.Paths, path)
	}
	return selection, nil
}

// absolute resolves the symbolic links down to the top of a work tree, as a snapshot does. One inside it may be what
// has taken a kept directory's place.
func (r *recoverRequest) absolute(path string) (string, error) {
	if !filepath.IsAbs(path) {
		dir, err := r.workingDir()
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, path)
	}
	resolved, inWorkTree := "/", false
	for part := range strings.SplitSeq(filepath.Clean(path), "/") {
		resolved = filepath.Join(resolved, part)
		if target, err := filepath.EvalSymlinks(resolved); err == nil && !inWorkTree {
			resolved = target
			_, inWorkTree = git.LocateAt(resolved)
		}
	}
	return resolved, nil
}

func leftBehind(left []snapshot.Left) error {
	if len(left) == 0 {
		return nil
	}
	code, cure := action.Refused, fmt.Sprintf("; guard recover --from %s --to DIR writes into a new directory", left[0].From)
	if reasonCode(left[0].Why) == skipFailed {
		code, cure = action.Failed, ""
	}
	return code.Fail(text.Count(len(left), "file was", "files were") + " not recovered" + cure)
}

// skipCode is the code in JSON of a file that is not written.
type skipCode string

const skipFailed skipCode = "failed"

func reasonCode(why error) skipCode {
	switch {
	case errors.Is(why, snapshot.ErrNoWorkTree):
		return "no_work_tree"
	case errors.Is(why, snapshot.ErrInTheWay):
		return "in_the_way"
	case errors.Is(why, snapshot.ErrNotKept):
		return "not_kept"
	}
	return skipFailed
}

type recoverReport struct {
	Files   []recoveredFile `json:"files"`
	Skipped []skippedFile   `json:"skipped"`
	InPlace int             `json:"in_place"`
	// AlsoStaged are not written.
	AlsoStaged []stagedFile `json:"also_staged,omitempty"`

	dir, verb string
}

type recoveredFile struct {
	Path     snapshot.Path  `json:"path"`
	From     snapshot.ID    `json:"from"`
	Place    snapshot.Place `json:"place"`
	Replaces bool           `json:"replaces"`
}

type stagedFile struct {
	Path snapshot.Path `json:"path"`
	From snapshot.ID   `json:"from"`
}

type skippedFile struct {
	Path   snapshot.Path `json:"path"`
	Code   skipCode      `json:"code"`
	Reason string        `json:"reason"`
}

func newRecoverReport(recovery *snapshot.Recovery, dir, verb string) recoverReport {
	report := recoverReport{Files: []recoveredFile{}, Skipped: []skippedFile{}, InPlace: recovery.InPlace, dir: dir, verb: verb}
	for _, w := range recovery.Writes {
		report.Files = append(report.Files, recoveredFile{snapshot.Path(w.Dest), w.From, w.Place, w.Replaces})
	}
	for _, w := range recovery.Staged {
		report.AlsoStaged = append(report.AlsoStaged, stagedFile{snapshot.Path(w.Dest), w.From})
	}
	for _, left := range recovery.Left {
		report.Skipped = append(report.Skipped, skippedFile{snapshot.Path(left.Dest), reasonCode(left.Why), text.Escape(left.Why.Error())})
	}
	return report
}

func (r recoverReport) Describe(page *action.Page) {
	short := func(path snapshot.Path) string { return strings.TrimPrefix(string(path), r.dir+"/") }
	for _, file := range r.Files {
		origin := "from " + string(file.From)
		if !file.Place.OnDisk() {
			origin += ", the " + string(file.Place) + " version"
		}
		page.Line(action.Plain.Text(r.verb), action.Good.Text(short(file.Path)), action.Dim.Text(origin))
	}
	for _, file := range r.Skipped {
		page.Line(action.Plain.Text("Cannot write"), action.Bad.Text(short(file.Path)+":"), action.Plain.Text(file.Reason))
	}
	if len(r.Files)+len(r.Skipped) == 0 {
		page.Line(action.Plain.Text("There is nothing to recover: no kept file has vanished, and no named one differs. guard snapshots lists what is kept."))
	}
	var staged []string
	for _, file := range r.AlsoStaged {
		staged = append(staged, short(file.Path))
	}
	if len(staged) > 0 {
		page.Line(action.Plain.Text(fmt.Sprintf("Another version of %s was staged. guard recover --from %s --to DIR writes that too.",
			text.Few(staged, 3), r.AlsoStaged[0].From)))
	}
}
