package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/text"
)

// printer lays out a page. On a terminal tables are aligned, fitted and coloured. In a pipe a row is its cells with
// tabs between them, and has no header.
type printer struct {
	out    *bufio.Writer
	width  int
	colour bool
	// isPlan has nothing cut to fit. Nobody can consent to the deletion of half a name.
	isPlan bool
}

func (c Console) print(w io.Writer, page action.Page, isPlan bool) error {
	p := printer{out: bufio.NewWriter(w), width: width(w), colour: c.Colour, isPlan: isPlan}
	for _, block := range page {
		if block.Line != nil {
			p.join(block.Line, " ")
		}
		p.table(block.Header, block.Rows)
		fmt.Fprint(p.out, string(block.Document))
	}
	return p.out.Flush() // It reports the first write that failed.
}

var colours = [...]string{action.Good: "\x1b[32m", action.Bad: "\x1b[31m", action.Dim: "\x1b[2m"}

func (p printer) text(c action.Cell) string {
	switch {
	case p.width == 0:
		return cmp.Or(c.Whole, c.Text)
	case p.colour && c.Style != action.Plain && c.Text != "":
		return colours[c.Style] + c.Text + "\x1b[0m"
	}
	return c.Text
}

func (p printer) join(cells []action.Cell, separator string) {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = p.text(c)
	}
	fmt.Fprintln(p.out, strings.Join(texts, separator))
}

func (p printer) table(header []string, rows [][]action.Cell) {
	if p.width == 0 || len(rows) == 0 {
		for _, row := range rows {
			p.join(row, "\t")
		}
		return
	}
	titles := make([]action.Cell, len(header))
	for i, title := range header {
		titles[i] = action.Dim.Text(title)
	}
	rows = append([][]action.Cell{titles}, rows...)
	widths := columnWidths(rows)
	if !p.isPlan {
		fit(widths, p.width)
	}
	for _, row := range rows {
		padding := ""
		for i, c := range row {
			c.Text = text.Clip(c.Text, widths[i])
			if c.Text != "" {
				fmt.Fprint(p.out, padding, p.text(c))
				padding = ""
			}
			padding += strings.Repeat(" ", widths[i]-utf8.RuneCountInString(c.Text)+gutter)
		}
		fmt.Fprintln(p.out)
	}
}

const (
	gutter = 2
	// narrowest is the width below which a column is not cut: a wrapped line reads better than a stump.
	narrowest = 12
)

func columnWidths(rows [][]action.Cell) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(c.Text))
		}
	}
	return widths
}

// fit takes from the widest column until the table fits the terminal.
func fit(widths []int, terminal int) {
	for i, w := range widths {
		widths[i] = min(w, terminal)
	}
	for {
		total, widest := -gutter, 0
		for i, w := range widths {
			total += w + gutter
			if w >= widths[widest] {
				widest = i
			}
		}
		if total <= terminal || widths[widest] <= narrowest {
			return
		}
		widths[widest]--
	}
}
