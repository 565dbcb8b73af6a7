package git

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"guard.example/guard/proof"
)

// Address returns the address that git would commit with, or "" if it would not commit for lack of one. config may be nil.
func (g Git) Address(ctx context.Context, config Config) (string, error) {
	isEmptied := slices.Contains(g.Env, "GIT_COMMITTER_EMAIL=")
	if address := config.address(g.Env); config != nil && !isEmptied && isTakenAsSet(address) {
		return address, nil
	}
	out, err := g.Run(ctx, "var", "GIT_COMMITTER_IDENT")
	if ExitedWith(err, 128) {
		return "", nil
	}
	return parseSignature(out).Address, err
}

// isTakenAsSet reports whether git uses an address without dropping any of its characters, or looking for another.
func isTakenAsSet(address string) bool {
	isDropped := func(r rune) bool { return r <= ' ' || r == '<' || r == '>' }
	return address != "" && address == strings.Trim(address, `.,:;"'\`) && !strings.ContainsFunc(address, isDropped)
}

// OverridingAddress returns the committer's address if a flag or a variable sets it for this command alone, and else "".
func (r *Repo) OverridingAddress() string {
	if current := r.Config.address(r.Env); current != r.Config.Stored().address(nil) {
		return current
	}
	return ""
}

// address returns the committer's address as it is set, or "".
func (c Config) address(env Env) string {
	return cmp.Or(env.Value("GIT_COMMITTER_EMAIL"), c.Value("committer.email"), c.Value("user.email"))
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
