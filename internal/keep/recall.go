package keep

import (
	"context"
	"errors"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// ErrExpired means that git has discarded a tip, or part of its history.
var ErrExpired = errors.New("has expired")

// recall returns the tag objects that must be written before a ref can point at a kept tip again. It writes nothing.
func recall(ctx context.Context, repo *git.Repo, tip, wrapper proof.ID) ([]git.Object, error) {
	var tags []git.Object
	for {
		types, err := repo.Types(ctx, []proof.ID{tip})
		if err != nil {
			return nil, err
		}
		if types[0] != "" {
			return tags, whole(ctx, repo, tip)
		}
		kept, err := repo.With("GIT_NO_LAZY_FETCH=1").ReadObjects(ctx, string(wrapper+":"+tip))
		if err != nil {
			return nil, err
		}
		tag := git.Object{Type: proof.TagObject, Content: kept[0].Content}
		if repo.Hash.ID(tag) != tip {
			return nil, ErrExpired
		}
		tags, tip = append(tags, tag), git.ParseTag(tag.Content).Object
	}
}

// whole checks a tip's history, because gc removes what has expired piece by piece.
func whole(ctx context.Context, repo *git.Repo, tip proof.ID) error {
	_, err := repo.Run(ctx, "rev-list", "--objects", "--quiet", "--missing=allow-promisor", string(tip), "--not", "--all")
	if git.ExitedWith(err, 128) {
		return ErrExpired
	}
	return err
}
