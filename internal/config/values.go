package config

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"guard.example/guard/internal/pattern"
	"guard.example/guard/proof"
)

var allProofs = []proof.Proof{proof.Ancestor, proof.Content, proof.Retained, proof.Carried, proof.Leased, proof.Own}

// values checks each value as go-toml decodes it, so that an error has that value's position.
type values struct {
	Protected []validPattern
	Proofs    []validProof
	Help      validHelp
}

type (
	validPattern struct{}
	validProof   struct{}
	validHelp    struct{}
)

func (*validPattern) UnmarshalText(text []byte) error {
	p := string(text)
	if !strings.HasPrefix(p, "refs/") || strings.HasSuffix(p, "/") || strings.ContainsFunc(p, unicode.IsSpace) {
		return fmt.Errorf("%.200q is not a pattern of full ref names, such as refs/heads/release/*", p)
	}
	return pattern.Validate(p)
}

// isIdle reports whether a valid pattern can match no ref.
func isIdle(p string) bool { return !pattern.CanMatch(p) || strings.ContainsFunc(p, isInvisible) }

// isInvisible reports whether a character is one that comes along when text is copied, and is part of no word.
func isInvisible(r rune) bool { return strings.ContainsRune("\u00ad\u200b\u200e\u200f\u2060\ufeff", r) }

func (*validProof) UnmarshalText(text []byte) error {
	if !slices.Contains(allProofs, proof.Proof(text)) {
		return fmt.Errorf("unknown proof %.200q; the proofs are %s", text, allProofs)
	}
	return nil
}

// maxHelp keeps a refusal short.
const maxHelp = 200

func (*validHelp) UnmarshalText(text []byte) error {
	if line := string(text); strings.ContainsFunc(line, unicode.IsControl) || utf8.RuneCountInString(line) > maxHelp {
		return fmt.Errorf("help must be one line of at most %d characters, without control characters", maxHelp)
	}
	return nil
}
