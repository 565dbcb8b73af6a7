package git

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"guard.example/guard/internal/text"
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
	var first string
	for line := range strings.Lines(e.Stderr) {
		line = strings.TrimSpace(line)
		// git says this whatever ssh or the server has just given as the reason.
		if line == "fatal: Could not read from remote repository." && first != "" {
			return "Could not read from remote repository" + LastWords(e.Stderr, 1) // ssh may have shown a banner first.
		}
		for _, prefix := range [...]string{"fatal: ", "error: "} {
			if rest, ok := strings.CutPrefix(line, prefix); ok {
				return Redact(rest)
			}
		}
		first = cmp.Or(first, line)
	}
	return Redact(first)
}

// LastWords quotes, as the end of a sentence, what a hook, a server or ssh wrote last before git gave up. git's own
// complaint is the same whatever the cause.
func LastWords(stderr string, mostLines int) string {
	const width = 200
	var lines []string
	for line := range strings.Lines(stderr) {
		if strings.HasPrefix(line, "fatal: ") || strings.HasPrefix(line, "error: ") {
			break
		}
		if line = strings.TrimSpace(strings.TrimPrefix(line, "remote:")); line != "" {
			lines = append(lines, text.Clip(Redact(line), width))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	lines = slices.Compact(lines) // git runs reference-transaction again to tell it of the refusal.
	return fmt.Sprintf(" (it said %q)", strings.Join(lines[max(0, len(lines)-mostLines):], " "))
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
