package keep

import (
	"context"
	"errors"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// errExpired means that git has discarded a tip, or part of its history.
var errExpired = errors.New("has expired")

// tipObjects is what a ref needs in order to point at a tip again.
type tipObjects struct {
	// tags must be written before a ref can point at the tip again.
	tags []git.Object
	// target is the tip or, if git no longer has that tag, what it tags.
	target   proof.ID
	isCommit bool
}

// findObjects finds a tip's objects, and fails with errExpired unless all of them are there. It writes nothing.
func findObjects(ctx context.Context, g git.Git, source Source) (tipObjects, error) {
	found := tipObjects{target: source.ID}
	for {
		types, err := g.Types(ctx, []proof.ID{found.target})
		if err != nil {
			return found, err
		}
		if types[0] != "" {
			found.isCommit = types[0] == proof.CommitObject && len(found.tags) == 0
			whole, err := g.IsWhole(ctx, found.target) // gc removes what has expired piece by piece.
			if err == nil && !whole {
				err = errExpired
			}
			return found, err
		}
		if source.Wrapper == "" {
			return found, errExpired
		}
		kept, err := g.ReadObjects(ctx, source.Wrapper+":"+found.target)
		if err != nil {
			return found, err
		}
		tag := git.Object{Type: proof.TagObject, Content: kept[0].Content}
		if git.HashOf(found.target).ID(tag) != found.target {
			return found, errExpired
		}
		found.tags, found.target = append(found.tags, tag), git.ParseTag(tag.Content).Object
	}
}
