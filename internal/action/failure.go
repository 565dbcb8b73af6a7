package action

import "guard.example/guard/internal/exit"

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
	default:
		return exit.Failed
	}
}

// Failure is an error that names its code. Its message may have several lines.
type Failure struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

// Fail returns a Failure with this code.
func (c Code) Fail(message string) *Failure { return &Failure{Code: c, Message: message} }
