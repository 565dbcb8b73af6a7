package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"guard.example/guard/internal/text"
)

// Console is where a command meets its user.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	// Colour allows colour on a terminal.
	Colour bool
}

func isTerminal(file *os.File, isFile bool) bool { return isFile && term.IsTerminal(int(file.Fd())) }

const defaultWidth = 80

// width returns the columns of a terminal, or 0 for a pipe or a file.
func width(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isTerminal(file, isFile) {
		return 0
	}
	if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
		return columns
	}
	return defaultWidth
}

func (c *Console) page(w io.Writer) *Page {
	columns := width(w)
	return &Page{out: bufio.NewWriter(w), width: columns, colour: c.Colour && columns > 0}
}

// interactive reports whether somebody can see a question and answer it.
func (c *Console) interactive() bool {
	file, isFile := c.In.(*os.File)
	return isTerminal(file, isFile) && width(c.Err) > 0
}

// ask shows a plan and returns nil only for a yes.
func (c *Console) ask(ctx context.Context, plan Plan) error {
	page := c.page(c.Err)
	page.show(plan.Scope, plan.Aside)
	for _, path := range plan.WorkTree {
		page.Line(Plain("This writes into the work tree:"), Plain(path))
	}
	fmt.Fprintf(page.out, "%s [y/N] ", text.Escape(plan.Question))
	if err := page.out.Flush(); err != nil {
		return err
	}
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(c.In).ReadString('\n') // Without its newline, an answer counts as a closed input.
		answers <- answer
	}()
	select {
	case <-ctx.Done():
		fmt.Fprintln(c.Err)
		return Interrupted.Fail("interrupted: nothing was changed")
	case answer := <-answers:
		word := strings.ToLower(strings.TrimSpace(answer))
		if !strings.HasSuffix(answer, "\n") {
			fmt.Fprintln(c.Err)
		} else if word == "y" || word == "yes" {
			return nil
		}
		return Declined.Fail("declined: nothing was changed")
	}
}
