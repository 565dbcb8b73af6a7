package action

import (
	"bytes"
	"encoding/json"
	"time"
)

// formatVersion is the version of the JSON. Fields may be added without a new version.
const formatVersion = 1

// Result is all that a call has to say. Page and JSON show the same value.
type Result struct {
	// Failure is nil if the command is done.
	Failure *Failure

	effect string
	// planned is the scope of a plan that was not applied.
	planned, report Report
	audit           *auditEntry
	dryRun          bool
}

// envelope holds the fields of the JSON that are the same for every command.
type envelope struct {
	OK          bool        `json:"ok"`
	Version     int         `json:"version"`
	Effect      string      `json:"effect,omitempty"`
	WouldAffect Report      `json:"would_affect,omitempty"`
	Audit       *auditEntry `json:"audit,omitempty"`
	Error       *Failure    `json:"error,omitempty"`
}

type auditEntry struct {
	Timestamp  time.Time `json:"timestamp"`
	Operator   string    `json:"operator"`
	Target     string    `json:"target"`
	Reversible bool      `json:"reversible"`
}

// Page returns the result for people, without its Failure.
func (r Result) Page() (page Page) {
	for _, report := range []Report{r.planned, r.report} {
		if report != nil {
			report.Describe(&page)
		}
	}
	if r.dryRun {
		page.Line(Dim("Dry run: nothing was changed."))
	}
	return page
}

// JSON returns one object on one line: the envelope's fields, and then the report's.
func (r Result) JSON() ([]byte, error) {
	var objects bytes.Buffer
	encoder := json.NewEncoder(&objects)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(envelope{r.Failure == nil, formatVersion, r.effect, r.planned, r.audit, r.Failure})
	if err == nil && r.report != nil {
		err = encoder.Encode(r.report)
	}
	// `{"ok":true}` and `{"refs":[]}` become one object when the braces between them turn into a comma.
	joined := bytes.Replace(objects.Bytes(), []byte("\n{}"), nil, 1)
	return bytes.Replace(joined, []byte("}\n{"), []byte(","), 1), err
}
