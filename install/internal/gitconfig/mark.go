package gitconfig

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// mark is a comment that ends guard's config lines in older installs. GitPython takes a quoted value with a comment
// after it for the start of a long value, and runs the following lines into it, the user's included.
const mark = " # added by guard install"

// HoldsOtherLines reports whether a value that git has read holds lines that GitPython ran into it.
func HoldsOtherLines(value string) bool { return strings.Contains(value, mark) }

func (l configLine) marked() bool { return strings.HasSuffix(strings.TrimSuffix(l.text, "\r"), mark) }

// joined reports whether GitPython has run other lines into this one.
func (l configLine) joined() bool {
	before, after, found := strings.Cut(l.text, mark)
	return l.key != "" && found && strings.HasSuffix(before, `"`) && strings.TrimSpace(after) != ""
}

var (
	joinedSetting = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\t| {2,})[A-Za-z][\w-]* ?=`) })
	joinedHeader  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\[[A-Za-z][\w.-]*( "[^"]*")?\](` + mark + `)?$`)
	})
)

// separateJoined gives each of the lines that GitPython has run together a line of its own again.
func separateJoined(content string) string {
	var lines []string
	for _, line := range splitLines(content) {
		if !line.joined() {
			lines = append(lines, line.text)
			continue
		}
		// Some releases of GitPython quote what they write, and others do not.
		value := line.written()
		if strings.HasPrefix(value, `"`) {
			value = line.value
		}
		name, _, _ := strings.Cut(line.text, "=")
		rest := joinedSetting().ReplaceAllString(fromLatin1(value), "\x00$0")
		for piece := range strings.SplitSeq(name+`= "`+rest, "\x00") {
			lines = append(lines, separateHeaders(piece)...)
		}
	}
	return strings.Join(lines, "\n")
}

// separateHeaders splits a setting from the headers that follow it, and puts back the escapes that GitPython undid.
func separateHeaders(piece string) []string {
	if at := joinedHeader().FindStringIndex(piece); at != nil {
		return append(separateHeaders(piece[:at[0]]), piece[at[0]:])
	}
	name, value, _ := strings.Cut(piece, "=")
	value, isMarked := strings.CutSuffix(strings.TrimSpace(value), mark)
	if inner, quoted := strings.CutPrefix(value, `"`); quoted {
		value = strings.TrimSuffix(inner, `"`)
	} else if comment := strings.IndexAny(value, "#;"); comment >= 0 {
		value = strings.TrimSpace(value[:comment])
	}
	if isMarked {
		return []string{name + "= " + quote(value) + mark}
	}
	return []string{name + "= " + quote(value)}
}

// fromLatin1 undoes GitPython's reading of UTF-8 as Latin-1.
func fromLatin1(s string) string {
	var raw []byte
	for _, r := range s {
		if r > unicode.MaxLatin1 {
			return s
		}
		raw = append(raw, byte(r))
	}
	if !utf8.Valid(raw) {
		return s
	}
	return string(raw)
}
