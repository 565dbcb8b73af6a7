package pattern

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestAlternatives(t *testing.T) {
	t.Parallel()
	for pattern, want := range map[string]int{
		"a,b": 1, "{a}": 1, "{a,b}": 2, "{,}x{a,b,c}": 6, "{a,{b,c}{d,e}}": 5, `\{a,b\}`: 1, "[{]a,b[}]": 1, "{[}],a}{[}],a}": 4,
		strings.Repeat("{*,*}", 100): maxAlternatives + 1,
	} {
		if got := alternatives(pattern); got != want {
			t.Errorf("%s: got %d, want %d", pattern, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	t.Parallel()
	thousand := strings.Repeat("{0,1,2,3,4,5,6,7,8,9}", 3)
	for _, c := range []struct {
		patterns []string
		want     string
	}{
		{append(slices.Repeat([]string{"plain/*"}, 5000), thousand), "<nil>"},
		{[]string{thousand, "{a,b}"}, "limit of 1000 alternatives"},
		{[]string{strings.Repeat("{a,", 1000) + strings.Repeat("}", 1000)}, "limit of 1000 alternatives"},
		{[]string{strings.Repeat("*", maxLength+1)}, "limit of 4096 bytes"},
		{[]string{"{a"}, "not a valid pattern"},
	} {
		if got := fmt.Sprint(Validate(c.patterns...)); !strings.Contains(got, c.want) {
			t.Errorf("%.40q: got %s, want %s", c.patterns[0], got, c.want)
		}
	}
}

// With a matcher that tried each way to read the stars, this test would never end.
func TestStarsNeedNoLimitOfTheirOwn(t *testing.T) {
	t.Parallel()
	name := strings.Repeat(strings.Repeat("a", 200)+"/", 60) + "a"
	for _, run := range []string{"*", "*a", "**a", "*?", "**/", "**/*/", "**/*a*a/"} {
		pattern := strings.Repeat(run, 50) + "x"
		if err := Validate(pattern); err != nil || doublestar.MatchUnvalidated(pattern, name) {
			t.Errorf("%s matches, or is refused: %v", pattern, err)
		}
	}
}
