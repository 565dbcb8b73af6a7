package action

import "guard.example/guard/internal/text"

// Report is what a command has found or done. It encodes as a JSON object, and Describe puts the same value into
// words. A command may return a Report together with an error: what was found, or what had been done when it stopped.
type Report interface{ Describe(*Page) }

// Page is text for people, which a face lays out.
type Page []Block

// Block is a line, or a table whose rows are as long as its header, or a document in another format such as XML.
type Block struct {
	Line     []Cell
	Header   []string
	Rows     [][]Cell
	Document []byte
}

// Line adds cells with spaces between them.
func (p *Page) Line(cells ...Cell) { *p = append(*p, Block{Line: cells}) }

// Table adds a table. One without rows is not shown.
func (p *Page) Table(header []string, rows [][]Cell) {
	*p = append(*p, Block{Header: header, Rows: rows})
}

// Cell is a piece of text whose control characters are escaped.
type Cell struct {
	// Whole, if set, is what Text abbreviates. A program that reads the text gets it instead.
	Text, Whole string
	Style       Style
}

// Style says how a cell stands out.
type Style int

// The styles: none, good news, bad news, and a detail.
const (
	Plain Style = iota
	Good
	Bad
	Dim
)

// Text returns a cell of this style.
func (s Style) Text(words string) Cell { return Cell{Text: text.Escape(words), Style: s} }

// Abbreviated is plain text that is short for whole.
func Abbreviated(s, whole string) Cell { return Cell{Text: text.Escape(s), Whole: text.Escape(whole)} }
