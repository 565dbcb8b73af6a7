package git

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Causes that git tells only in words. An [Error] matches them.
var (
	ErrBusy          = errors.New("another process holds a lock")
	ErrNoPushOptions = errors.New("the remote takes no push options")
	ErrOtherHash     = errors.New("the remote uses another hash")
)

// ErrBrokenPipe matches a git that was killed for writing to a process that had ended.
var ErrBrokenPipe = errors.New("the other end has hung up")

// Error is a run of git that failed.
type Error struct {
	Command string
	Status  int
	Stderr  string
}

func (e *Error) Error() string {
	return fmt.Sprintf("git %s: %s", e.Command, cmp.Or(e.Cause(), fmt.Sprintf("exit status %d", e.Status)))
}

// Cause returns the one line of git's complaint that says most, without credentials.
func (e *Error) Cause() string {
	var first, previous string
	for line := range strings.Lines(e.Stderr) {
		line = strings.TrimSpace(line)
		// git says this whatever ssh or the server has just given as the reason.
		if line == "fatal: Could not read from remote repository." && previous != "" {
			return fmt.Sprintf("Could not read from remote repository (it said %.200q)", Redact(previous))
		}
		for _, prefix := range [...]string{"fatal: ", "error: "} {
			if rest, ok := strings.CutPrefix(line, prefix); ok {
				return Redact(rest)
			}
		}
		first = cmp.Or(first, line)
		previous = cmp.Or(line, previous)
	}
	return Redact(first)
}

// Is recognises a cause by git's words.
func (e *Error) Is(target error) bool {
	says := func(words string) bool { return strings.Contains(e.Stderr, words) }
	locked := says(".lock': File exists") || says("could not lock config file") && says("File exists") ||
		says("cannot lock references") // reftable
	return target == ErrBusy && locked || target == ErrNoPushOptions && says("does not support push options") ||
		target == ErrOtherHash && says("does not support this repository's hash algorithm") ||
		target == ErrBrokenPipe && says("signal: broken pipe")
}

// ExitedWith reports whether err is a run of git that ended with the given status.
func ExitedWith(err error, status int) bool {
	failed, isGit := errors.AsType[*Error](err)
	return isGit && failed.Status == status
}

// credentials matches the start of a URL up to the last @ before its host. Its groups are the parts that may be shown.
var credentials = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(ssh://[^/ \n:]*)(?::[^/ \n]*)?(@)|(://)[^/ \n]*@`)
})

// Redact removes the credentials from every URL in s. An ssh URL keeps its user, who is part of the address.
func Redact(s string) string {
	if !strings.Contains(s, "@") {
		return s // Most runs need not compile the expression.
	}
	return credentials().ReplaceAllString(s, "$1$2$3")
}
