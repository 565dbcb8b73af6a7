package age

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

var now = time.Date(2026, time.March, 2, 14, 10, 0, 0, time.UTC)

func TestParse(t *testing.T) {
	for typed, want := range map[string]struct{ words, before string }{
		"0d":   {"0 days", "2026-03-02 14:10:00"},
		"45s":  {"45 seconds", "2026-03-02 14:09:15"},
		"6m":   {"6 minutes", "2026-03-02 14:04:00"},
		"1h":   {"1 hour", "2026-03-02 13:10:00"},
		"090d": {"90 days", "2025-12-02 14:10:00"},
		"2w":   {"2 weeks", "2026-02-16 14:10:00"},
		"1y":   {"1 year", "2025-03-02 14:10:00"},
	} {
		a, err := Parse(typed)
		if before := a.Before(now).Format(time.DateTime); err != nil || a.String() != want.words || before != want.before {
			t.Errorf("%s is %s, since %s (%v), want %v", typed, a, before, err, want)
		}
	}
}

func TestParseNamesTheProblem(t *testing.T) {
	for problem, inputs := range map[string][]string{
		"is not an age":  {"", "d", "90", "90D", "-1d", "+1d", "1.5h", "1_0d", "1h30m", " 1d", "3mo", "2 weeks", "2026-01-01"},
		"over the limit": {"201y", "99999999d", strings.Repeat("9", 1000) + "s"},
	} {
		for _, typed := range inputs {
			if _, err := Parse(typed); err == nil || !strings.Contains(err.Error(), problem) {
				t.Errorf("Parse(%.40q): %v, want %q", typed, err, problem)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"90d", "200y", "6307200000s", "18446744073709551616w", "-1h", "\xff", ""} {
		f.Add(seed)
	}
	grammar := regexp.MustCompile(`^[0-9]+[smhdwy]$`)
	f.Fuzz(func(t *testing.T, typed string) {
		a, err := Parse(typed)
		switch before := a.Before(now); {
		case err != nil && (len(err.Error()) > 600 || strings.ContainsAny(err.Error(), "\n\x1b")):
			t.Errorf("the error is no short line: %q", err)
		case err == nil && !grammar.MatchString(typed):
			t.Errorf("%q was accepted", typed)
		case before.After(now) || before.Before(now.AddDate(-maxYears, 0, 0)):
			t.Errorf("%q leads to %s", typed, before)
		}
	})
}
