package cli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"guard.example/guard/internal/action"
	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/text"
)

// Console is the [action.Face] of a process's standard streams.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
	// Colour allows colour on a terminal.
	Colour bool
}

// width returns the columns of a terminal, or 0 for a pipe or a file.
func width(w io.Writer) int {
	if file, isFile := w.(*os.File); isFile {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil {
			return cmp.Or(columns, 80) // A terminal may not know its size.
		}
	}
	return 0
}

// show prints a result and returns its exit status.
func (c Console) show(program string, r action.Result, asJSON bool) exit.Status {
	complain := func(message string) {
		for line := range strings.SplitSeq(message, "\n") {
			fmt.Fprintf(c.Err, "%s: %s\n", program, text.Escape(line))
		}
	}
	var err error
	if asJSON {
		var object []byte
		if object, err = r.JSON(); err == nil {
			_, err = c.Out.Write(object)
		}
	} else {
		err = c.print(c.Out, r.Page(), r.WouldAffect != nil)
		if r.Failure != nil {
			complain(r.Failure.Message)
		}
	}
	switch {
	case err != nil:
		complain("cannot write the output: " + err.Error())
		return exit.Failed
	case r.Failure != nil:
		return r.Failure.Code.Exit()
	}
	return exit.Done
}

// CanAsk reports whether both the question and the answer would be on a terminal.
func (c Console) CanAsk() bool {
	in, isFile := c.In.(*os.File)
	return isFile && width(in) > 0 && width(c.Err) > 0
}

// Ask prompts on standard error.
func (c Console) Ask(ctx context.Context, page action.Page, question string) (bool, error) {
	if err := c.print(c.Err, append(page, action.Block{Document: []byte(text.Escape(question) + " [y/N] ")}), true); err != nil {
		return false, err
	}
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(c.In).ReadString('\n') // Without its newline, an answer counts as a closed input.
		answers <- answer
	}()
	select {
	case <-ctx.Done():
	case answer := <-answers:
		if word := strings.ToLower(strings.TrimSpace(answer)); strings.HasSuffix(answer, "\n") {
			return word == "y" || word == "yes", nil
		}
	}
	fmt.Fprintln(c.Err)
	return false, ctx.Err()
}
