// Package text words values for people and for shells.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape makes a name or a subject safe to print: control characters, direction overrides and bytes that are
// not UTF-8 become backslash escapes.
func Escape(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Stray words the syntax error at a place in a file, if the character there is not ASCII, and returns "" otherwise.
// Parsers name only its first byte, so that a no-break space reads as Â. Lines and bytes count from 1.
func Stray(file string, line, column int) string {
	for content := range strings.Lines(file) {
		if line--; line == 0 && 0 < column && column <= len(content) {
			if r, size := utf8.DecodeRuneInString(content[column-1:]); size > 1 {
				return fmt.Sprintf("unexpected character %#U; only plain quotes, spaces and letters can stand here", r)
			}
		}
	}
	return ""
}

// Clip cuts s to at most width characters, and ends it with an ellipsis if it was longer.
func Clip(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return string(runes[:max(width, 1)-1]) + "…"
	}
	return s
}

// Quote returns s as one word of a POSIX shell.
func Quote(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@,="
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Count returns n with the singular or the plural after it.
func Count(n int, singular, plural string) string {
	if n == 1 {
		return "1 " + singular
	}
	return fmt.Sprintf("%d %s", n, plural)
}

// Size words a number of bytes, such as 1.5 MiB.
func Size(bytes int64) string {
	if bytes < 1024 {
		return Count(int(bytes), "byte", "bytes")
	}
	size, units := float64(bytes)/1024, "KMGTPE"
	for ; size >= 1024; units = units[1:] {
		size /= 1024
	}
	return fmt.Sprintf("%s %ciB", strings.TrimSuffix(fmt.Sprintf("%.1f", size), ".0"), units[0])
}

// Few names the first few, escaped and clipped, and counts the rest.
func Few(names []string, most int) string { return FewOf(len(names), names, most) }

// FewOf is [Few] for names that are only the first of a total.
func FewOf(total int, names []string, most int) string {
	const width = 80
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, Clip(Escape(name), width))
	}
	if more := total - len(shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), more)
	}
	return strings.Join(shown, ", ")
}
