package git

import (
	"errors"
	"fmt"
	"strings"
)

// Causes that git tells only in words. An [Error] matches them.
var (
	ErrBusy          = errors.New("another process holds a lock")
	ErrNoPushOptions = errors.New("the remote takes no push options")
)

// Error is a run of git that failed.
type Error struct {
	Command string
	Status  int
	Stderr  string
}

func (e *Error) Error() string {
	cause := e.Cause()
	if cause == "" {
		cause = fmt.Sprintf("exit status %d", e.Status)
	}
	return fmt.Sprintf("git %s: %s", e.Command, cause)
}

// Cause returns the one line of git's complaint that says most, without credentials.
func (e *Error) Cause() string {
	cause := ""
	for line := range strings.Lines(e.Stderr) {
		line = strings.TrimSpace(line)
		for _, prefix := range [...]string{"fatal: ", "error: "} {
			if rest, ok := strings.CutPrefix(line, prefix); ok {
				return Redact(rest)
			}
		}
		if cause == "" {
			cause = line
		}
	}
	return Redact(cause)
}

// Is recognises a cause by git's words.
func (e *Error) Is(target error) bool {
	says := func(words string) bool { return strings.Contains(e.Stderr, words) }
	locked := says(".lock': File exists") || says("could not lock config file") && says("File exists") ||
		says("cannot lock references") // reftable
	return target == ErrBusy && locked || target == ErrNoPushOptions && says("does not support push options")
}

// ExitedWith reports whether err is a run of git that ended with the given status.
func ExitedWith(err error, status int) bool {
	var failed *Error
	return errors.As(err, &failed) && failed.Status == status
}

// Redact removes the credentials from every URL in s. An ssh URL keeps its user, who is part of the address.
func Redact(s string) string {
	var out strings.Builder
	for {
		before, rest, found := strings.Cut(s, "://")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString("://")
		end := strings.IndexAny(rest, "/ \n")
		if end < 0 {
			end = len(rest)
		}
		if at := strings.LastIndexByte(rest[:end], '@'); at >= 0 {
			if strings.HasSuffix(before, "ssh") {
				user, _, _ := strings.Cut(rest[:at], ":")
				out.WriteString(user + "@")
			}
			rest = rest[at+1:]
		}
		s = rest
	}
}
