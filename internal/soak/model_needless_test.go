package soak

import (
	"maps"
	"slices"
	"strings"

	"guard.example/guard/testrepos/oracle"
)

// needless says why a change was refused although it would have lost nothing. It is empty if the change would have
// lost something. No rule about proofs decides that: only whether each edit of the old tip would still be somewhere.
func (m *model) needless(v verdict) (cause string) {
	for _, c := range v.changes {
		if len(c.certain) > 0 {
			continue
		}
		own := m.causeOfRefusal(v, c)
		if own == "" {
			return ""
		}
		if cause == "" {
			cause = own
		}
	}
	return cause
}

func (m *model) causeOfRefusal(v verdict, c judgment) string {
	old, after := c.old.commit, maps.Clone(v.lasting)
	after.set(c.ref, c.new)
	holders := after.commits("")
	staying := m.pulls
	if c.new.commit != nil {
		staying = staying.without(m.requests[c.ref]) // An open request would follow the rewrite.
	}
	withPulls := slices.Concat(holders, staying.commits(""))
	losesTag := c.old.tagID != "" && v.judge != inClone
	switch {
	case losesTag && c.new.message != c.old.message, len(holders) == 0:
		return ""
	case !oracle.Loses(old, holders...):
	case !oracle.Loses(old, withPulls...):
		return "only a pull ref holds the work, and it does not count for this " + v.action() + " in " + string(v.judge)
	case v.judge == inClone && !oracle.Loses(old, slices.Concat(withPulls, m.remote.commits(""))...):
		return "the server holds the work, and no ref of the clone does"
	default:
		return ""
	}
	fork := old
	for !reachedBy(fork, holders) {
		fork = fork.Parents[0]
	}
	switch {
	case c.ref == trunk && v.judge != inClone:
		return "the default branch changes only if an archive holds it"
	case losesTag:
		return "an annotated tag keeps its message, but does not move to a descendant"
	case len(c.possible) > 0:
		return "a proof may hold, and guard does not find it"
	case fork == old:
		return "only the new value of an archive holds the commits"
	case maps.Equal(fork.Tree, old.Tree):
		return "the commits add up to no change"
	}
	return causeInHolders(c, after)
}

// causeInHolders tells apart the ways in which refs can have every edit of a tip, and yet give no proof.
func causeInHolders(c judgment, after refs) string {
	cause := "the edits are spread over several refs"
	for _, name := range after.under("") {
		if oracle.Loses(c.old.commit, after[name].commit) {
			continue
		}
		if v := oracle.Judge(c.old.commit, after[name].commit); !v.MayProve() {
			cause = "one ref has every edit, but by the rule for landings " + string(v)
			continue
		}
		switch {
		case strings.HasPrefix(c.ref, tags):
			return "a tag's commit has landed in a ref other than the default branch"
		case c.new.commit != nil && strings.HasPrefix(c.ref, heads):
			return "a rewritten branch has landed in a ref other than its new tip and the default branch"
		}
		return "the work has landed in a tag or an archive, and in no branch"
	}
	return cause
}
