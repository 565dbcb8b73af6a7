// Package input reads what git writes to a hook, in bounded memory.
package input

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"guard.example/guard/proof"
)

// The limits on one operation.
const (
	MostUpdates = 500_000
	mostBytes   = 96 << 20
	// longestLine is more than fits in a packet of git's protocol.
	longestLine = 128 << 10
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
	lines.Buffer(nil, longestLine)
	for number := 1; lines.Scan(); number++ {
		value, matters, err := parse(lines.Text())
		switch {
		case err != nil:
			return nil, &Error{fmt.Sprintf("line %d of the hook's input is malformed: %v", number, err)}
		case !matters:
			continue
		}
		if size += len(lines.Bytes()); len(values) == MostUpdates || size > mostBytes {
			return nil, &Error{fmt.Sprintf("it is over the limit of %d refs or %d MiB; make it in parts", MostUpdates, mostBytes>>20)}
		}
		values = append(values, value)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, &Error{fmt.Sprintf("a line of the hook's input is over the limit of %d KiB", longestLine>>10)}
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
func Update(old, new, ref string) (u proof.Update, err error) {
	if u, err = values(old, new); err != nil {
		return u, err
	}
	u.Ref, err = RefName(ref)
	return u, err
}

// StoredUpdate is Update for a ref that exists. git deletes one whose name it would never create, such as the "main 2"
// that a sync tool leaves, provided that the name is a plain path.
func StoredUpdate(old, new, ref string) (proof.Update, error) {
	u, err := values(old, new)
	if err != nil || !u.Deletes() || path.Clean(ref) != ref || strings.ContainsRune(ref, 0) {
		return Update(old, new, ref)
	}
	u.Ref = proof.RefName(ref)
	return u, nil
}

func values(old, new string) (u proof.Update, err error) {
	if u.Old, err = proof.ParseID(old); err == nil {
		u.New, err = proof.ParseID(new)
	}
	return u, err
}

// RefName rejects what git allows in no ref, and what could mean something else to git or to a file system.
func RefName(s string) (proof.RefName, error) {
	forbidden := func(r rune) bool { return r <= ' ' || r == 0x7f || strings.ContainsRune(`~^:?*[\`, r) }
	if s == "" || strings.Contains(s, "..") || strings.Contains(s, "@{") || strings.ContainsFunc(s, forbidden) {
		return "", fmt.Errorf("%.80q is not a ref name", s)
	}
	return proof.RefName(s), nil
}
