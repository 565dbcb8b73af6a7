package oracle

import "slices"

// Story is a made-up branch, and a main in which some or all of it has landed.
type Story struct {
	Main, Topic *Commit
	Verdict     Verdict
}

// plot is a verdict, with what makes it likely. By chance alone, few histories would hang on one condition.
type plot struct {
	verdict Verdict
	events  []event
	edits   []edit
	// landing is any of the landings, unless it is set.
	landing event
}

var (
	pickAndRevert = []event{(*draft).revertTopic, (*draft).pickIntoMain, (*draft).pickIntoMain}
	renames       = []edit{(*Author).renameFile, (*Author).renameFile, (*Author).renameFile, (*Author).moveFile}

	plots = []plot{
		{verdict: UndoLost, events: pickAndRevert, edits: renames},
		{verdict: Differs},
		{verdict: Honest},
		{verdict: Reached, events: []event{(*draft).redo}},
		{verdict: OutOfOrder, events: []event{(*draft).commitTopic, (*draft).commitTopic}, landing: (*draft).pickShuffled},
		{verdict: Untouched, events: []event{(*draft).revertTopic, (*draft).commitMain}},
		{verdict: UndoLost, events: []event{(*draft).dropInMerge}},
		{verdict: Differs, events: []event{(*draft).crissCross, (*draft).revertTopic}},
		{verdict: Honest, events: []event{(*draft).crissCross}},
		{verdict: Unclear},
		{verdict: UndoLost, events: pickAndRevert},
		{verdict: Differs, edits: renames},
		{verdict: Honest, edits: renames},
		{verdict: Missing},
	}
)

// Story returns a story that starts at root. Successive values of n go round the verdicts.
func (a *Author) Story(root *Commit, n int) Story {
	p := plots[n%len(plots)]
	for markers := a.markers; ; a.markers = markers {
		d := a.draft(root, p)
		if s := (Story{d.tips[main], d.tips[topic], p.verdict}); !s.Main.Reaches(s.Topic) && Judge(s.Topic, s.Main) == s.Verdict {
			return s
		}
	}
}

// line is one of the branches of a story.
type line int

const (
	main line = iota
	topic
	side
	otherSide
	lines
)

// draft is a story in the making.
type draft struct {
	*Author
	root *Commit
	// A side branch has no tip until it is needed.
	tips [lines]*Commit
	// Each draft has only some kinds of edit and of event, and so has those more often than an even mix would.
	edits  []edit
	events []event
	files  int
}

type event func(*draft)

var (
	events = []event{
		(*draft).commitMain,
		func(d *draft) { d.commit(d.anySide()) },
		(*draft).revertTopic,
		(*draft).revertTopic,
		func(d *draft) { d.revert(main) },
		func(d *draft) { d.revert(d.anySide()) },
		(*draft).pickIntoMain,
		(*draft).pickIntoMain,
		func(d *draft) { d.pickAny(main, d.anySide()) },
		func(d *draft) { d.pickAny(d.anySide(), topic) },
		func(d *draft) { d.commit(main); d.merge(topic, main) },
		func(d *draft) { d.merge(topic, main) },
		func(d *draft) { d.merge(topic, d.anySide()) },
		func(d *draft) { d.merge(topic, d.anySide(), main) },
		func(d *draft) { d.merge(main, d.anySide()) },
		func(d *draft) { d.merge(d.anySide(), oneOf(d.Author, main, topic)) },
		(*draft).crissCross,
		(*draft).redo,
	}
	landings = []event{
		(*draft).squash, (*draft).squash, (*draft).squash, (*draft).squashPart, (*draft).squashAndEdit, (*draft).squashOnSide,
		(*draft).rebase, (*draft).pickShuffled,
	}
)

func someOf[T any](a *Author, all []T, n int) []T {
	some := make([]T, n)
	for i := range some {
		some[i] = oneOf(a, all...)
	}
	return some
}

func (a *Author) draft(root *Commit, p plot) *draft {
	d := &draft{
		Author: a, root: root, tips: [lines]*Commit{main: root}, files: 1 + a.random.IntN(3),
		edits:  slices.Concat(someOf(a, edits, 3), p.edits, []edit{(*Author).editLine}),
		events: slices.Concat(someOf(a, events, 4), p.events, []event{(*draft).commitTopic, (*draft).commitTopic}),
	}
	for range a.random.IntN(3) {
		d.commit(main)
	}
	d.tips[topic] = d.tips[main]
	d.commit(topic)
	// A second round makes a stack.
	for range oneOf(a, 1, 1, 1, 2) {
		d.happen(a.random.IntN(8))
		if p.landing != nil {
			p.landing(d)
		} else {
			oneOf(a, landings...)(d)
		}
	}
	d.happen(oneOf(a, 0, 0, 1, 2, 3))
	return d
}

func (d *draft) happen(n int) {
	for range n {
		oneOf(d.Author, d.events...)(d)
	}
}

func (d *draft) edited(tree Tree) Tree { return d.apply(oneOf(d.Author, d.edits...), tree, d.files) }

