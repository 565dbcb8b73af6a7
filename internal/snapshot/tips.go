package snapshot

import (
	"context"
	"slices"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

// tipPrefixes are where the refs are whose tips are kept.
var tipPrefixes = []string{string(proof.Branch), string(proof.Tag), string(proof.Archive)}

// renewTips is how often a tip that has not changed is kept anew, so that it has most of its 30 days left when it is lost.
const renewTips = 7 * 24 * time.Hour

// tipList is a clone's branches, tags, archives, stashes and detached HEADs.
type tipList struct {
	Tips []tip `json:"tips"`
	// Wrapper is where all of them were last kept. Those since have been kept as they came.
	Wrapper proof.ID `json:"wrapper,omitempty"`
}

type tip struct {
	Ref Path     `json:"ref"`
	ID  proof.ID `json:"id"`
}

func (t tip) name() proof.RefName { return proof.RefName(t.Ref) }

// tipChange is the tips at the last look and now.
type tipChange struct {
	last, new tipList
	// fingerprint is stored only once they are kept.
	fingerprint string
}

// takeTips reads the tips if they may have changed, and keeps them for a hook. If they cannot be read, they count as unchanged.
func (l *look) takeTips(ctx context.Context) error {
	if l.tips == nil {
		return nil
	}
	repo, err := l.repo()
	if err != nil {
		return err
	}
	tips, err := listTips(ctx, repo, l.new.Layout.Trees)
	if err == nil {
		l.tips.new.Tips = tips
	}
	switch {
	case l.request.purpose != forHook:
		return nil // The files are all that it needs.
	case err != nil:
		return err
	}
	return l.keepTips(ctx, repo)
}

func listTips(ctx context.Context, repo *git.Repo, trees []workTree) (tips []tip, _ error) {
	refs, err := repo.Common().Refs(ctx, append(slices.Clone(tipPrefixes), string(git.Stash))...)
	if err != nil {
		return nil, err
	}
	var top proof.ID
	for _, ref := range refs {
		if ref.Name == git.Stash {
			top = ref.ID
		} else if ref.Target == "" {
			tips = append(tips, tip{Path(ref.Name), ref.ID})
		}
	}
	stashes, err := repo.Stashes(ctx, top)
	if err != nil {
		return nil, err
	}
	for _, entry := range stashes {
		if stash := (tip{Path(git.Stash), entry.New}); !slices.Contains(tips, stash) {
			tips = append(tips, stash)
		}
	}
	for _, stored := range trees {
		tree := stored.forGit()
		if id := repo.DetachedHead(ctx, tree); id != "" {
			tips = append(tips, tip{Path(tree.Ref(git.Head)), id})
		}
		for _, id := range tree.Autostashes() {
			tips = append(tips, tip{Path(git.Stash), id})
		}
	}
	return tips, nil
}

// without returns the tips that are not among the others.
func without(tips, others []tip) []tip {
	has := make(map[tip]bool, len(others))
	for _, t := range others {
		has[t] = true
	}
	return slices.DeleteFunc(slices.Clone(tips), func(t tip) bool { return has[t] })
}

func idsOf(tips []tip) []proof.ID {
	ids := make([]proof.ID, len(tips))
	for i, t := range tips {
		ids[i] = t.ID
	}
	return ids
}

func (l *look) renewalDue() bool { return l.now.Sub(l.last.Layout.TipsKept).Abs() > renewTips }

// keepTips keeps the tips that are new since the last look.
func (l *look) keepTips(ctx context.Context, repo *git.Repo) error {
	c := l.tips
	held, err := keep.Holds(ctx, repo, c.last.Wrapper)
	all := err != nil || !held || l.renewalDue()
	wanted := c.new.Tips
	if !all {
		wanted = without(wanted, c.last.Tips)
	}
	wrapper, err := keepPresent(ctx, repo, wanted)
	switch {
	case err != nil:
		c.new.Wrapper = "" // The next look keeps them all.
		return err
	case all:
		l.new.Layout.TipsKept = l.now
		c.new.Wrapper = wrapper
	}
	l.new.Layout.Fingerprint = c.fingerprint
	return nil
}

// keepPresent passes over a broken ref, which would otherwise stop the others from being kept.
func keepPresent(ctx context.Context, repo *git.Repo, tips []tip) (proof.ID, error) {
	missing, err := repo.Missing(ctx, idsOf(tips))
	var present []keep.Tip
	for _, t := range tips {
		if !missing[t.ID] {
			present = append(present, keep.Tip{ID: t.ID, Ref: t.name(), Stays: true})
		}
	}
	if err != nil || len(present) == 0 {
		return "", err
	}
	return keep.Save(ctx, repo, present, keep.Now)
}
