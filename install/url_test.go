package install

import (
	"net/url"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

func TestVerifyTakesAURLFromAnywhere(t *testing.T) {
	s := newScene(t)
	top := s.At(".")
	for _, hash := range []string{"sha1", "sha256"} {
		top.Git("init", "-q", "--bare", "--object-format="+hash, "a=b/"+hash)
		server := top.Path("a=b/" + hash)
		gaps(top, "--remote", server)
		top.Guard("install", "--server", server)
		contains(t, top.Guard("verify", "--remote", "a=b/"+hash), "ok  a=b/"+hash)
		s.dev.Guard("verify", "--remote", "file://"+server)
	}
	s.dev.Git("config", "url."+top.Path("a=b/")+"/.insteadOf", "ours:")
	s.dev.Guard("verify", "--remote", "ours:"+s.dev.Git("rev-parse", "--show-object-format"))
	contains(t, s.dev.Exits(3, "guard", "verify", "--remote", "orign").Stderr, "no remote named orign")
	contains(t, top.Exits(3, "guard", "verify", "--remote", "origin").Stderr, "not a git repository")
}

func TestVerifyDoesNotRepeatAMalformedURL(t *testing.T) {
	t.Parallel()
	testrepos.AnyGit(t)
	top := testrepos.New(t).At(".").With("GIT_ALLOW_PROTOCOL=file")
	for _, url := range []string{
		"http://ann:sec/ret@127.0.0.1/a.git", "http://ann:1/secret@127.0.0.1/a.git", "http://ann:sec ret@127.0.0.1/a.git",
		"http://127.0.0.1/a.git?token=secret", "ann:secret@127.0.0.1/a.git",
	} {
		if said := top.Exits(2, "guard", "verify", "--remote", url).Output(); strings.Contains(said, "sec") {
			t.Errorf("for %s, guard said: %s", url, said)
		}
	}
}

func urlWithPassword(v visit) {
	v.Create("url")
	parsed, err := url.Parse(v.forge.HTTP("url"))
	v.Must(err)
	token, _ := parsed.User.Password()
	for url, status := range map[string]int{parsed.String(): 0, v.forge.HTTP("absent"): 3, strings.Replace(parsed.String(), token, token+"0", 1): 3} {
		for _, format := range []string{"--json=false", "--json", "--junit"} {
			said := v.At("nowhere").Exits(status, "guard", "verify", "--remote", url, format).Output()
			if strings.Contains(said, token) || !strings.Contains(said, "http://"+parsed.Host) {
				v.T.Errorf("guard said: %s", said)
			}
		}
	}
}
