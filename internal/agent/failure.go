package agent

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
)

// failureOnce returns the message that work is not being kept, unless the session has had it since all was last well.
func (h hook) failureOnce(failure error) []string {
	// The state directory may be the very thing that is full, or cannot be written.
	marker := filepath.Join(cmp.Or(h.git.Env.Value("TMPDIR"), "/tmp"),
		"guard-said-"+state.Name(strconv.Itoa(os.Getuid()), h.git.Env.Value("HOME"), h.Session, h.Cwd))
	if failure == nil {
		_ = os.Remove(marker) // Usually there is none.
		return nil
	}
	file, err := os.OpenFile(marker, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err == nil {
		_ = file.Close() // Nothing was written.
	}
	return []string{"uncommitted work is not being kept, or not all of it: " + shortCause(failure)}
}

// describeUnchecked tells why a command was let through without its check, if it was.
func describeUnchecked(err error) []string {
	if err == nil {
		return nil
	}
	return []string{"could not check whether this command destroys commits for good: " + shortCause(err)}
}

func shortCause(err error) string {
	const width = 300
	cause, _, _ := strings.Cut(err.Error(), "\n")
	return text.Clip(text.Escape(cause), width)
}
