package cli

import (
	"fmt"

	"guard.example/guard/internal/exit"
)

// Code is error.code in --json.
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

// Failure is an error that names its code. Each line of its message is printed after "guard: ".
type Failure struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (f *Failure) Error() string { return f.Message }

// Fail returns a Failure with this code.
func (c Code) Fail(message string) error { return &Failure{Code: c, Message: message} }

// Wrap returns a Failure with this code and the message of err.
func (c Code) Wrap(err error) error { return c.Fail(fmt.Sprint(err)) }
