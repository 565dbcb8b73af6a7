// Package input reads what git writes to a hook, in bounded memory.
package input

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"guard.example/guard/proof"
)

// The limits on one operation.
const (
	maxUpdates = 500_000
	maxBytes   = 96 << 20
	// maxLineSize is more than fits in a packet of git's protocol.
	maxLineSize = 128 << 10
)

// Error is input that guard does not take.
type Error struct {
	Problem string
}

func (e *Error) Error() string { return "refused the change: " + e.Problem }

// Read parses each line of a hook's input, and returns the values for which parse says that they matter.
// Only those count towards the limits.
func Read[T any](r io.Reader, parse func(line string) (value T, matters bool, err error)) ([]T, error) {
	var values []T
	lines, size := bufio.NewScanner(r), 0
	lines.Buffer(nil, maxLineSize)
	for number := 1; lines.Scan(); number++ {
		value, matters, err := parse(lines.Text())
		switch {
		case err != nil:
			return nil, &Error{fmt.Sprintf("line %d of the hook's input is malformed: %v", number, err)}
		case !matters:
			continue
		}
		size += len(lines.Bytes())
		if len(values) == maxUpdates || size > maxBytes {
			return nil, &Error{fmt.Sprintf("it is over the limit of %d refs or %d MiB; make it in parts", maxUpdates, maxBytes>>20)}
		}
		values = append(values, value)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, &Error{fmt.Sprintf("a line of the hook's input is over the limit of %d KiB", maxLineSize>>10)}
	}
	return values, lines.Err()
}

// Fields splits "OLD NEW REF", the line of pre-receive and of reference-transaction.
func Fields(line string) (old, new, ref string, err error) {
	old, rest, _ := strings.Cut(line, " ")
	new, ref, complete := strings.Cut(rest, " ")
	if !complete {
		return "", "", "", fmt.Errorf("%.80q is not OLD NEW REF", line)
	}
	return old, new, ref, nil
}

// Update parses the three fields of an update.
func Update(old, new, ref string) (proof.Update, error) {
	oldID, oldErr := proof.ParseID(old)
	newID, newErr := proof.ParseID(new)
	return proof.Update{Ref: proof.RefName(ref), Old: oldID, New: newID}, cmp.Or(oldErr, newErr, CheckRefName(ref))
}

// ErrRefName means that only the name of an update's ref is malformed.
var ErrRefName = errors.New("is not a ref name")

// CheckRefName rejects what git allows in no ref, and what could mean something else to git or to a file system.
// go-git's check would not do: it rejects names that exist and must be judged, such as refs/heads/-x and refs/heads/@.
func CheckRefName(s string) error {
	forbidden := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r) }
	if s == "" || strings.Contains(s, "..") || strings.Contains(s, "@{") || strings.ContainsFunc(s, forbidden) {
		return fmt.Errorf("%.80q %w", s, ErrRefName)
	}
	return nil
}
