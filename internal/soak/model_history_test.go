package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// place is where one piece of work is written: in a file of its own or, below ledgerLines, on a line of the ledger.
// Everyone shares the ledger, so only a three-way merge can tell that such work has landed.
type place int

const (
	ledger      = "ledger.txt"
	ledgerLines = 150
)

func (p place) inLedger() bool { return p < ledgerLines }

func (p place) file() string {
	if p.inLedger() {
		return ledger
	}
	return fmt.Sprintf("work-%d.txt", p)
}

// work is the text at each place. Along one history a place is written once, and an amend may write it differently.
type work map[place]string

func (w work) with(more work) work {
	sum := work{}
	maps.Copy(sum, w)
	maps.Copy(sum, more)
	return sum
}

func (w work) without(other work) work {
	rest := maps.Clone(w)
	maps.DeleteFunc(rest, func(p place, text string) bool { return other[p] == text })
	return rest
}

func (w work) within(other work) bool { return len(w.without(other)) == 0 }

func (w work) conflicts(other work) bool {
	return slices.ContainsFunc(w.places(), func(p place) bool { return other[p] != "" && other[p] != w[p] })
}

func (w work) places() []place { return slices.Sorted(maps.Keys(w)) }

func (w work) ledgerPart() work {
	part := maps.Clone(w)
	maps.DeleteFunc(part, func(p place, _ string) bool { return !p.inLedger() })
	return part
}

// content returns the file that holds a place. Headings keep the ledger's lines from touching, which is a conflict.
func (w work) content(p place) string {
	if !p.inLedger() {
		return w[p] + "\n"
	}
	var text strings.Builder
	for line := range place(ledgerLines) {
		fmt.Fprintf(&text, "heading %d\nentry %[1]d: %s\n", line, w[line])
	}
	return text.String()
}

// commit is the model's copy of a commit. Histories are linear.
type commit struct {
	id         string
	parent     *commit
	depth      int
	adds, tree work
}

func (c *commit) child(adds work) *commit {
	return &commit{parent: c, depth: c.depth + 1, adds: adds, tree: c.tree.with(adds)}
}

func (c *commit) reaches(other *commit) bool {
	for c.depth > other.depth {
		c = c.parent
	}
	return c == other
}

// beyond returns the commits that none of the tips reaches, oldest first.
func (c *commit) beyond(tips ...*commit) []*commit {
	var line []*commit
	for ; c != nil && !slices.ContainsFunc(tips, func(tip *commit) bool { return tip.reaches(c) }); c = c.parent {
		line = append(line, c)
	}
	slices.Reverse(line)
	return line
}

// replay returns the tip that picking the commits onto c gives, or nil for a conflict. Empty picks are dropped.
func (c *commit) replay(picks []*commit) *commit {
	for _, pick := range picks {
		if pick.adds.conflicts(c.tree) {
			return nil
		}
		if adds := pick.adds.without(c.tree); len(adds) > 0 {
			c = c.child(adds)
		}
	}
	return c
}

// landedIn reports whether the work of every commit has landed in the target, unless one of excused reaches it.
func (c *commit) landedIn(target *commit, excused ...*commit) bool {
	return landInRuns(c.beyond(append(excused, target)...), target.beyond(c), 0)
}

// landInRuns tries every cut of the line. Only runs that touch the ledger share a path, and so must land in order:
// deeper in the target than after.
func landInRuns(line, landings []*commit, after int) bool {
	run := work{}
	for i, c := range line {
		run = run.with(c.adds)
		// Work arrives once, so a run can land only where the last of it does.
		at := slices.IndexFunc(landings, func(l *commit) bool { return run.within(l.tree) })
		if at < 0 {
			return false
		}
		landing, next := landings[at], after
		if run.within(landing.parent.tree) {
			continue
		}
		if len(run.ledgerPart()) > 0 {
			if next = landing.depth; next <= after || !landing.adds.ledgerPart().within(run) {
				continue
			}
		}
		if landInRuns(line[i+1:], landings, next) {
			return true
		}
	}
	return len(line) == 0
}
