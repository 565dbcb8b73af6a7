package git

import (
	"context"
	"slices"

	"guard.example/guard/proof"
)

// PullsHolding returns the pull refs that are at a commit or, if none is, those that reach it. Only the second
// question makes git read history.
func (g Git) PullsHolding(ctx context.Context, commit proof.ID) ([]proof.Ref, error) {
	pulls, err := g.Refs(ctx, string(proof.Pull))
	if len(pulls) == 0 {
		return nil, err
	}
	isOther := func(ref proof.Ref) bool { return !IsPullHead(ref.Name) || ref.Target != "" }
	if at := slices.DeleteFunc(pulls, func(ref proof.Ref) bool { return ref.ID != commit || isOther(ref) }); len(at) > 0 {
		return at, nil
	}
	out, err := g.Run(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)", "--contains", string(commit), string(proof.Pull))
	if err != nil {
		return nil, err
	}
	pulls, err = parseRefs(out)
	return slices.DeleteFunc(pulls, isOther), err
}
