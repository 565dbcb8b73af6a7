package git

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// Address returns the address that git would commit with, or "" if it would not commit for lack of one.
func (g Git) Address(ctx context.Context) (string, error) {
	out, err := g.Run(ctx, "var", "GIT_COMMITTER_IDENT")
	if ExitedWith(err, 128) {
		return "", nil
	}
	return parseSignature(out).Address, err
}

// OverridingAddress returns the committer's address if a flag or a variable sets it for this command alone, and else "".
func (r *Repo) OverridingAddress() string {
	address := func(c Config) string { return cmp.Or(c.Value("committer.email"), c.Value("user.email")) }
	if current := cmp.Or(r.Env.Value("GIT_COMMITTER_EMAIL"), address(r.Config)); current != address(r.Config.Stored()) {
		return current
	}
	return ""
}

// ParseAuthorship reads the content of a commit. What is malformed comes out empty.
func ParseAuthorship(content []byte) (a proof.Authorship) {
	header, message, _ := strings.Cut(string(content), "\n\n")
	a.Subject, _, _ = strings.Cut(message, "\n")
	for line := range strings.Lines(header) {
		switch key, value, _ := strings.Cut(line, " "); key {
		case "author":
			a.Author = parseSignature(value)
		case "committer":
			a.Committer = parseSignature(value)
		}
	}
	return a
}

// parseSignature reads "NAME <ADDRESS> SECONDS ZONE".
func parseSignature(text string) proof.Signature {
	name, rest, _ := strings.Cut(text, "<")
	address, date, _ := strings.Cut(rest, ">")
	seconds, _, _ := strings.Cut(strings.TrimSpace(date), " ")
	time, _ := strconv.ParseInt(seconds, 10, 64) // Like git, take a malformed date for zero.
	return proof.Signature{Name: strings.TrimSpace(name), Address: address, Time: time}
}
