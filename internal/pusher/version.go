package pusher

import (
	"context"
	"slices"
	"strconv"

	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// An amend or a rebase keeps a commit's author and author date, and the new version must not pass to whoever pushes it.
// A script makes many commits in one second, so taking two for versions of each other may only ever withhold a commit.

func hashAuthor(a proof.Authorship) string {
	return state.Name(a.Author.Name, a.Author.Address, strconv.FormatInt(a.Author.Time, 10))
}

// mostVersions is with how many earlier commits a new one is compared. With more, it is nobody's.
const mostVersions = 256

// firstOwners returns the entries for commits that are new to the server. displaced is what the move takes off its ref.
func (r *replay) firstOwners(ctx context.Context, m move, ids []proof.ID, displaced set) (map[proof.ID]*commit, error) {
	authorships, err := r.history.Authorships(ctx, ids)
	if err != nil {
		return nil, err
	}
	pusher := account{ID: m.By.ID, Name: m.By.Name}
	if slices.ContainsFunc(r.untraced, func(other account) bool { return other.ID != m.By.ID }) {
		pusher = account{}
	}
	isOthers := func(id proof.ID) bool { return !m.By.is(r.commits[id].Owner) }
	fresh := make(map[proof.ID]*commit, len(ids))
	var pairs []proof.Pair
	for i, id := range ids {
		c := &commit{Owner: pusher, Unsure: pusher.ID != "", Authored: hashAuthor(authorships[i])}
		fresh[id] = c
		if !slices.ContainsFunc(r.authored[c.Authored], isOthers) {
			continue
		}
		if len(r.authored[c.Authored]) > mostVersions {
			c.Owner = account{}
			continue
		}
		versions, err := r.earlierVersions(ctx, id, authorships[i])
		if err != nil {
			return nil, err
		}
		// A version on another branch does not stand in the way of whoever amends their own.
		replacesOne := slices.ContainsFunc(versions, func(v proof.ID) bool { return displaced[v] })
		for _, v := range versions {
			if isOthers(v) && (displaced[v] || !replacesOne) {
				c.Owner, c.Unsure = r.commits[v].Owner.sharedWith(m.By), false
			}
			if isOthers(v) && !r.isGone(v) {
				pairs = append(pairs, proof.Pair{From: v, To: id})
			}
		}
	}
	return fresh, r.inheritByCopy(ctx, m, pairs, fresh)
}

// earlierVersions returns the commits with the same author and author date that one is not built on, and with which
// it shares its subject or a path. One that is gone cannot be compared, and counts.
func (r *replay) earlierVersions(ctx context.Context, id proof.ID, a proof.Authorship) (versions []proof.ID, _ error) {
	below := r.reach(id)
	compared := []proof.ID{id}
	for _, earlier := range r.authored[hashAuthor(a)] {
		if r.isGone(earlier) {
			versions = append(versions, earlier)
		} else if !below[earlier] {
			compared = append(compared, earlier)
		}
	}
	authorships, err := r.history.Authorships(ctx, compared)
	if err != nil {
		return nil, err
	}
	pairs := make([]proof.Pair, len(compared))
	for i, c := range compared {
		pairs[i].To = c
		if len(r.parents[c]) > 0 {
			pairs[i].From = r.parents[c][0]
		}
	}
	changes, err := r.history.Changes(ctx, pairs, nil)
	if err != nil {
		return nil, err
	}
	paths := map[proof.Path]bool{}
	for _, change := range changes[0] {
		paths[change.Path] = true
	}
	for i := 1; i < len(compared); i++ {
		if authorships[i].Subject == a.Subject || slices.ContainsFunc(changes[i], func(c proof.Change) bool { return paths[c.Path] }) {
			versions = append(versions, compared[i])
		}
	}
	return versions, nil
}

// inheritByCopy leaves a commit that was only rebased, by a colleague or by the forge, as it was: with its owner, and
// on the branch as that owner's.
func (r *replay) inheritByCopy(ctx context.Context, m move, pairs []proof.Pair, fresh map[proof.ID]*commit) error {
	copies, err := proof.Copies(ctx, r.history, pairs)
	inherited := set{}
	for _, pair := range copies {
		original, c := r.commits[pair.From], fresh[pair.To]
		if original.Unsure || inherited[pair.To] && c.Owner != original.Owner {
			c.Owner = original.Owner.sharedWith(c.Owner)
		} else {
			c.Owner = original.Owner
		}
		c.Unsure = false
		inherited[pair.To] = true
		if slices.Contains(original.Branches, m.Ref) {
			c.Branches = []refKey{m.Ref}
		}
	}
	return err
}
