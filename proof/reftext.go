package proof

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"unicode/utf8"
)

// MarshalText writes each byte that is not UTF-8 as \xNN, since JSON cannot hold it. git allows no backslash in a
// ref's name, so the result stands for one name only.
func (n RefName) MarshalText() ([]byte, error) {
	text := make([]byte, 0, len(n))
	for rest := string(n); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if r == utf8.RuneError && size == 1 {
			text = fmt.Appendf(text, `\x%02x`, rest[0])
		} else {
			text = append(text, rest[:size]...)
		}
		rest = rest[size:]
	}
	return text, nil
}

// UnmarshalText reads what [RefName.MarshalText] writes.
func (n *RefName) UnmarshalText(text []byte) error {
	name := make([]byte, 0, len(text))
	for len(text) > 0 {
		next, size := text[0], 1
		if digits, escaped := bytes.CutPrefix(text, []byte(`\x`)); escaped && len(digits) >= 2 {
			if b, err := hex.DecodeString(string(digits[:2])); err == nil && b[0] >= utf8.RuneSelf {
				next, size = b[0], len(`\xNN`)
			}
		}
		name, text = append(name, next), text[size:]
	}
	*n = RefName(name)
	return nil
}
