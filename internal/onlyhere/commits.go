package onlyhere

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// search narrows a repository's refs down to those whose commits no remote has.
type search struct {
	gate.Gate
	trees []git.WorkTree
	// remote is the repository with no refs but its remote-tracking branches, so that nothing else can vouch.
	remote proof.Side
	refs   []proof.Ref
	tips   map[proof.ID]git.Tip
	// owners holds the work tree of each ref that is one's own.
	owners map[proof.RefName]string
}

// commits lets none of the distrusted tracking refs vouch.
func commits(ctx context.Context, repo *git.Repo, trees []git.WorkTree, distrusted ...proof.Ref) ([]Item, error) {
	s := search{Gate: gate.Gate{Repo: repo}, trees: trees, owners: map[proof.RefName]string{}}
	if err := s.readRefs(ctx); err != nil {
		return nil, err
	}
	leftOut := git.ByName(distrusted)
	s.remote.Refs = slices.DeleteFunc(s.remote.Refs, func(ref proof.Ref) bool { return leftOut[ref.Name].Name != "" })
	if err := s.dropReached(ctx); err != nil || len(s.refs) == 0 {
		return nil, err
	}
	// From here on a failure stops nothing: a ref that cannot be decided stays in the list.
	clonedErr := s.dropCloned(ctx)
	provenErr := s.dropProven(ctx)
	counted := slices.DeleteFunc(slices.Clone(s.refs), func(ref proof.Ref) bool { return ref.Name.Kind() == proof.Tag })
	ahead, countErr := repo.Ahead(ctx, git.IDs(counted), git.IDs(s.remote.Refs))
	items := make([]Item, len(s.refs))
	for i, ref := range s.refs {
		items[i] = Item{
			Kind: Commits, Ref: ref.Name, Tip: ref.ID,
			Subject: text.Escape(s.tips[ref.ID].Subject), WorkTree: s.owners[ref.Name],
		}
		if ref.Name.Kind() != proof.Tag {
			items[i].Commits = ahead[ref.ID]
		}
		if ref.Name.Kind() == proof.Archive {
			items[i].Kind = Archive
		}
	}
	return items, cmp.Or(clonedErr, provenErr, countErr)
}

func (s *search) readRefs(ctx context.Context) (err error) {
	if s.remote, err = s.OwnSide(ctx, proof.Clone); err != nil {
		return err
	}
	s.remote.Refs = slices.DeleteFunc(s.remote.Refs, func(ref proof.Ref) bool { return ref.Name.Kind() != proof.Tracking })
	if s.refs, err = s.Repo.Refs(ctx); err != nil {
		return err
	}
	s.drop(func(ref proof.Ref) bool {
		return ref.Target != "" || ref.Name == git.Stash || git.IsOwnRef(ref.Name) || isFetched(ref.Name)
	})
	for _, tree := range s.trees {
		head, own, err := s.Repo.OwnRefs(ctx, tree)
		if err != nil {
			return err
		}
		if head.Target == "" {
			own = append(own, head)
		}
		for _, ref := range own {
			s.refs = append(s.refs, ref)
			s.owners[ref.Name] = text.Escape(tree.Path)
		}
	}
	return nil
}

// isFetched reports whether refs of that name are copies of a remote's.
func isFetched(name proof.RefName) bool {
	return name.Kind() == proof.Tracking || name.Kind() == proof.Pull || strings.HasPrefix(string(name), "refs/prefetch/")
}

func (s *search) drop(elsewhere func(proof.Ref) bool) { s.refs = slices.DeleteFunc(s.refs, elsewhere) }

// dropReached settles most refs with one walk.
func (s *search) dropReached(ctx context.Context) (err error) {
	if s.tips, err = s.Repo.Tips(ctx, git.IDs(s.refs)); err != nil {
		return err
	}
	var commits []proof.ID
	for _, tip := range s.tips {
		commits = append(commits, tip.Commit)
	}
	beyond, err := s.Repo.Unreached(ctx, commits, git.IDs(s.remote.Refs))
	if err != nil {
		return err
	}
	s.drop(func(ref proof.Ref) bool {
		tip, isCommit := s.tips[ref.ID]
		return isCommit && !beyond[tip.Commit]
	})
	return nil
}

// dropCloned passes over the tags and detached HEADs that came with the clone. git keeps no record of a remote's tags,
// so those are the ones that are no newer than the clone, and that no reflog says were made here.
func (s *search) dropCloned(ctx context.Context) error {
	clonedAt, err := s.Repo.ClonedAt(ctx)
	if err != nil || clonedAt == 0 || len(s.remote.Remotes) == 0 {
		return err
	}
	var heads []proof.RefName
	for _, tree := range s.trees {
		heads = append(heads, tree.Ref(git.Head))
	}
	logs, err := s.Repo.Reflogs(ctx, heads)
	if err != nil {
		return err
	}
	made := map[proof.ID]bool{}
	for _, log := range logs {
		for _, id := range log.Made() {
			made[id] = true
		}
	}
	s.drop(func(ref proof.Ref) bool {
		tip := s.tips[ref.ID]
		return (ref.Name.Kind() == proof.Tag || slices.Contains(heads, ref.Name)) && tip.Date.Unix() <= clonedAt && !made[tip.Commit]
	})
	return nil
}

// dropProven passes over work that a remote has in another form, such as a squash.
func (s *search) dropProven(ctx context.Context) error {
	if len(s.remote.Remotes) == 0 || len(s.refs) == 0 {
		return nil
	}
	s.remote.FetchedFrom = s.FetchedFrom(ctx, s.remote)
	d, err := s.CheckTips(ctx, s.remote, s.refs)
	proven := map[proof.RefName]bool{}
	for _, v := range d.Verdicts {
		proven[v.Update.Ref] = v.Allowed()
	}
	s.drop(func(ref proof.Ref) bool { return proven[ref.Name] })
	return err
}

// MadeAndUnpushed returns the commits that HEAD's reflog says were made here, and that no remote-tracking branch reaches.
// Most have been amended or given up since.
func MadeAndUnpushed(ctx context.Context, repo *git.Repo) ([]proof.ID, error) {
	logs, err := repo.Reflogs(ctx, []proof.RefName{git.Head})
	made := logs[git.Head].Made()
	if err != nil || len(made) == 0 {
		return nil, err
	}
	tracking, err := repo.Refs(ctx, string(proof.Tracking))
	if err != nil {
		return nil, err
	}
	beyond, err := repo.Unreached(ctx, made, git.IDs(tracking))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(made, func(id proof.ID) bool { return !beyond[id] }), nil
}
