package install

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
)

// checkKeeping finds what would stop a tip from being kept. repair is the command that installs guard.
func checkKeeping(ctx context.Context, repo *git.Repo, repair string) (*Gap, error) {
	const cannot = "tips cannot be kept: "
	var problems []string
	for _, fault := range keep.Faults(repo) {
		problems = append(problems, fault.Path+" "+fault.Problem)
		if fault.Repair == nil {
			repair = "repair " + fault.Path + " by hand, as its owner or as root; the kept tips are in logs/" + string(keep.Ref)
		}
	}
	if len(problems) > 0 {
		return &Gap{Problem: cannot + strings.Join(problems, ", and "), Repair: repair}, nil
	}
	err := keep.TryRef(ctx, repo)
	failure, gitFailed := errors.AsType[*git.Error](err)
	switch busy := errors.Is(err, git.ErrBusy); {
	case busy && !repo.Reftable():
		lock := filepath.Join(repo.RefsDir(), string(keep.Ref)+".lock")
		return &Gap{Problem: cannot + lock + " is in the way", Repair: "if no git is running there, remove that lock"}, nil
	case gitFailed && !busy:
		return &Gap{Problem: cannot + failure.Cause(), Repair: "let git write " + string(keep.Ref) + " in " + repo.RefsDir()}, nil
	}
	return nil, err
}

// repairKeeping plans the repairs that keeping needs. They come before all other steps, and are never rolled back.
func (d *draft) repairKeeping(repo *git.Repo) {
	for _, fault := range keep.Faults(repo) {
		if fault.Repair == nil {
			continue
		}
		d.repairs = append(d.repairs, Step{Action: updateAction, Path: fault.Path, What: fault.Action, repair: fault.Repair})
		if fault.Path == string(d.home) {
			d.pending[fault.Path] = d.folder(d.base())
		}
	}
}
