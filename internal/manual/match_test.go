package manual

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

const (
	elision = "…"
	shortID = 7
)

var (
	objectID = regexp.MustCompile(`\b([0-9a-f]{7}|[0-9a-f]{40}|[0-9a-f]{64})\b`)
	change   = regexp.MustCompile(`"change":"[0-9a-f]{32}"`)
	anyTime  = regexp.MustCompile(`\d+ (second|minute|hour|day)s? ago|[A-Z][a-z]{2} \d\d \d\d:\d\d|\d{4}-\d\d-\d\dT[\d:.]+Z|\d{8}-\d{6}-\w{6}`)
)

// madeUpIDs maps the short form of each id in the manual to the longest form of the real id that has been printed.
type madeUpIDs map[string]string

func (ids madeUpIDs) resolve(command string) string {
	return objectID.ReplaceAllStringFunc(command, func(id string) string {
		if real, known := ids[id[:shortID]]; known {
			return real
		}
		return id
	})
}

// match reports whether the manual shows what was printed. git's own words vary with its version, so they may be left out.
func (ids madeUpIDs) match(e exchange, printed []string) bool {
	shown, eliding := e.shown, false
	for _, line := range printed {
		if len(shown) > 0 && shown[0] == elision {
			shown, eliding = shown[1:], true
		}
		fromGit := strings.HasPrefix(e.command, "git ") && !strings.Contains(line, "guard: ")
		switch {
		case len(shown) > 0 && ids.matchLine(shown[0], line):
			shown, eliding = shown[1:], false
		case !eliding && !fromGit:
			return false
		}
	}
	return len(shown) == 0
}

// matchLine compares two lines, and learns the ids in them if they match.
func (ids madeUpIDs) matchLine(shown, printed string) bool {
	if normalise(shown) != normalise(printed) {
		return false
	}
	learnt, realIDs := maps.Clone(ids), objectID.FindAllString(printed, -1)
	for i, id := range objectID.FindAllString(shown, -1) {
		known, real := learnt[id[:shortID]], realIDs[i]
		if strings.HasPrefix(real, known) {
			learnt[id[:shortID]] = real
		} else if !strings.HasPrefix(known, real) {
			return false
		}
	}
	maps.Copy(ids, learnt)
	return true
}

func normalise(line string) string {
	line = change.ReplaceAllString(line, "CHANGE")
	return objectID.ReplaceAllStringFunc(anyTime.ReplaceAllString(line, "TIME"), func(id string) string {
		if len(id) == shortID {
			return "SHORT"
		}
		return "ID"
	})
}

func TestMatchNoticesAWrongManual(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	printed := []string{"guard: kept 1111111", "guard: lost 2222222, 0 seconds ago", "fatal: aborted"}
	for _, c := range []struct {
		name, command, shown string
		want                 bool
	}{
		{"other ids and times", "git push", "guard: kept aaaaaaa|guard: lost bbbbbbb, 2 days ago", true},
		{"an elision", "guard log", "…|fatal: aborted", true},
		{"other words", "git push", "guard: held aaaaaaa|…", false},
		{"a line of guard's left out", "git push", "guard: kept aaaaaaa", false},
		{"a line of a command's left out", "guard log", "guard: kept aaaaaaa|guard: lost bbbbbbb, 2 days ago", false},
		{"one id for two objects", "git push", "guard: kept aaaaaaa|guard: lost aaaaaaa, 2 days ago", false},
		{"a line that was not printed", "git push", "…|done", false},
		{"an elision of nothing", "git push", "…|fatal: aborted|…", false},
	} {
		if got := (madeUpIDs{}).match(exchange{c.command, strings.Split(c.shown, "|")}, printed); got != c.want {
			t.Errorf("%s: matched: %t, want %t", c.name, got, c.want)
		}
	}
}
