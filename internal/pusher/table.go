package pusher

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
)

// table is what was known when the notes were last turned into owners.
type table struct {
	Refs map[refKey]proof.ID `json:"refs"`
	// Commits holds those that the refs reach and the default branch does not, and some that have left the refs.
	Commits map[proof.ID]*commit `json:"commits,omitempty"`
	// Kept is the newest wrapper of kept tips at that time.
	Kept proof.ID `json:"kept,omitempty"`
	// First says that what the refs and the kept tips reach came before guard knew pushers.
	First bool `json:"first,omitempty"`
}

type commit struct {
	Owner account `json:"owner"`
	// Unsure says that no push of the owner's that brought the commit is known to have happened.
	Unsure bool `json:"unsure,omitempty"`
	// Branches are those to which it last came by its owner's push.
	Branches []refKey `json:"branches,omitempty"`
	// Authored is a hash of its author and author date, which all versions of a commit share.
	Authored string `json:"authored"`
	// Left is when it was first found on no ref.
	Left int64 `json:"left,omitempty"`
}

// A commit that has left the refs is remembered about as long as its tip is kept, if it is among the latest.
const (
	keptFor  = 30 * 24 * time.Hour
	mostLeft = 1000
)

// replay takes a table through some moves.
type replay struct {
	*unmerged
	history *gitrepo.Repo
	commits map[proof.ID]*commit
	// authored lists the commits by author and author date.
	authored map[string][]proof.ID
	// untraced holds whoever may have brought commits by a tip that is gone.
	untraced []account
}

// holdings is what keeps commits on the server at one moment.
type holdings struct {
	refs map[refKey]proof.ID
	// wrappers are those of the kept tips, the newest first.
	wrappers []proof.ID
}

// table returns a table that knows no commit.
func (h holdings) table() table {
	t := table{Refs: h.refs}
	if len(h.wrappers) > 0 {
		t.Kept = h.wrappers[0]
	}
	return t
}

// keptAt returns the wrappers that are no newer than a table. They expire in order, so if its own is gone there are none.
func (h holdings) keptAt(t table) []proof.ID {
	if i := slices.Index(h.wrappers, t.Kept); i >= 0 {
		return h.wrappers[i:]
	}
	return nil
}

// after returns the table for what the moves have led to. merged is the tip of the default branch, if any.
func (t table) after(ctx context.Context, g git.Git, moves []move, now holdings, merged proof.ID) (_ table, err error) {
	r := &replay{history: gitrepo.Using(g, nil), commits: map[proof.ID]*commit{}, authored: map[string][]proof.ID{}}
	defer r.history.Close()
	earlier := slices.Collect(maps.Values(t.Refs))
	tips := slices.Concat(earlier, slices.Collect(maps.Keys(t.Commits)))
	var pushed []proof.ID
	for _, m := range moves {
		tips, pushed = append(tips, m.Old, m.New), append(pushed, m.New)
	}
	if r.unmerged, err = readUnmerged(ctx, g, r.history, tips, merged); err != nil {
		return table{}, err
	}
	for id, c := range t.Commits {
		if r.has(id) || r.isGone(id) {
			r.add(id, c)
		}
	}
	if t.Commits == nil && slices.ContainsFunc(earlier, r.isGone) {
		r.untraced = append(r.untraced, account{})
	}
	if err := r.addEarlier(ctx, r.unknown(r.reach(earlier...)), t.First); err != nil {
		return table{}, err
	}
	// Whoever restores a branch is not the first to push its commits, even if the table has never had them.
	restored, err := r.keptBy(ctx, g, now.keptAt(t), r.unknown(r.reach(pushed...)))
	if err == nil {
		err = r.addEarlier(ctx, restored, t.First)
	}
	if err != nil {
		return table{}, err
	}
	for _, m := range moves {
		if err := cmp.Or(context.Cause(ctx), r.apply(ctx, m)); err != nil {
			return table{}, err
		}
	}
	r.forget(now.refs)
	next := now.table()
	next.Commits = r.commits
	return next, nil
}

func (r *replay) add(id proof.ID, c *commit) {
	r.commits[id], r.authored[c.Authored] = c, append(r.authored[c.Authored], id)
}

func (r *replay) unknown(commits set) []proof.ID {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(commits)), func(id proof.ID) bool { return r.commits[id] != nil })
}

// addEarlier adds commits that were there before the moves, and whose pushes are not known.
func (r *replay) addEarlier(ctx context.Context, ids []proof.ID, byCommitter bool) error {
	authorships, err := r.history.Authorships(ctx, ids)
	for i, a := range authorships {
		c := &commit{Authored: hashAuthor(a)}
		if byCommitter {
			c.Owner = account{Address: hashAddress(a.Committer.Address), Name: a.Committer.Name + " <" + a.Committer.Address + ">"}
		}
		r.add(ids[i], c)
	}
	return err
}

// apply gives an owner to the commits that a move is the first to bring, and notes how the others came to its ref.
func (r *replay) apply(ctx context.Context, m move) error {
	if r.isGone(m.New) {
		// A refused push leaves no objects. Neither does one that happened, once its tip has expired.
		if m.happened || time.Since(time.Unix(m.Time, 0)) > keptFor {
			r.untraced = append(r.untraced, m.By)
		}
		return nil
	}
	m.happened = m.happened && !r.isGone(m.Old)
	brought, displaced := r.reach(m.New), r.reach(m.Old)
	for id := range displaced {
		if brought[id] {
			delete(brought, id)
			delete(displaced, id)
		}
	}
	fresh, err := r.firstOwners(ctx, m, r.unknown(brought), displaced)
	if err != nil {
		return err
	}
	for id := range brought {
		c, isFresh := fresh[id]
		if isFresh {
			r.add(id, c)
		}
		c = r.commits[id]
		if !isFresh || m.By.is(c.Owner) {
			c.cameBy(m)
		}
	}
	return nil
}

func (c *commit) cameBy(m move) {
	switch byOwner := m.By.is(c.Owner); {
	case byOwner && m.happened:
		c.Unsure = false
		if !slices.Contains(c.Branches, m.Ref) {
			c.Branches = append(c.Branches, m.Ref)
		}
	case byOwner:
	case c.Unsure:
		c.Owner, c.Unsure = c.Owner.sharedWith(m.By), false
	default:
		c.Branches = slices.DeleteFunc(c.Branches, func(ref refKey) bool { return ref == m.Ref })
	}
}

// forget bounds the table by what the refs hold.
func (r *replay) forget(refs map[refKey]proof.ID) {
	held, now := r.reach(slices.Collect(maps.Values(refs))...), time.Now()
	var left []proof.ID
	for id, c := range r.commits {
		c.Branches = slices.DeleteFunc(c.Branches, func(ref refKey) bool { return refs[ref] == "" })
		if held[id] {
			c.Left = 0
		} else {
			c.Left, left = cmp.Or(c.Left, now.Unix()), append(left, id)
		}
	}
	slices.SortFunc(left, func(a, b proof.ID) int { return cmp.Compare(r.commits[b].Left, r.commits[a].Left) })
	for i, id := range left {
		if i >= mostLeft || now.Sub(time.Unix(r.commits[id].Left, 0)) > keptFor {
			delete(r.commits, id)
		}
	}
}
