// Package age reads a length of time as people type it, such as 90d.
package age

import (
	"fmt"
	"strconv"
	"time"

	"guard.example/guard/internal/text"
)

// Age is a whole number of one unit.
type Age struct {
	count int
	unit  unit
}

type unit struct {
	name   string
	length time.Duration
}

const (
	day  = 24 * time.Hour
	year = 365 * day
	// maxYears keeps every age within a time.Duration.
	maxYears = 200
)

var units = map[string]unit{
	"s": {"second", time.Second}, "m": {"minute", time.Minute}, "h": {"hour", time.Hour},
	"d": {"day", day}, "w": {"week", 7 * day}, "y": {"year", year},
}

// Parse reads digits, followed by the letter of a unit.
func Parse(s string) (Age, error) {
	end := max(len(s)-1, 0)
	u, isUnit := units[s[end:]]
	// Past its range ParseUint returns its largest value, and after any other error zero.
	count, err := strconv.ParseUint(s[:end], 10, 64)
	switch {
	case !isUnit || err != nil && count == 0:
		return Age{}, fmt.Errorf("%.40q is not an age such as 90d: a whole number, and then s, m (minutes), h, d, w or y", s)
	case count > uint64(maxYears*year/u.length):
		return Age{}, fmt.Errorf("the age %.40q is over the limit of %d years", s, maxYears)
	}
	return Age{int(count), u}, nil
}

// Before returns the time at which something of this age came to be.
func (a Age) Before(now time.Time) time.Time { return now.Add(-time.Duration(a.count) * a.unit.length) }

// String spells the unit out, so that nobody takes minutes for months.
func (a Age) String() string { return text.Count(a.count, a.unit.name, a.unit.name+"s") }
