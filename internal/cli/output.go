package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"guard.example/guard/internal/exit"
	"guard.example/guard/internal/text"
)

// FormatVersion is the version of --json. Fields may be added without a new version.
const FormatVersion = 1

// envelope holds the fields of --json that are the same for every command.
type envelope struct {
	OK          bool        `json:"ok"`
	Version     int         `json:"version"`
	Effect      string      `json:"effect,omitempty"`
	WouldAffect Report      `json:"would_affect,omitempty"`
	Audit       *auditEntry `json:"audit,omitempty"`
	Error       *Failure    `json:"error,omitempty"`
}

// finish prints a result and returns its exit status.
func (a *App) finish(r result, asJSON bool) exit.Status {
	failure := a.failure(r.err)
	var err error
	if _, always := r.report.(manifest); asJSON || always {
		err = writeJSON(a.Console.Out, envelope{failure == nil, FormatVersion, r.effect, r.planned, r.audit, failure}, r.report)
	} else {
		err = a.writeText(r)
		a.complain(failure)
	}
	if err != nil {
		failure = &Failure{Code: Failed, Message: "cannot write the output: " + err.Error()}
		a.complain(failure)
	}
	if failure != nil {
		return failure.Code.Exit()
	}
	return exit.Done
}

func (a *App) failure(err error) *Failure {
	var failure *Failure
	if err == nil || errors.As(err, &failure) {
		return failure
	}
	return &Failure{Code: a.Classify(err), Message: err.Error()}
}

func (a *App) complain(failure *Failure) {
	if failure == nil {
		return
	}
	for line := range strings.SplitSeq(failure.Message, "\n") {
		fmt.Fprintf(a.Console.Err, "%s: %s\n", a.Name, text.Escape(line))
	}
}

func (a *App) writeText(r result) error {
	page := a.Console.page(a.Console.Out)
	page.show(r.planned, r.report)
	if r.dryRun {
		page.Line(Dim("Dry run: nothing was changed."))
	}
	return page.out.Flush()
}

// writeJSON prints one object: the envelope's fields, and then the report's.
func writeJSON(w io.Writer, e envelope, report Report) error {
	var object bytes.Buffer
	encoder := json.NewEncoder(&object)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return err
	}
	if report != nil {
		seam := object.Len()
		if err := encoder.Encode(report); err != nil {
			return err
		}
		head, tail := object.Bytes()[:seam], object.Bytes()[seam:]
		if string(tail) == "{}\n" {
			object.Truncate(seam)
		} else {
			// `{"ok":true}` and `{"refs":[]}` become one object when the braces between them turn into a comma.
			object = *bytes.NewBuffer(append(append(head[:seam-len("}\n")], ','), tail[len("{"):]...))
		}
	}
	_, err := object.WriteTo(w)
	return err
}
