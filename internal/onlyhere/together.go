package onlyhere

import (
	"context"
	"errors"
	"slices"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
)

// Together takes repositories that go at once, and in none of which [Own] has found work. One may have passed for the
// remote of another. It returns the git directory of the first whose commits have no copy that stays, and those commits.
// It goes on after a repository that it cannot read.
func Together(ctx context.Context, repos []*git.Repo) (gitDir string, _ []Item, err error) {
	if len(repos) < 2 {
		return "", nil, nil
	}
	var dirs []string
	for _, repo := range repos {
		dirs = append(dirs, repo.CommonDir)
	}
	var members group
	var going []proof.ID
	for _, repo := range repos {
		m, readErr := newMember(ctx, repo, dirs)
		members, going = append(members, m), append(going, git.IDs(m.going)...)
		err = errors.Join(err, readErr)
	}
	// A tracking ref of a remote that goes still counts if its commit is safe in any of them.
	unsafe, walkErr := members.unsafe(ctx, going)
	err = errors.Join(err, walkErr)
	for _, m := range members {
		items, searchErr := m.commitsWithout(ctx, unsafe)
		var tips []proof.ID
		for _, item := range items {
			tips = append(tips, item.Tip)
		}
		// A branch may be safe although the tracking ref that vouched for it has gone on to what is not.
		tips, walkErr = members.unsafe(ctx, tips)
		if items = slices.DeleteFunc(items, func(item Item) bool { return !slices.Contains(tips, item.Tip) }); len(items) > 0 {
			return m.repo.CommonDir, items, nil
		}
		err = errors.Join(err, searchErr, walkErr)
	}
	return "", nil, err
}

type group []member

// unsafe returns those of the commits that no safe ref of any member reaches.
func (g group) unsafe(ctx context.Context, ids []proof.ID) (_ []proof.ID, err error) {
	for _, m := range g {
		var walkErr error
		ids, walkErr = m.unreached(ctx, ids)
		err = errors.Join(err, walkErr)
	}
	return ids, err
}

// member is one of the repositories.
type member struct {
	repo *git.Repo
	// going holds the tracking refs of the remotes that go with it, and safe some refs whose work a remote that stays has.
	going, safe []proof.Ref
}

func newMember(ctx context.Context, repo *git.Repo, dirs []string) (member, error) {
	m := member{repo: repo}
	remotes, err := repo.RemotesAt(ctx, dirs...)
	if err != nil {
		return m, err
	}
	kinds := []string{string(proof.Tracking)}
	if len(remotes) == 0 {
		kinds = append(kinds, string(proof.Branch)) // Only remotes that stay can have vouched for them.
	}
	refs, err := repo.Refs(ctx, kinds...)
	for _, ref := range refs {
		switch {
		case slices.ContainsFunc(remotes, func(remote string) bool { return repo.Config.Tracks(remote, ref.Name) }):
			m.going = append(m.going, ref)
		case ref.Target == "":
			m.safe = append(m.safe, ref)
		}
	}
	return m, err
}

// unreached returns those of the commits that none of the safe refs reaches. After a failure that is all of them.
func (m member) unreached(ctx context.Context, ids []proof.ID) ([]proof.ID, error) {
	if len(ids) == 0 || len(m.safe) == 0 {
		return ids, nil
	}
	missing, err := m.repo.Missing(ctx, ids)
	if err != nil {
		return ids, err
	}
	present := slices.DeleteFunc(slices.Clone(ids), func(id proof.ID) bool { return missing[id] })
	beyond, err := m.repo.Unreached(ctx, present, git.IDs(m.safe))
	if err != nil {
		return ids, err
	}
	return slices.DeleteFunc(ids, func(id proof.ID) bool { return !missing[id] && !beyond[id] }), nil
}

// commitsWithout looks for work again, if some of the going refs are at one of the commits and so cannot vouch.
func (m member) commitsWithout(ctx context.Context, ids []proof.ID) ([]Item, error) {
	distrusted := slices.DeleteFunc(slices.Clone(m.going), func(ref proof.Ref) bool { return !slices.Contains(ids, ref.ID) })
	if len(distrusted) == 0 {
		return nil, nil
	}
	trees, err := m.repo.WorkTrees()
	if err != nil {
		return nil, err
	}
	return commits(ctx, m.repo, trees, distrusted...)
}
