package audit

import (
	"bytes"
	"hash/maphash"
	"iter"
	"math"
	"os"
	"slices"
	"sort"
	"time"

	"guard.example/guard/internal/backward"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// This file finds the records of the first release's wrappers, which name no tips. Wrappers come the newest first.

// EndOfWrappers returns an offset in the log that is after the records of some wrappers. The newest was made at the given time.
func EndOfWrappers(dir state.Dir, wrappers []proof.ID, made time.Time) int64 {
	wanted := setOf(wrappers)
	mayBeWanted := func(line []byte) bool {
		if wrapper, isLast := lastField(line, len(wrappers[0])); isLast {
			return wanted[proof.ID(wrapper)]
		}
		return bytes.Contains(line, []byte(`"wrapper"`))
	}
	if end, found := endByTime(dir, wrappers[0], made, mayBeWanted); found {
		return end
	}
	for line, err := range backward.Marked(Path(dir), backward.FromEnd, backward.MarkIf(mayBeWanted)) {
		if err != nil {
			return backward.FromEnd // The failure is met again when the lines are read.
		}
		if line.Mark != backward.Unmarked {
			return line.End
		}
	}
	return 0
}

// window is how much of the log is searched for a wrapper's records, from the time at which it was made.
const window = 1 << 20

// endByTime returns an offset well after the last record of a wrapper, or the end of a short log. Times are only a guess
// at where that is, since clocks are set back, so the guess counts only if the records are there, and unwanted ones follow.
func endByTime(dir state.Dir, wrapper proof.ID, made time.Time, mayBeWanted func(line []byte) bool) (end int64, found bool) {
	file, err := os.Open(Path(dir))
	if err != nil {
		return 0, false
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() <= window {
		return backward.FromEnd, true
	}
	const step = 16 << 10
	buffer := make([]byte, window)
	after := sort.Search(int(info.Size()/step), func(i int) bool {
		n, _ := file.ReadAt(buffer[:step], int64(i)*step) // A failure is met again when the lines are read.
		stamp, _ := stringField(buffer[:n], "timestamp")
		at, err := time.Parse(time.RFC3339, string(stamp))
		return err != nil || !at.Before(made)
	})
	start := int64(max(0, after-1)) * step
	if n, _ := file.ReadAt(buffer, start); n < window || !bytes.Contains(buffer[:window/2], []byte(wrapper)) {
		return 0, false
	}
	// One record may be longer than the window, and a slower operation may write after a newer one.
	pieces := bytes.Split(buffer[window/2:], []byte("\n"))
	lines, cutOff := pieces[:len(pieces)-1], pieces[len(pieces)-1]
	isWanted := func(line []byte) bool { return mayBeWanted(bytes.TrimSpace(line)) }
	return start + window - int64(len(cutOff)), len(lines) > 1 && !slices.ContainsFunc(lines, isWanted)
}

// lookBack is how many lines are read past the one that a search was for.
const lookBack = 10_000

// MaxAlike is how many records of one kind [Search.AmongWrappers] yields, the newest. Records are of one kind if they
// match by the same ref or the same tips, and either all or none are a remote's. Only age then decides between them.
const MaxAlike = 1001

// AmongWrappers is Newest for the records of some wrappers, from their [EndOfWrappers]. It reads little past those of the
// oldest, or past the record after which found first returns true.
func (s Search) AmongWrappers(dir state.Dir, wrappers []proof.ID, end int64, found func() bool) iter.Seq2[Record, error] {
	lines := func(yield func([]byte, error) bool) {
		pastOldest, pastFound := math.MaxInt, math.MaxInt
		alike := map[backward.Mark]int{}
		for line, err := range backward.Marked(Path(dir), end, s.markAmong(wrappers)) {
			if line.Number >= min(pastOldest, pastFound) {
				return
			}
			if line.Mark&ofOldest != 0 {
				pastOldest = line.Number + overshoot
			}
			if line.Mark&worthParsing == 0 && err == nil {
				continue
			}
			if kind := line.Mark >> kindShift; kind != 0 {
				if alike[kind] == MaxAlike {
					continue
				}
				alike[kind]++
			}
			if !yield(line.Text, err) {
				return
			}
			if found() {
				pastFound = min(pastFound, line.Number+lookBack+1)
			}
		}
	}
	return parseLines(dir, lines, anyLine)
}

// A line's mark has two flags. The bits above them are a hash of its kind, or zero if that is not known.
const (
	worthParsing backward.Mark = 1 << iota
	ofOldest
	kindShift = 2
)

func (s Search) markAmong(wrappers []proof.ID) func(line []byte) backward.Mark {
	wanted, oldest := setOf(wrappers), wrappers[len(wrappers)-1]
	return func(line []byte) (mark backward.Mark) {
		wrapper, isLast := lastField(line, len(oldest))
		if isLast && string(wrapper) == string(oldest) {
			mark = ofOldest
		}
		switch {
		case !s.mayMatch(line):
		case !isLast: // It may be torn, or another wrapper's, and so counts for no kind.
			mark |= worthParsing
		case wanted[proof.ID(wrapper)]:
			mark |= worthParsing | s.kindOf(line)<<kindShift
		}
		return mark
	}
}

var kindSeed = maphash.MakeSeed()

func (s Search) kindOf(line []byte) backward.Mark {
	ref, knownRef := refField(line)
	kept, knownTips := keptField(line)
	if !knownRef || !knownTips {
		return 0
	}
	kind := struct {
		ref, kept uint64
		remote    bool
	}{remote: hasRemote(line)}
	if s.matchesRef(ref) {
		kind.ref = maphash.Bytes(kindSeed, ref)
	}
	if s.IDStart != "" && s.matchesID(line) {
		kind.kept = maphash.Bytes(kindSeed, kept)
	}
	return backward.Mark(maphash.Comparable(kindSeed, kind))
}

func setOf(ids []proof.ID) map[proof.ID]bool {
	set := make(map[proof.ID]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}
