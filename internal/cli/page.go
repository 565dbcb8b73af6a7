package cli

import (
	"bufio"
	"strings"
	"unicode/utf8"

	"guard.example/guard/internal/text"
)

// Page renders reports for people. On a terminal tables are aligned, fitted and coloured. In a pipe a row is its cells
// with tabs between them, and has no header. Control characters are always escaped.
type Page struct {
	out    *bufio.Writer
	width  int
	colour bool
}

// Cell is a piece of text with a style.
type Cell struct {
	text, style string
	// whole, if set, takes the place of text in a pipe.
	whole string
}

// Plain is text without a style.
func Plain(s string) Cell { return Cell{text: text.Escape(s)} }

// Good is text in green.
func Good(s string) Cell { return Cell{text: text.Escape(s), style: "32"} }

// Bad is text in red.
func Bad(s string) Cell { return Cell{text: text.Escape(s), style: "31"} }

// Dim is faint text.
func Dim(s string) Cell { return Cell{text: text.Escape(s), style: "2"} }

// Abbreviates returns a cell whose text is short for something that a pipe gets whole.
func (c Cell) Abbreviates(whole string) Cell {
	c.whole = text.Escape(whole)
	return c
}

func (p *Page) show(reports ...Report) {
	for _, report := range reports {
		if report != nil {
			report.Print(p)
		}
	}
}

// write leaves its errors to the final Flush, which reports the first of them.
func (p *Page) write(s string) { _, _ = p.out.WriteString(s) }

func (p *Page) cell(c Cell) {
	if p.width == 0 && c.whole != "" {
		c.text = c.whole
	}
	if p.colour && c.style != "" && c.text != "" {
		c.text = "\x1b[" + c.style + "m" + c.text + "\x1b[0m"
	}
	p.write(c.text)
}

func (p *Page) join(cells []Cell, separator string) {
	for i, c := range cells {
		if i > 0 {
			p.write(separator)
		}
		p.cell(c)
	}
	p.write("\n")
}

// Line prints cells with spaces between them.
func (p *Page) Line(cells ...Cell) { p.join(cells, " ") }

// Document prints a document in another format, such as XML, as it is.
func (p *Page) Document(content []byte) { p.write(string(content)) }

// Table prints rows, each as long as the header. It prints nothing if there are none.
func (p *Page) Table(header []string, rows [][]Cell) {
	if p.width == 0 || len(rows) == 0 {
		for _, row := range rows {
			p.join(row, "\t")
		}
		return
	}
	titles := make([]Cell, len(header))
	for i, title := range header {
		titles[i] = Dim(title)
	}
	rows = append([][]Cell{titles}, rows...)
	widths := p.fit(rows)
	for _, row := range rows {
		padding := ""
		for i, c := range row {
			if c.text != "" {
				p.write(padding)
				padding = ""
			}
			c.text = text.Clip(c.text, widths[i])
			p.cell(c)
			padding += strings.Repeat(" ", widths[i]-utf8.RuneCountInString(c.text)+gutter)
		}
		p.write("\n")
	}
}

const (
	gutter = 2
	// narrowest is the width below which a column is not cut: a wrapped line reads better than a stump.
	narrowest = 12
)

// fit returns the width of each column, taking from the widest until the table fits the terminal.
func (p *Page) fit(rows [][]Cell) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], min(utf8.RuneCountInString(c.text), p.width))
		}
	}
	for {
		total, widest := -gutter, 0
		for i, w := range widths {
			total += w + gutter
			if w >= widths[widest] {
				widest = i
			}
		}
		if total <= p.width || widths[widest] <= narrowest {
			return widths
		}
		widths[widest]--
	}
}
