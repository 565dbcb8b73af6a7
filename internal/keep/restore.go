package keep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Why a tip is not restored.
var (
	ErrUnknown = errors.New("cannot restore")
	ErrExists  = errors.New("refused to overwrite")
)

// Restoration is the plan to bring a kept or archived tip back.
type Restoration struct {
	Update proof.Update
	From   Source
	// Others are the tips of the same ref that hold more.
	Others []Other

	repo *git.Repo
	tipObjects
}

// PlanRestore finds a ref's newest tip, or the tip with an id, and plans to make a ref of it again: under its old
// name, or under the name as. It writes nothing in the repository.
func PlanRestore(ctx context.Context, repo *git.Repo, refOrID, as string) (*Restoration, error) {
	m, err := find(ctx, repo, refOrID)
	if err != nil {
		return nil, err
	}
	g, discard, err := unpackApart(ctx, repo, slices.Concat(m.choices, m.related)...)
	if err != nil {
		return nil, err
	}
	defer discard()
	r := &Restoration{repo: repo}
	if err := r.choose(ctx, g, m.choices); err != nil {
		return nil, err
	}
	if r.Update.Ref, err = r.name(ctx, as); err != nil {
		return nil, err
	}
	if err := r.checkFree(ctx); err != nil {
		return nil, err
	}
	live, _ := liveTips(ctx, repo, r.From.Ref) // Without them more tips are named, which is no reason not to restore.
	r.Others, err = tipsHoldingMore(ctx, g, r.target, live, m.related)
	return r, err
}

// choose takes the first tip that is still whole.
func (r *Restoration) choose(ctx context.Context, g git.Git, choices []Source) (err error) {
	best := choices[0]
	for _, source := range choices {
		// A name is used again and again, and a tip that was merged long ago stays whole for ever.
		if source.onlyLogged && source.ID != best.ID && !source.Time.After(best.Time) {
			continue
		}
		r.From, r.Update.New = source, source.ID
		if r.tipObjects, err = findObjects(ctx, g, source); !errors.Is(err, errExpired) {
			return err
		}
	}
	if best.Archive != "" {
		return fmt.Errorf("cannot restore %s: part of its history is missing", text.Escape(string(best.Archive)))
	}
	return fmt.Errorf("%s of %s %w: it was kept on %s, and git has since discarded it",
		best.ID.Short(), text.Escape(string(cmp.Or(best.Ref, "an unknown ref"))), err, best.Time.Format(time.DateOnly))
}

// name turns a short name into a tag if the tip was one or is no commit, and otherwise into a branch.
func (r *Restoration) name(ctx context.Context, as string) (proof.RefName, error) {
	name := proof.Branch.Ref(as)
	switch {
	case as == "" && r.From.Ref == "":
		return "", fmt.Errorf("%w %s: its name is no longer in the log; give it one with --as", ErrUnknown, r.From.ID.Short())
	case as == "" && r.From.NonRef() != "":
		return "", fmt.Errorf("%w %s: it was kept from %s, and needs a branch's name; give it one with --as",
			ErrUnknown, r.From.ID.Short(), text.Escape(r.From.NonRef()))
	case as == "":
		name = r.From.Ref
	case strings.HasPrefix(as, "refs/"):
		name = proof.RefName(as)
	case r.From.Ref.Kind() == proof.Tag || !r.isCommit:
		name = proof.Tag.Ref(as)
	}
	valid, err := r.repo.IsValidName(ctx, name)
	forbidden := name.Kind() == proof.Reserved || name.Short() == string(git.Head) || strings.HasPrefix(as, "-")
	switch {
	case err != nil:
		return "", err
	case as == "" && !valid:
		return "", fmt.Errorf("%w %q: git no longer takes that name; give it another with --as", ErrUnknown, name)
	case as != "" && (!valid || forbidden):
		return "", fmt.Errorf("%w as %q: that is not a valid name", ErrUnknown, as)
	}
	return name, nil
}

func (r *Restoration) checkFree(ctx context.Context) error {
	refs, err := r.repo.Refs(ctx)
	for _, ref := range refs {
		// git has no room for a ref that is the directory of another.
		if a, b := string(ref.Name+"/"), string(r.Update.Ref+"/"); strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
			return fmt.Errorf("%w %s; choose another name with --as", ErrExists, text.Escape(string(ref.Name)))
		}
	}
	return err
}

// Apply creates the ref.
func (r *Restoration) Apply(ctx context.Context) error {
	if err := unpack(ctx, r.repo.Common().WithoutLazyFetch(), r.From); err != nil {
		return err
	}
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
