package audit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/backward"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// Log is what could be read of a log.
type Log struct {
	// Records are the newest first.
	Records []Record `json:"records"`
	// Damaged counts the lines on the way to them that are no record, such as one that a crash tore.
	Damaged int `json:"damaged_lines"`
}

// ErrDamaged stands for a line that is no record. Reading goes on after it.
var ErrDamaged = errors.New("damaged line")

// Newest yields the records from the end of the log, and reads no further than it is asked to.
func Newest(dir state.Dir) iter.Seq2[Record, error] {
	return parseLines(dir, backward.Lines(Path(dir)), anyLine)
}

func anyLine([]byte) bool { return true }

// parseLines yields the records of the lines that are worth parsing, which takes a hundred times as long as reading.
func parseLines(dir state.Dir, lines iter.Seq2[[]byte, error], worth func(line []byte) bool) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for line, err := range lines {
			if err == nil && !worth(line) {
				continue
			}
			var record Record
			if err == nil {
				record, err = parse(line)
			}
			if err != nil && !errors.Is(err, ErrDamaged) {
				yield(Record{}, fmt.Errorf("cannot read %s: %w", Path(dir), err))
				return
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func parse(line []byte) (record Record, _ error) {
	switch malformed := json.Unmarshal(line, &record); {
	case record.Version > Version:
		return Record{}, fmt.Errorf("it holds format %d, and this release of guard knows only %d", record.Version, Version)
	case malformed != nil || record.Version < 1:
		return Record{}, ErrDamaged
	}
	return record, nil
}

// Query picks records. The zero value picks all.
type Query struct {
	Refs    []proof.RefName `json:"refs,omitempty"`
	Since   time.Time       `json:"since,omitzero"`
	Refused bool            `json:"refused,omitempty"`
	Limit   int             `json:"limit,omitempty"`

	// operation starts the Change of each record.
	operation string
}

func (q Query) picks(r Record) bool {
	return (q.Refs == nil || slices.Contains(q.Refs, r.Ref)) && (!q.Refused || !r.Allowed) && !r.Timestamp.Before(q.Since) &&
		strings.HasPrefix(string(r.Change), q.operation)
}

// rulesOut reports whether a line's bytes show that it is a whole record, and no use to the query.
func (q Query) rulesOut(line []byte) bool {
	if !bytes.HasPrefix(line, []byte(`{"allowed":`)) || !bytes.HasSuffix(line, []byte("}")) {
		return false
	}
	if q.Refused && bytes.HasPrefix(line, []byte(`{"allowed":true,`)) || q.operation != "" && !bytes.Contains(line, []byte(q.operation)) {
		return true
	}
	// An uninstall names no ref, and bears on them all.
	ref, known := refField(line)
	isRef := func(name proof.RefName) bool { return string(name) == string(ref) }
	return q.Refs != nil && known && len(ref) > 0 && !slices.ContainsFunc(q.Refs, isRef)
}

// overshoot is how many records are read past the last that can be picked. Writers race and clocks are set back, so the
// log is only roughly in the order of time.
const overshoot = 1000

// Opener opens the repository that a log belongs to. It is called only if the log leaves open whether a ref moved.
type Opener func() (*git.Repo, error)

// Read returns the records that a query picks, and works out which of them were applied.
func Read(ctx context.Context, dir state.Dir, q Query, open Opener) (Log, error) {
	log := Log{Records: []Record{}}
	var later laterChanges
	var lines, past int // past counts the records since the last that could have been picked.
	isFull := func() bool { return q.Limit > 0 && len(log.Records) == q.Limit }
	// Some of the lines that are ruled out are parsed all the same, to see how old they are, and in which format.
	worth := func(line []byte) bool {
		lines++
		return lines%overshoot == 1 || past > 0 || isFull() || !q.rulesOut(line)
	}
	for r, err := range parseLines(dir, backward.Lines(Path(dir)), worth) {
		full := isFull()
		if full && !later.infers {
			break
		}
		switch {
		case full && err != nil:
			past++
		case errors.Is(err, ErrDamaged):
			log.Damaged++
		case err != nil:
			return Log{}, err
		case full || r.Timestamp.Before(q.Since):
			past++
			later.add(r, false)
		default:
			past = 0
			picked := q.picks(r)
			later.add(r, picked)
			if picked {
				log.Records = append(log.Records, r)
			}
		}
		if past == overshoot || ctx.Err() != nil {
			break
		}
	}
	if err := fillApplied(ctx, dir, log.Records, later, open); err != nil {
		return Log{}, err
	}
	return log, context.Cause(ctx)
}
