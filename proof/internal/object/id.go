package object

import (
	"fmt"
	"strings"
)

// ID names a git object in lower-case hex, SHA-1 or SHA-256. The zero value is no object, which git writes as zeros.
type ID string

const (
	sha1Digits   = 40
	sha256Digits = 64
	shortDigits  = 7
)

// ParseID reads a whole object id. git's all-zero id becomes the zero value.
func ParseID(s string) (ID, error) {
	if len(s) != sha1Digits && len(s) != sha256Digits || strings.ContainsFunc(s, notHex) {
		return "", fmt.Errorf("%.80q is not an object id", s)
	}
	if strings.TrimLeft(s, "0") == "" {
		return "", nil
	}
	return ID(s), nil
}

func notHex(r rune) bool { return (r < '0' || r > '9') && (r < 'a' || r > 'f') }

// Short abbreviates the id for people. The result may be ambiguous.
func (id ID) Short() string { return string(id[:min(len(id), shortDigits)]) }
