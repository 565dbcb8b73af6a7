package audit

import (
	"bytes"
	"iter"
	"slices"

	"guard.example/guard/internal/backward"
	"guard.example/guard/internal/state"
)

// Search describes the few records of kept tips that are wanted from a long log. It may yield others too.
type Search struct {
	// RefEnds are the ends of the names of refs.
	RefEnds []string
	// IDStart is the start of a kept tip's id, or empty.
	IDStart string
}

// Newest yields the records from the end of the log.
func (s Search) Newest(dir state.Dir) iter.Seq2[Record, error] {
	return parseLines(dir, backward.Matching(Path(dir), s.mayMatch), anyLine)
}

func (s Search) mayMatch(line []byte) bool {
	ref, known := refField(line)
	return !known || s.matchesRef(ref) && !keepsNothing(line) || s.IDStart != "" && s.matchesID(line)
}

func (s Search) matchesRef(ref []byte) bool {
	return slices.ContainsFunc(s.RefEnds, func(end string) bool { return bytes.HasSuffix(ref, []byte(end)) })
}

func (s Search) matchesID(line []byte) bool {
	if kept, known := keptField(line); known {
		line = kept
	}
	return bytes.Contains(line, []byte(s.IDStart))
}

func keepsNothing(line []byte) bool {
	kept, known := keptField(line)
	return known && len(kept) == 0
}