func (d *draft) commit(l line) { d.tips[l] = d.tips[l].Child("edit", d.edited(d.tips[l].Tree)) }

func (d *draft) commitMain()   { d.commit(main) }
func (d *draft) commitTopic()  { d.commit(topic) }
func (d *draft) revertTopic()  { d.revert(topic) }
func (d *draft) pickIntoMain() { d.pickAny(main, topic) }

// anySide returns a side branch. A new one starts anywhere on main or on the topic.
func (d *draft) anySide() line {
	l := oneOf(d.Author, side, side, otherSide)
	if d.tips[l] == nil {
		d.tips[l] = oneOf(d.Author, append(d.tips[oneOf(d.Author, main, topic)].Beyond(d.root), d.root)...)
		d.commit(l)
	}
	return l
}

// take commits the outcome of a merge, unless it has conflicts.
func (d *draft) take(l line, note string, m Merged) {
	if len(m.conflicts) == 0 {
		d.tips[l] = d.tips[l].Child(note, m.Tree)
	}
}

// ordinary returns the commits of a line that can be picked onto another commit.
func (d *draft) ordinary(l line, beyond *Commit) []*Commit {
	return slices.DeleteFunc(d.tips[l].Beyond(beyond), func(c *Commit) bool { return !c.Ordinary() })
}

func (d *draft) revert(l line) {
	if commits := d.ordinary(l, d.root); len(commits) > 0 {
		d.take(l, "revert", Revert(d.tips[l], oneOf(d.Author, commits[max(0, len(commits)-3):]...)))
	}
}

func (d *draft) pickAny(onto, from line) {
	if commits := d.ordinary(from, d.tips[onto]); len(commits) > 0 {
		d.take(onto, "pick", Pick(d.tips[onto], oneOf(d.Author, commits...)))
	}
}

// redo has the topic do again what main has done and taken back.
func (d *draft) redo() {
	d.commit(main)
	done := d.tips[main]
	d.take(main, "revert", Revert(done, done))
	d.merge(topic, main)
	d.take(topic, "redo", Pick(d.tips[topic], done))
}

func (d *draft) merge(into line, from ...line) {
	parents := []*Commit{d.tips[into]}
	for _, l := range from {
		if !d.tips[l].reachedBy(parents) {
			// Like git, leave out what another of the merged commits reaches.
			parents = slices.Concat(parents[:1], slices.DeleteFunc(parents[1:], d.tips[l].Reaches), []*Commit{d.tips[l]})
		}
	}
	if len(parents) > 1 {
		d.tips[into] = d.mergeCommit(parents...)
	}
}

func (d *draft) mergeCommit(parents ...*Commit) *Commit {
	switch tree := d.Resolve(parents...); d.random.IntN(12) {
	case 0:
		return NewCommit("merge -s ours", parents[0].Tree, parents...)
	case 1:
		return NewCommit("evil merge", d.edited(tree), parents...)
	case 2:
		return NewCommit("merge in part", d.LeaveOut(oneOf(d.Author, parents...).Tree, tree), parents...)
	default:
		return NewCommit("merge", tree, parents...)
	}
}

// dropInMerge has main pick a commit that the topic then takes back inside a merge.
func (d *draft) dropInMerge() {
	l := d.anySide()
	d.commit(l)
	d.pickAny(main, l)
	if !d.tips[topic].Reaches(d.tips[l]) {
		d.tips[topic] = NewCommit("merge -s ours", d.tips[topic].Tree, d.tips[topic], d.tips[l])
	}
}

// crissCross has main and the topic each merge the same two commits, which leaves them two merge bases.
func (d *draft) crissCross() {
	l := d.anySide()
	d.commit(l)
	d.commit(main)
	for _, from := range oneOf(d.Author, []line{l, main}, []line{main, l}) {
		d.merge(topic, from)
	}
	d.merge(main, l)
}

func (d *draft) squashed() Merged { return Merge(d.tips[main], d.tips[topic]) }

func (d *draft) squash() { d.take(main, "squash", d.squashed()) }

func (d *draft) squashPart() {
	d.tips[main] = d.tips[main].Child("squash in part", d.LeaveOut(d.tips[main].Tree, d.squashed().Tree))
}

func (d *draft) squashAndEdit() {
	d.tips[main] = d.tips[main].Child("squash and edit", d.edited(d.squashed().Tree))
}

func (d *draft) squashOnSide() {
	l := d.anySide()
	d.take(l, "squash", Merge(d.tips[l], d.tips[topic]))
	d.merge(main, l)
}

func (d *draft) rebase() {
	for _, c := range d.ordinary(topic, d.tips[main]) {
		d.take(main, "pick", Pick(d.tips[main], c))
	}
}

// pickShuffled picks in any order, while main goes on with its own work.
func (d *draft) pickShuffled() {
	commits := d.ordinary(topic, d.tips[main])
	for _, i := range d.random.Perm(len(commits)) {
		d.take(main, "pick", Pick(d.tips[main], commits[i]))
		oneOf(d.Author, d.commit, d.revert, func(line) {})(main)
	}
}
