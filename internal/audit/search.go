package audit

import (
	"bytes"
	"io"
	"iter"
	"slices"
	"sort"
	"time"

	"guard.example/guard/internal/backward"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Search describes the few records that are wanted from a long log. It may yield others too.
type Search struct {
	// RefEnds are the ends of the names of refs.
	RefEnds []string
	// IDStart is the start of an id, or empty.
	IDStart string
}

func (s Search) mayMatch(line []byte) bool {
	ref, known := refField(line)
	return !known || slices.ContainsFunc(s.RefEnds, func(end string) bool { return bytes.HasSuffix(ref, []byte(end)) }) ||
		s.IDStart != "" && bytes.Contains(line, []byte(s.IDStart))
}

// stringField returns a field of a line of JSON without parsing the line, unless the field is missing or has escapes.
func stringField(line []byte, name string) (value []byte, known bool) {
	// The search would stop at every quote if it began with one.
	start := bytes.Index(line, []byte(name+`":`))
	if start < 1 || line[start-1] != '"' {
		return nil, false
	}
	rest, opens := bytes.CutPrefix(bytes.TrimPrefix(line[start+len(name)+2:], []byte(" ")), []byte(`"`))
	value, known = plainString(rest)
	return value, opens && known
}

// refField is stringField for the ref, whose name usually has the line's first slash. One rare byte is found much faster.
func refField(line []byte) (value []byte, known bool) {
	if slash := bytes.IndexByte(line, '/'); slash > 0 && bytes.HasSuffix(line[:slash], []byte(`"ref":"refs`)) {
		return plainString(line[slash-len("refs"):])
	}
	return stringField(line, "ref")
}

// plainString returns the text before the closing quote, if that has no escapes.
func plainString(text []byte) (value []byte, known bool) {
	end := bytes.IndexByte(text, '"')
	value = text[:max(0, end)]
	return value, end >= 0 && bytes.IndexByte(value, '\\') < 0
}

// Newest yields the records from the end of the log.
func (s Search) Newest(dir state.Dir) iter.Seq2[Record, error] {
	return parseLines(dir, backward.Lines(Path(dir)), s.mayMatch)
}

// lookBack is how many lines are read past the one that a search was for.
const lookBack = 10_000

// AmongWrappers is Newest for the records of nameless wrappers. They come the newest first, and that one was made at the
// given time. Only the part of the log between the newest and the oldest is read, and little more of it once found
// returns true.
func (s Search) AmongWrappers(dir state.Dir, wrappers []proof.ID, made time.Time, found func() bool) iter.Seq2[Record, error] {
	wanted := make(map[proof.ID]bool, len(wrappers))
	for _, id := range wrappers {
		wanted[id] = true
	}
	end := func(file io.ReaderAt, size int64) int64 { return endOfWrapper(file, size, wrappers[0], made) }
	// Only the first release wrote such records, and the wrapper is the last of its fields.
	oldest := []byte(wrappers[len(wrappers)-1] + `"}`)
	lines := func(yield func([]byte, error) bool) {
		pastOldest, pastFound := 0, 0
		for line, err := range backward.LinesBefore(Path(dir), end) {
			if bytes.HasSuffix(line, oldest) {
				pastOldest = 1
			} else if pastOldest > 0 {
				pastOldest++
			}
			if found() {
				pastFound++
			}
			if pastOldest > overshoot || pastFound > lookBack || !yield(line, err) {
				return
			}
		}
	}
	return parseLines(dir, lines, func(line []byte) bool {
		if !s.mayMatch(line) {
			return false
		}
		id, isLast := bytes.CutSuffix(line[max(0, len(line)-len(oldest)):], []byte(`"}`))
		return !isLast || wanted[proof.ID(id)]
	})
}

// window is how much of the log is searched for a wrapper's records, from the time at which it was made.
const window = 1 << 20

// endOfWrapper returns an offset well after the last record of a wrapper, or the size. Times are only a guess at where
// that is, since clocks are set back, so the guess counts only if the records are there.
func endOfWrapper(file io.ReaderAt, size int64, wrapper proof.ID, made time.Time) int64 {
	if size <= window {
		return size
	}
	const step = 16 << 10
	buffer := make([]byte, window)
	after := sort.Search(int(size/step), func(i int) bool {
		n, _ := file.ReadAt(buffer[:step], int64(i)*step) // A failure is met again when the lines are read.
		stamp, _ := stringField(buffer[:n], "timestamp")
		at, err := time.Parse(time.RFC3339, string(stamp))
		return err != nil || !at.Before(made)
	})
	start := int64(max(0, after-1)) * step
	n, _ := file.ReadAt(buffer, start)
	if !bytes.Contains(buffer[:n/2], []byte(wrapper)) || bytes.Contains(buffer[n/2:n], []byte(wrapper)) || n < window {
		return size
	}
	return start + int64(bytes.LastIndexByte(buffer, '\n')) + 1
}
