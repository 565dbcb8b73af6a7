package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"guard.example/guard/internal/backward"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

// outcomesFile says what became of changes. It is apart from the log, where the first release would take each of its
// lines for a record or for damage.
const outcomesFile = "outcomes.jsonl"

// Change ties a record, which is written before the ref moves, to the outcome that is known only afterwards.
type Change string

// ChangeOf names the move of a ref to a new value in one operation. The first half of the name stands for the operation.
func ChangeOf(operation string, ref proof.RefName, to proof.ID) Change {
	return Change(operationName(operation) + state.Name(string(ref), string(to))[:halfChange])
}

const halfChange = 16

func operationName(operation string) string { return state.Name(operation)[:halfChange] }

type outcome struct {
	Timestamp time.Time `json:"timestamp"`
	Change    Change    `json:"change"`
	Applied   bool      `json:"applied"`
}

// Conclude stores whether changes were applied.
func Conclude(ctx context.Context, dir state.Dir, applied bool, changes ...Change) error {
	if len(changes) == 0 {
		return nil
	}
	var lines []byte
	now := time.Now().UTC().Truncate(time.Millisecond)
	for _, change := range changes {
		line, err := json.Marshal(outcome{now, change, applied})
		if err != nil {
			return err
		}
		lines = append(append(lines, line...), '\n')
	}
	if err := write(ctx, dir, outcomesFile, lines); err != nil {
		return fmt.Errorf("cannot write the log: %w", err)
	}
	return nil
}

// readOutcomes returns the last word on those of the records that have one. It passes over damaged lines.
func readOutcomes(dir state.Dir, records []Record) (map[Change]bool, error) {
	wanted, found := map[Change]bool{}, map[Change]bool{}
	var oldest time.Time
	for _, r := range records {
		if r.Change != "" {
			wanted[r.Change] = true
			oldest = r.Timestamp
		}
	}
	past, lines := 0, 0
	for line, err := range backward.Lines(dir.Path(outcomesFile)) {
		if len(wanted) == 0 || past == overshoot {
			break
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the log: %w", err)
		}
		// As in the log, a sample of the other lines tells when they have become too old.
		lines++
		if change, known := stringField(line, "change"); known && !wanted[Change(change)] && past == 0 && lines%overshoot != 1 {
			continue
		}
		var o outcome
		switch {
		case json.Unmarshal(line, &o) != nil:
		case wanted[o.Change]:
			found[o.Change] = o.Applied
			delete(wanted, o.Change)
		case o.Timestamp.Before(oldest):
			past++
		}
	}
	return found, nil
}

// Paths returns the files to which the log is appended.
func Paths(dir state.Dir) []string { return []string{Path(dir), dir.Path(outcomesFile)} }
