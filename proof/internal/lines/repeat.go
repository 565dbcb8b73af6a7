package lines

import (
	"slices"
	"strings"
	"sync"
)

// Repeat is what two edits against the same reference both do.
type Repeat struct {
	place Edit
	// deleted holds the lines that both delete, if that is all they share.
	deleted bag
	// written holds the lines that both write, if the place is inferred. It may be wide, so that other edits meet it too.
	written bag
	// Doubtful says that one of the edits may just as well have rewritten those lines.
	Doubtful bool
}

// Repeats returns what the others make again of some edits.
func Repeats(edits, others []Edit) (repeats []Repeat) {
	ours, theirs := make([]*comparand, len(edits)), make([]*comparand, len(others))
	for i := range others {
		for j := range edits {
			if !edits[j].mayMeet(&others[i]) {
				continue
			}
			if ours[j] == nil {
				ours[j] = newComparand(edits[j])
			}
			if theirs[i] == nil {
				theirs[i] = newComparand(others[i])
			}
			if r, repeated := ours[j].repeatedBy(theirs[i]); repeated {
				repeats = append(repeats, r)
			}
		}
	}
	return repeats
}

// comparand is an edit that is ready to be compared with many. One that changes every line end meets all others in its file.
type comparand struct {
	edit Edit
	// words holds those of the lines put in that have any.
	in, out, words bag
	newWords       Set
	deletes        func() bool
	unrewritten    func() bag
}

func newComparand(e Edit) *comparand {
	in := bagOf(e.added)
	return &comparand{
		edit: e, in: in, out: bagOf(e.removedLines()), words: worded(in), newWords: e.newWords(),
		deletes: sync.OnceValue(e.deletes), unrewritten: sync.OnceValue(e.unrewritten),
	}
}

// repeatedBy reports whether another edit in its place makes some of this one. Writing other words there is no
// repeat, although it removes the same lines and may add the same brackets and blank lines.
//
// A diff shows a deletion or an insertion and a rewrite of the lines beside it as one edit, so either may be a part.
func (e *comparand) repeatedBy(other *comparand) (Repeat, bool) {
	r := Repeat{place: e.edit}
	ours, theirs := e.words, other.words
	if written := ours.common(theirs); len(written) > 0 {
		if e.edit.inferred {
			r.written = written
		}
		return r, true
	}
	if len(e.newWords.Shared(other.newWords)) > 0 {
		return r, true
	}
	if len(e.in.common(other.in)) > 0 && (len(ours)+len(theirs) == 0 || e.insertsBeside(other) || other.insertsBeside(e)) {
		return r, true
	}
	r.deleted = e.out.common(other.out)
	if len(ours) > 0 && len(theirs) > 0 {
		r.deleted = worded(r.deleted)
	}
	switch {
	case len(r.deleted) == 0:
		return r, false
	case e.deletes() && other.deletes():
		return r, true
	}
	r.Doubtful = true
	return r, len(ours) == 0 && other.mayDelete(r.deleted) || len(theirs) == 0 && e.mayDelete(r.deleted)
}

// newWords returns the lines with words that the edit writes, if its place is sure. An edit that also indents lines may
// span a whole file, and is left to [Traces].
func (e Edit) newWords() Set {
	old, _ := e.sides()
	written := setOf(appendBare(nil, worded(e.added)))
	if e.inferred || slices.ContainsFunc(appendBare(nil, old), written.has) {
		return nil
	}
	return written
}

// GoneFrom reports whether a version with the given edits surely has the repeat no more.
func (r Repeat) GoneFrom(edits []Edit) bool {
	for i := range edits {
		if r.place.mayMeet(&edits[i]) && r.mayBeIn(edits[i]) {
			return false
		}
	}
	return true
}

func (r Repeat) mayBeIn(e Edit) bool {
	switch {
	case len(r.written) > 0:
		return len(common(r.written, e.added)) > 0
	case len(r.deleted) > 0:
		return len(common(r.deleted, e.removedLines())) > 0
	}
	return true
}

// insertsBeside reports whether the edit only inserts lines without words, and the other is a rewrite with room for them.
func (e *comparand) insertsBeside(other *comparand) bool {
	return len(e.out)+len(e.words) == 0 && len(other.out) > 0 && len(other.in) > len(other.out)
}

// sides returns all the lines that the edit takes out and puts in, whether or not the reference has them.
func (e Edit) sides() (old, new []string) {
	return slices.Concat(e.removedLines(), e.alsoOut), slices.Concat(e.added, e.alsoIn)
}

// deletes reports whether the edit writes too little to have rewritten every line that it takes out.
func (e Edit) deletes() bool {
	old, new := e.sides()
	if len(worded(e.added)) == 0 || len(new) < len(old) {
		return true
	}
	old, new = worded(old), worded(new)
	rewritten := origins(old, new)
	return len(new)-len(rewritten) < len(subtract(old, rewritten))
}

// mayDelete reports whether the edit may have deleted one of the lines, and written what it adds in place of its others.
func (e *comparand) mayDelete(lines bag) bool {
	return len(e.out)+len(e.edit.alsoOut) > len(lines) && len(lines.common(e.unrewritten())) > 0
}

// unrewritten returns all the lines taken out that are no origin of a new one.
func (e Edit) unrewritten() bag {
	old, new := e.sides()
	return bagOf(subtract(old, origins(old, new)))
}

// origins returns the origin of each new line that has one. Where that is too dear to find out, only those have one
// that differ from it in white space alone.
func origins(old, new []string) (found []string) {
	alike := map[string][]string{}
	for _, line := range old {
		alike[strings.TrimSpace(line)] = append(alike[strings.TrimSpace(line)], line)
	}
	new = slices.DeleteFunc(slices.Clone(new), func(line string) bool {
		same := alike[strings.TrimSpace(line)]
		if len(same) > 0 {
			found, alike[strings.TrimSpace(line)] = append(found, same[0]), same[1:]
		}
		return len(same) > 0
	})
	const mostComparisons = 1 << 20
	if len(old)*len(new) > mostComparisons {
		return found
	}
	for _, line := range new {
		if from := origin(line, old); from != "" {
			found = append(found, from)
		}
	}
	return found
}

// origin returns the old line of which a new one keeps at least half, and more than of any other, or "" if there is none.
func origin(line string, old []string) string {
	best, most := "", 0
	for _, candidate := range old {
		if kept := sharedEnds(line, candidate); kept > most {
			best, most = candidate, kept
		} else if kept == most && candidate != best {
			best = ""
		}
	}
	if 2*most < len(strings.TrimSpace(best)) {
		return ""
	}
	return best
}

// sharedEnds counts the bytes that two lines start and end with alike, apart from white space around them.
func sharedEnds(a, b string) int {
	a, b = strings.TrimSpace(a), strings.TrimSpace(b)
	head, tail, limit := 0, 0, min(len(a), len(b))
	for head < limit && a[head] == b[head] {
		head++
	}
	for head+tail < limit && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}
