package keep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Why a tip is not restored.
var (
	ErrUnknown = errors.New("cannot restore")
	ErrExists  = errors.New("refused to overwrite")
)

// Restoration is the plan to bring a kept tip back.
type Restoration struct {
	Update proof.Update
	// From is the record of the change that let the tip go.
	From audit.Record

	repo *git.Repo
	tags []git.Object
}

// PlanRestore finds the tip that a ref last lost, or the kept tip with an id, and plans to make a ref of it again:
// under its old name, or under the name as.
func PlanRestore(ctx context.Context, repo *git.Repo, refOrID, as string) (*Restoration, error) {
	log, err := audit.Read(state.In(repo.CommonDir), func(r audit.Record) bool { return len(r.Kept) > 0 })
	if err != nil {
		return nil, err
	}
	from, tip, err := find(log.Records, refOrID)
	if err != nil {
		return nil, err
	}
	r := &Restoration{Update: proof.Update{Ref: from.Ref, New: tip}, From: from, repo: repo}
	if r.tags, err = recall(ctx, repo, tip, from.Wrapper); errors.Is(err, ErrExpired) {
		return nil, fmt.Errorf("%s of %s %w: it was kept on %s, and git has since discarded it", tip.Short(), from.Ref, err, from.Timestamp.Format(time.DateOnly))
	} else if err != nil {
		return nil, err
	}
	if as != "" {
		if r.Update.Ref, err = r.name(ctx, as); err != nil {
			return nil, err
		}
	}
	return r, r.checkFree(ctx)
}

// shortestID is git's own limit on abbreviating.
const shortestID = 4

func find(records []audit.Record, refOrID string) (audit.Record, proof.ID, error) {
	for _, name := range git.Spellings(refOrID) {
		if i := slices.IndexFunc(records, func(r audit.Record) bool { return r.Ref == name }); i >= 0 {
			return records[i], records[i].Old, nil
		}
	}
	var from audit.Record
	var tip proof.ID
	prefix := strings.ToLower(refOrID)
	for _, r := range records {
		for _, id := range r.Kept {
			switch {
			case len(prefix) < shortestID || !strings.HasPrefix(string(id), prefix) || id == tip:
			case tip != "":
				return from, "", fmt.Errorf("%w %s: it could mean %s or %s", ErrUnknown, refOrID, tip, id)
			default:
				from, tip = r, id
			}
		}
	}
	if tip == "" {
		return from, "", fmt.Errorf("%w %s: the log has no kept tip with that ref or id; see guard log", ErrUnknown, refOrID)
	}
	return from, tip, nil
}

// name turns a short name into a tag if the tip was one or is no commit, and otherwise into a branch.
func (r *Restoration) name(ctx context.Context, as string) (proof.RefName, error) {
	types, err := r.repo.Types(ctx, []proof.ID{r.Update.New})
	if err != nil {
		return "", err
	}
	name := proof.Branch.Ref(as)
	if strings.HasPrefix(as, "refs/") {
		name = proof.RefName(as)
	} else if r.From.Ref.Kind() == proof.Tag || types[0] != proof.CommitObject {
		name = proof.Tag.Ref(as)
	}
	_, err = r.repo.Run(ctx, "check-ref-format", string(name))
	if git.ExitedWith(err, 1) || name.Kind() == proof.Reserved || name.Short() == string(git.Head) || strings.HasPrefix(as, "-") {
		return "", fmt.Errorf("%w as %q: that is not a valid name", ErrUnknown, as)
	}
	return name, err
}

func (r *Restoration) checkFree(ctx context.Context) error {
	refs, err := r.repo.Refs(ctx)
	for _, ref := range refs {
		// git has no room for a ref that is the folder of another.
		if a, b := string(ref.Name+"/"), string(r.Update.Ref+"/"); strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
			return fmt.Errorf("%w %s; choose another name with --as", ErrExists, ref.Name)
		}
	}
	return err
}

// Apply creates the ref.
func (r *Restoration) Apply(ctx context.Context) error {
	if len(r.tags) > 0 {
		if err := r.repo.WriteObjects(ctx, r.tags); err != nil {
			return err
		}
	}
	if err := r.repo.UpdateRefs(ctx, "guard: restore", r.Update); err != nil {
		return cmp.Or(r.checkFree(ctx), err)
	}
	return nil
}
