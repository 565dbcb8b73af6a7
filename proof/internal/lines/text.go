// Package lines merges and fingerprints text by lines. It reads no setting and no attribute.
package lines

import (
	"slices"
	"strings"
)

// Text is the lines of a file, each with its line end.
type Text []string

// Split returns the lines of some content.
func Split(content string) Text {
	return slices.AppendSeq(make(Text, 0, strings.Count(content, "\n")+1), strings.Lines(content))
}

func (t Text) String() string { return strings.Join(t, "") }

// IsBinary reports whether git would not merge the content by lines.
func (t Text) IsBinary() bool {
	unsniffed := 8000 // So far git looks for a NUL.
	for _, line := range t {
		if strings.IndexByte(line[:min(len(line), unsniffed)], 0) >= 0 {
			return true
		}
		if unsniffed -= len(line); unsniffed <= 0 {
			break
		}
	}
	return false
}
