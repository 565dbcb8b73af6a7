package action

import (
	"bytes"
	"encoding/json"
	"time"

	"guard.example/guard/internal/exit"
)

// formatVersion is the version of the JSON. Fields may be added without a new version.
const formatVersion = 1

// Result is all that a call has to say, and its exported fields are the envelope that every command's JSON shares.
// Page and JSON show the same value.
type Result struct {
	// JSON fills in OK and Version.
	OK      bool   `json:"ok"`
	Version int    `json:"version"`
	Effect  string `json:"effect,omitempty"`
	// WouldAffect is the scope of a plan that was not applied.
	WouldAffect Report      `json:"would_affect,omitempty"`
	Audit       *auditEntry `json:"audit,omitempty"`
	// Failure is nil if the command is done.
	Failure *Failure `json:"error,omitempty"`

	report Report
	dryRun bool
}

type auditEntry struct {
	Timestamp  time.Time `json:"timestamp"`
	Operator   string    `json:"operator"`
	Target     string    `json:"target"`
	Reversible bool      `json:"reversible"`
}

// Page returns the result for people, without its Failure.
func (r Result) Page() (page Page) {
	for _, report := range []Report{r.WouldAffect, r.report} {
		if report != nil {
			report.Describe(&page)
		}
	}
	if r.dryRun {
		page.Line(Dim.Text("Dry run: nothing was changed."))
	}
	return page
}

// JSON returns one object on one line: the envelope's fields, and then the report's.
func (r Result) JSON() ([]byte, error) {
	r.OK, r.Version = r.Failure == nil, formatVersion
	var objects bytes.Buffer
	encoder := json.NewEncoder(&objects)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(r)
	if err == nil && r.report != nil {
		err = encoder.Encode(r.report)
	}
	// `{"ok":true}` and `{"refs":[]}` become one object when the braces between them turn into a comma.
	joined := bytes.Replace(objects.Bytes(), []byte("\n{}"), nil, 1)
	return bytes.Replace(joined, []byte("}\n{"), []byte(","), 1), err
}

// Code is error.code in JSON.
type Code string

// The error codes.
const (
	Refused              Code = "refused"
	NotCovered           Code = "not_covered"
	Usage                Code = "usage"
	ConfirmationRequired Code = "confirmation_required"
	Declined             Code = "declined"
	Failed               Code = "failed"
	Interrupted          Code = "interrupted"
	Busy                 Code = "busy"
)

// Exit returns the exit status that goes with the code.
func (c Code) Exit() exit.Status {
	switch c {
	case Refused, NotCovered:
		return exit.Refused
	case Usage, ConfirmationRequired, Declined:
		return exit.Usage
	case Busy:
		return exit.Busy
	}
	return exit.Failed
}

// Failure is an error that names its code. Its message may have several lines.
type Failure struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

// Fail returns a Failure with this code.
func (c Code) Fail(message string) *Failure { return &Failure{Code: c, Message: message} }
