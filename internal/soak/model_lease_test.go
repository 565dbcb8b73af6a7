package soak

import (
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/testrepos/oracle"
)

// The answers to whether a proof holds.
const (
	no    = oracle.No
	maybe = oracle.Maybe
	yes   = oracle.Yes
)

func when(holds bool, a oracle.Answer) oracle.Answer {
	if holds {
		return a
	}
	return no
}

// pusher is what a clone knows of the branch that it rewrites.
type pusher struct {
	name    string
	headers map[*commit]header
	// reflog is the values of the branch, oldest first. In a deploy, they are what the clone has pushed there.
	reflog []*commit
	deploy bool
}

// lease is a rewrite, as the rules for a lease in a clone look at it.
type lease struct {
	*pusher
	named    bool
	old, new *commit
	lasting  []*commit
}

func reachedBy(c *commit, tips []*commit) bool {
	return slices.ContainsFunc(tips, func(tip *commit) bool { return tip.Reaches(c) })
}

func (l lease) holds() oracle.Answer {
	kept := append(slices.Clone(l.lasting), l.new)
	dropped := l.old.Beyond(kept...)
	var excused, doubtful, rest []*commit
	for _, c := range dropped {
		switch max(min(l.seen(c), when(l.own(c), yes)), l.mergesLasting(c), l.isCopy(c)) {
		case yes:
			excused = append(excused, c)
		case maybe:
			doubtful = append(doubtful, c)
		default:
			rest = append(rest, c)
		}
	}
	// unversioned are the commits that only their next version can answer for.
	var unversioned, toCarry []*commit
	for _, c := range rest {
		if min(l.seen(c), l.hasNextVersion(c)) == yes {
			excused = append(excused, c)
			continue
		}
		toCarry = append(toCarry, c)
		if !oracle.MayCarry(l.new, l.old, c) {
			unversioned = append(unversioned, c)
		}
	}
	switch {
	case !l.mayMatch(unversioned, nil):
		return no
	case len(doubtful) == 0 && l.surelyCarried(toCarry, excused):
		return yes
	}
	return maybe
}

// cameAt returns the first entry of the reflog that reaches a commit, or -1.
func (l lease) cameAt(c *commit) int {
	return slices.IndexFunc(l.reflog, func(tip *commit) bool { return tip.Reaches(c) })
}

func (l lease) seen(c *commit) oracle.Answer {
	switch {
	case l.named:
		return yes
	case l.cameAt(c) < 0:
		return no
	case l.deploy && l.reflog[len(l.reflog)-1] != l.old:
		return maybe
	}
	return yes
}

func (l lease) own(c *commit) bool {
	return l.headers[c].author.name == l.name && l.headers[c].committer.name == l.name
}

// mergesLasting says whether the commit is a clean merge of a lasting ref.
func (l lease) mergesLasting(c *commit) oracle.Answer {
	switch {
	case len(c.Parents) < 2:
		return no
	case reachedBy(c.Parents[1], l.lasting):
		return c.CleanMerge()
	}
	// Whether the other side is in a lasting ref or in the new tip, and which side it is, changes nothing in what is lost.
	kept := slices.ContainsFunc(c.Parents, func(p *commit) bool { return reachedBy(p, l.lasting) || l.new.Reaches(p) })
	return min(c.CleanMerge(), when(kept, maybe))
}

// versions returns the other commits of a list that have the author and the author date of c.
func (l lease) versions(c *commit, among []*commit) []*commit {
	return slices.DeleteFunc(among, func(other *commit) bool { return other == c || l.headers[other].author != l.headers[c].author })
}

// isCopy says whether the commit is a copy of one that would have a lease itself.
func (l lease) isCopy(c *commit) oracle.Answer {
	found := no
	for _, tip := range append(slices.Clone(l.reflog), l.old) {
		for _, original := range l.versions(c, tip.Beyond()) {
			leased := min(l.seen(original), max(when(l.own(original), yes), min(maybe, l.hasNextVersion(original))))
			if l.deploy || l.cameAt(original) < 0 || reachedBy(original, append([]*commit{l.old, l.new}, l.lasting...)) {
				leased = min(leased, maybe) // A search need not look there.
			}
			found = max(found, min(leased, c.SameChange(original)))
		}
	}
	return found
}

// nextVersions returns the commits of the new tip that may be the next version of c.
func (l lease) nextVersions(c *commit) []*commit {
	return slices.DeleteFunc(l.versions(c, l.new.Beyond()), func(v *commit) bool {
		if l.deploy {
			// No reflog tells the order.
			return l.headers[v].committer.date < l.headers[c].committer.date
		}
		return l.cameAt(c) < 0 || l.cameAt(v) <= l.cameAt(c)
	})
}

// hasNextVersion is sure only of a version that plainly is one, and that no other commit could claim.
func (l lease) hasNextVersion(c *commit) oracle.Answer {
	next := l.nextVersions(c)
	plain := func(v *commit) bool {
		before, after := l.headers[c], l.headers[v]
		return after.committer.name == l.name && after.committer.date >= before.committer.date &&
			(after.subject == before.subject || v.SharesPath(c)) && !l.old.Reaches(v)
	}
	if !l.deploy && slices.ContainsFunc(next, plain) && len(l.versions(c, l.old.Beyond(l.new))) == 0 {
		return yes
	}
	return when(len(next) > 0, maybe)
}

// mayMatch reports whether each commit was seen, and can have a next version that stands for it alone.
func (l lease) mayMatch(commits, taken []*commit) bool {
	return len(commits) == 0 || l.seen(commits[0]) != no && slices.ContainsFunc(l.nextVersions(commits[0]), func(v *commit) bool {
		return !slices.Contains(taken, v) && l.mayMatch(commits[1:], append(taken, v))
	})
}

// surelyCarried reports whether the commits have plainly landed in the new tip, and lie all above or all below the others.
func (l lease) surelyCarried(commits, others []*commit) bool {
	if len(commits) == 0 {
		return true
	}
	top := commits[len(commits)-1]
	if slices.ContainsFunc(l.old.Beyond(l.new), func(c *commit) bool { return !c.Ordinary() }) {
		return false
	}
	if len(top.Beyond(l.new)) == len(commits) {
		return oracle.Judge(top, l.new).MustProve()
	}
	return top == l.old && len(top.Beyond(append(others, l.new)...)) == len(commits) && oracle.Judge(top, l.new, others...).MustProve()
}

// describe lists the commits in which the two tips differ, each with the first entry of the reflog that reaches it.
func (l lease) describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "lease of %s (named: %t, deploy: %t):\n", l.name, l.named, l.deploy)
	for _, c := range slices.Concat(l.old.Beyond(l.new), l.new.Beyond(l.old)) {
		h := l.headers[c]
		fmt.Fprintf(&text, "  %.7s %q by %s, committed by %s; entry %d; in the new tip: %t; in a lasting ref: %t\n",
			c.ID, h.subject, h.author, h.committer, l.cameAt(c), l.new.Reaches(c), reachedBy(c, l.lasting))
	}
	return text.String()
}
