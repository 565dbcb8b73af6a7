package ask

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/explain"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/input"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// Find fetches the tip that the server would restore for a ref or an id. It writes nothing in the repository.
//
// The objects come in the answer. A fetch could not name them: no ref leads there, a server need not hand out objects
// by id, and after gc a tag exists only as a blob.
func (s Server) Find(ctx context.Context, refOrID, as string) (*Tip, error) {
	have, err := s.have(ctx)
	if err != nil {
		return nil, err
	}
	a, pack, err := s.ask(ctx, question{Tip: &tipQuestion{RefOrID: proof.RefName(refOrID), As: proof.RefName(as), Have: have}})
	if err != nil {
		return nil, err
	}
	tip := a.Tip
	if tip == nil || !isID(s.Repo, tip.From.ID) || !strings.HasPrefix(string(tip.Ref), "refs/") ||
		input.CheckRefName(string(tip.Ref)) != nil ||
		slices.ContainsFunc(tip.Bases, func(id proof.ID) bool { return !slices.Contains(have, id) }) {
		return nil, s.malformed()
	}
	tip.pack = pack
	if err := s.checkWhole(ctx, tip); err != nil {
		return nil, fmt.Errorf("%w: %s", s.malformed(), quoted(err.Error()))
	}
	return tip, nil
}

const maxHave = 100

// have returns the newest commits that came from the server, with all their history.
func (s Server) have(ctx context.Context) ([]proof.ID, error) {
	if slices.ContainsFunc(s.Repo.Config, filtersTrees) {
		return nil, nil
	}
	if shallow, err := s.Repo.IsShallow(ctx); err != nil || shallow {
		return nil, err
	}
	return s.Repo.NewestTips(ctx, string(proof.Tracking.Ref(s.Remote.Name+"/")), maxHave)
}

// filtersTrees reports whether a setting makes a partial clone lack trees, and so not know which objects a commit has.
func filtersTrees(s git.Setting) bool {
	return strings.HasSuffix(s.Key, ".partialclonefilter") && strings.Contains(s.Value, "tree:")
}

// checkWhole checks that the pack holds all that the push will send. A server could otherwise name an object that only
// this clone has, and be sent it.
func (s Server) checkWhole(ctx context.Context, tip *Tip) error {
	scratch, discard, err := s.Repo.Scratch()
	if err != nil {
		return err
	}
	defer discard()
	both := scratch.Offline()
	if err := both.IndexPack(ctx, tip.pack); err != nil {
		return err
	}
	needed, err := both.ObjectsBetween(ctx, tip.Bases, tip.From.ID)
	if err != nil {
		return err
	}
	missing, err := both.With("GIT_ALTERNATE_OBJECT_DIRECTORIES=").Missing(ctx, needed)
	if err == nil && slices.ContainsFunc(needed, func(id proof.ID) bool { return missing[id] }) {
		return errors.New("it lacks objects of the tip")
	}
	return err
}

// Update returns the creation that restores the tip.
func (t *Tip) Update() proof.Update { return proof.Update{Ref: t.Ref, New: t.From.ID} }

// Restore stores the tip's objects and pushes it, unless the ref has come to exist.
func (s Server) Restore(ctx context.Context, tip *Tip) error {
	if err := s.Repo.IndexPack(ctx, tip.pack); err != nil {
		return err
	}
	pushed, err := s.Repo.Push(ctx, s.Remote, []proof.Update{tip.Update()})
	switch {
	case err != nil:
		return fmt.Errorf("cannot push to %s: %s", s.Remote, quoted(err.Error()))
	case pushed.Rejected[tip.Ref].Stale():
		return fmt.Errorf("%w %s on %s; choose another name with --as", keep.ErrExists, quoted(string(tip.Ref)), s.Remote)
	case len(pushed.Rejected) > 0:
		return explain.Rejection(s.Remote, tip.Update(), pushed)
	}
	return nil
}
