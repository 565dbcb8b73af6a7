// Package ask is both ends of a question to a guarded server, about its log or about a tip that it has kept.
//
// Only pre-receive can both speak to the client and decline the push, and a forge runs it for readers too. So a question
// takes two pushes, each the deletion of a ref that does not exist. The first names a random ticket. It reaches
// reference-transaction only if the forge, every other hook and the file system have accepted the pusher, and there
// guard notes the ticket. The second brings the ticket and the question, and pre-receive answers it.
//
// An update hook could do with one push, but git would start it for every ref of every ordinary push.
package ask

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/keep"
	"guard.example/guard/proof"
)

const (
	ticketPrefix   = "guard-ticket-"
	questionPrefix = string(proof.Reserved) + "ask/"
)

// ticketKinds are where a ticket is tried. The shims pass on no other kinds but tags, and a forge's rules may protect
// every branch.
var ticketKinds = [...]proof.Kind{proof.Branch, proof.Archive}

// What a server says, after "guard: ". The data of an answer is a line of JSON and then any pack, in base64.
const (
	greeting   = "this server answers questions"
	dataPrefix = "data "
	endOfData  = "end of data"
)

const (
	// MaxRecords is how many records one answer holds.
	MaxRecords = 10_000
	maxAnswer  = 256 << 20
	// maxQuestion keeps the name of the ref within a packet of git's protocol.
	maxQuestion = 32 << 10
)

// question has one of its fields set.
type question struct {
	Log *audit.Query `json:"log,omitempty"`
	Tip *tipQuestion `json:"tip,omitempty"`
}

type tipQuestion struct {
	RefOrID proof.RefName `json:"ref_or_id"`
	As      proof.RefName `json:"as"`
	// Have lists commits whose history the client has.
	Have []proof.ID `json:"have"`
}

// answer has one of its fields set.
type answer struct {
	Log     *audit.Log `json:"log,omitempty"`
	Tip     *Tip       `json:"tip,omitempty"`
	Failure *failure   `json:"failure,omitempty"`
}

// Tip is what a server would restore.
type Tip struct {
	Ref    proof.RefName `json:"ref"`
	From   keep.Source   `json:"from"`
	Others []keep.Other  `json:"others"`
	// Bases are those of the client's commits whose history the pack leaves out.
	Bases []proof.ID `json:"bases"`
	pack  []byte
}

// failure is a server's error, with the cause that picks the client's exit status.
type failure struct {
	Message string `json:"message"`
	Cause   string `json:"cause,omitempty"`
}

var causes = map[string]error{"exists": keep.ErrExists, "unknown": keep.ErrUnknown}

func (f *failure) Error() string { return f.Message }

func (f *failure) Unwrap() error { return causes[f.Cause] }

func failureOf(err error) *failure {
	for name, cause := range causes {
		if errors.Is(err, cause) {
			return &failure{err.Error(), name}
		}
	}
	return &failure{Message: err.Error()}
}

// ticket is the random word by which a server knows a client again that may push.
type ticket string

func ticketIn(u proof.Update) (ticket, bool) {
	word, found := strings.CutPrefix(u.Ref.Short(), ticketPrefix)
	return ticket(word), found && u.Ref.HoldsWork() && u.Old == "" && u.Deletes()
}

func (q question) encode() (string, error) {
	text, err := json.Marshal(q)
	if len(text) > maxQuestion {
		return "", errors.New("the name is too long to ask a server about")
	}
	return base64.RawURLEncoding.EncodeToString(text), err
}

func decodeQuestion(encoded string) (q question, _ error) {
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || json.Unmarshal(text, &q) != nil || (q.Log == nil) == (q.Tip == nil) {
		return q, errors.New("the server's guard does not understand the question")
	}
	return q, nil
}
