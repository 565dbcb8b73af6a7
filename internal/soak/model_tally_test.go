package soak

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

// tally is what one world or many have come to.
type tally struct {
	Worlds, Failed, Steps, Refusals int
	// Verdicts counts what the model expected. Needless counts, by cause, the refusals that saved nothing.
	Verdicts, Needless counts
}

type counts map[string]int

func newTally() *tally { return &tally{Verdicts: counts{}, Needless: counts{}} }

// appendTo adds the tally to a file as one line, which several processes can do at once.
func (t *tally) appendTo(name string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(file).Encode(t), file.Close())
}

// sumTallies adds up the tallies in a file.
func sumTallies(name string) (*tally, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := newTally()
	for lines := json.NewDecoder(file); ; {
		var t tally
		if err := lines.Decode(&t); errors.Is(err, io.EOF) {
			return sum, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		sum.Worlds, sum.Failed, sum.Steps, sum.Refusals = sum.Worlds+t.Worlds, sum.Failed+t.Failed, sum.Steps+t.Steps, sum.Refusals+t.Refusals
		sum.Verdicts.add(t.Verdicts)
		sum.Needless.add(t.Needless)
	}
}

func (c counts) add(more counts) {
	for name, n := range more {
		c[name] += n
	}
}

func (c counts) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(&text, "\n%6d %s", c[name], name)
	}
	return text.String()
}

func (t *tally) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d steps in %d worlds, of which %d failed", t.Steps, t.Worlds, t.Failed)
	text.WriteString(t.Verdicts.String())
	needless := 0
	for _, n := range t.Needless {
		needless += n
	}
	fmt.Fprintf(&text, "\n%d of %d refusals were of a change that would have lost nothing", needless, t.Refusals)
	commonestFirst := func(a, b string) int { return cmp.Or(t.Needless[b]-t.Needless[a], strings.Compare(a, b)) }
	for _, cause := range slices.SortedFunc(maps.Keys(t.Needless), commonestFirst) {
		fmt.Fprintf(&text, "\n%6d %s", t.Needless[cause], cause)
	}
	return text.String()
}
