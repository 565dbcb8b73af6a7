package git

import (
	"errors"
	"net/url"
	"regexp"
	"strings"
	"sync"
)

// IsURL reports whether a word that is no remote's name looks like a URL or a path, and not like a mistyped name.
func IsURL(word string) bool { return strings.ContainsAny(word, ":/") }

// passwordWithoutScheme matches USER:PASSWORD@HOST, which git would take for a path on a host named USER.
var passwordWithoutScheme = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[^/@\[]*:[^/]*@`) })

// CheckURL fails for a URL in which Redact could miss a secret. Its errors do not quote the URL.
func CheckURL(raw string) error {
	if scheme, _, _ := strings.Cut(raw, "://"); scheme == "http" || scheme == "https" {
		parsed, err := url.Parse(raw)
		if err != nil || parsed.RawQuery+parsed.Fragment != "" ||
			parsed.User == nil && parsed.Port() != "" && strings.Contains(parsed.Path, "@") {
			return errors.New("the URL is malformed or has a query; a password in it must be percent-encoded")
		}
	} else if scheme == raw && passwordWithoutScheme().MatchString(raw) {
		return errors.New("the URL has a password and no scheme, such as https://")
	}
	return nil
}
