package testrepos

import (
	"regexp"
	"strings"
)

// Guarded installs guard in the repository: a server's hooks if it is bare, and otherwise a clone's.
func (r *Repo) Guarded() *Repo {
	r.T.Helper()
	if r.Git("rev-parse", "--is-bare-repository") == "true" {
		r.Guard("install", "--server", r.Dir)
	} else {
		r.Guard("install")
	}
	return r
}

// Attempt runs a script like Sh, but one that may fail.
func (r *Repo) Attempt(script string) Result {
	r.T.Helper()
	return r.Try("sh", "-ec", Vocabulary+script)
}

// Allows runs a script that must work, and must change the branches, tags or archives of side.
func (r *Repo) Allows(side *Repo, script string) Said {
	r.T.Helper()
	before := side.Refs()
	result := r.Attempt(script)
	if result.Status != 0 || side.Refs() == before {
		r.T.Fatalf("%s: exit status %d, want a change to be allowed:\n%s", script, result.Status, result.Output())
	}
	return Said{r, result.Output()}
}

var wayRound = regexp.MustCompile(`--no-verify|hooksPath|uninstall|guard\.lease|--force`)

// Refuses runs a script that guard must refuse, without a change to the refs of side and without naming a way round.
func (r *Repo) Refuses(side *Repo, script string) Said {
	r.T.Helper()
	before := side.Refs()
	result := r.Attempt(script)
	if result.Status == 0 || side.Refs() != before || wayRound.MatchString(result.Output()) {
		r.T.Fatalf("%s: exit status %d, want a refusal that changes nothing:\n%s", script, result.Status, result.Output())
	}
	return Said{r, result.Output()}.Has("guard: refused")
}

// Silently runs a script that must work without a word from guard or about a hook.
func (r *Repo) Silently(script string) {
	r.T.Helper()
	result := r.Attempt(script)
	if result.Status != 0 {
		r.T.Fatalf("%s: exit status %d:\n%s", script, result.Status, result.Output())
	}
	Said{r, result.Output()}.Lacks("guard:", "hook")
}

// Said is what a script printed.
type Said struct {
	repo *Repo
	Text string
}

// Has fails the test unless the text holds each of the phrases.
func (s Said) Has(phrases ...string) Said {
	s.repo.T.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(s.Text, phrase) {
			s.repo.T.Fatalf("want %q in:\n%s", phrase, s.Text)
		}
	}
	return s
}

// Lacks fails the test if the text holds any of the phrases.
func (s Said) Lacks(phrases ...string) Said {
	s.repo.T.Helper()
	for _, phrase := range phrases {
		if strings.Contains(s.Text, phrase) {
			s.repo.T.Fatalf("want no %q in:\n%s", phrase, s.Text)
		}
	}
	return s
}

// Lines returns guard's own lines, without their prefix.
func (s Said) Lines() []string {
	var lines []string
	for line := range strings.Lines(s.Text) {
		if _, message, found := strings.Cut(line, "guard: "); found {
			lines = append(lines, strings.TrimSpace(message))
		}
	}
	return lines
}

// FollowHint runs the last line of a refusal as it was printed.
func (s Said) FollowHint() {
	s.repo.T.Helper()
	lines := s.Lines()
	s.repo.Sh(Said{s.repo, lines[len(lines)-1]}.Has("git ", "refs/archive/").Text)
}
