// Package pattern bounds the patterns of ref names that people write, in settings and on the command line.
//
// doublestar matches any number of stars in polynomial time, but tries each way to read a pattern's braces in turn.
package pattern

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"guard.example/guard/internal/input"
)

const (
	// maxLength is in bytes.
	maxLength = 4096
	// maxAlternatives is for all the patterns with braces together.
	maxAlternatives = 1000
)

// Validate fails if a pattern is malformed, or if the patterns could take long to match.
func Validate(patterns ...string) error {
	total := 0
	for _, pattern := range patterns {
		if len(pattern) > maxLength {
			return fmt.Errorf("the pattern %.40q… is over the limit of %d bytes", pattern, maxLength)
		}
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid pattern", pattern)
		}
		if n := alternatives(pattern); n > 1 {
			total += n
		}
		if total > maxAlternatives {
			return fmt.Errorf("with the pattern %.60q, braces stand for more than the limit of %d alternatives", pattern, maxAlternatives)
		}
	}
	return nil
}

// alternatives counts the ways to read a pattern's braces. It stops counting just past the limit.
func alternatives(pattern string) int {
	// A group is a pair of braces, or the whole pattern. It counts the ways before its last comma, and since.
	type group struct{ before, since int }
	groups, inClass := []group{{since: 1}}, false
	for i := 0; i < len(pattern); i++ {
		last := len(groups) - 1
		switch c, g := pattern[i], groups[last]; {
		case c == '\\':
			i++
		case c == ',' && last > 0:
			groups[last] = group{before: g.before + g.since, since: 1}
		case inClass || c == '[':
			inClass = c != ']'
		case c == '{':
			groups = append(groups, group{since: 1})
		case c == '}' && last > 0:
			groups = groups[:last]
			groups[last-1].since = min(groups[last-1].since*(g.before+g.since), maxAlternatives+1)
		}
	}
	return groups[0].since
}

// CanMatch is false if a valid pattern asks for something that git allows in no ref's name.
func CanMatch(pattern string) bool {
	name := outline(pattern)
	return input.CheckRefName(name) == nil && !strings.Contains(name, "//") && !strings.Contains(name, "/.")
}

// outline puts a letter for each wildcard, class and pair of braces.
func outline(pattern string) string {
	var name []byte
	depth, inClass := 0, false
	for i := 0; i < len(pattern); i++ {
		c, literal := pattern[i], depth == 0 && !inClass
		switch {
		case c == '\\' && i+1 < len(pattern):
			i++
			c = pattern[i]
		case inClass || c == '[':
			inClass, c = c != ']', 'x'
		case c == '{':
			depth, c = depth+1, 'x'
		case c == '}':
			depth--
		case c == '*' || c == '?':
			c = 'x'
		}
		if literal {
			name = append(name, c)
		}
	}
	return string(name)
}

// Quote returns the pattern that matches one ref's name. Braces are the only special characters that git allows there.
func Quote(name string) string { return strings.NewReplacer("{", `\{`, "}", `\}`).Replace(name) }
