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
	var members []member
	var unsafe []proof.ID
	for _, repo := range repos {
		m, readErr := newMember(ctx, repo, dirs)
		members, unsafe = append(members, m), append(unsafe, git.IDs(m.going)...)
		err = errors.Join(err, readErr)
	}
	// A tracking ref of a remote that goes still counts if a remote that stays, of any of them, has its commit.
	for _, m := range members {
		var walkErr error
		unsafe, walkErr = m.unreached(ctx, unsafe)
		err = errors.Join(err, walkErr)
	}
	for _, m := range members {
		items, searchErr := m.commitsWithout(ctx, unsafe)
		if len(items) > 0 {
			return m.repo.CommonDir, items, nil
		}
		err = errors.Join(err, searchErr)
	}
	return "", nil, err
}

// member is one of the repositories, with the tracking refs of its remotes that go with it, and of those that stay.
type member struct {
	repo           *git.Repo
	going, staying []proof.Ref
}

func newMember(ctx context.Context, repo *git.Repo, dirs []string) (member, error) {
	m := member{repo: repo}
	remotes, err := repo.RemotesAt(ctx, dirs...)
	if err != nil {
		return m, err
	}
	tracking, err := repo.Refs(ctx, string(proof.Tracking))
	for _, ref := range tracking {
		switch {
		case slices.ContainsFunc(remotes, func(remote string) bool { return repo.Config.Tracks(remote, ref.Name) }):
			m.going = append(m.going, ref)
		case ref.Target == "":
			m.staying = append(m.staying, ref)
		}
	}
	return m, err
}

// unreached returns those of the commits that none of the staying refs reaches. After a failure that is all of them.
func (m member) unreached(ctx context.Context, ids []proof.ID) ([]proof.ID, error) {
	if len(ids) == 0 || len(m.staying) == 0 {
		return ids, nil
	}
	missing, err := m.repo.Missing(ctx, ids)
	if err != nil {
		return ids, err
	}
	present := slices.DeleteFunc(slices.Clone(ids), func(id proof.ID) bool { return missing[id] })
	beyond, err := m.repo.Unreached(ctx, present, git.IDs(m.staying))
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
