package git

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"guard.example/guard/proof"
)

// This file reads the messages that git's commands leave in reflogs.

// SinceCheckout returns where HEAD has been since it was last checked out, outside any rebase that was aborted.
func (r *Repo) SinceCheckout(ctx context.Context) (Reflog, error) {
	logs, _, err := r.walkReflogs(ctx, []proof.RefName{Head})
	var since Reflog
	aborted := false
	for _, entry := range slices.Backward(logs[Head]) {
		action, _, _ := strings.Cut(entry.Message, ": ")
		if aborted {
			aborted = !strings.HasSuffix(action, "(start)") && !strings.HasPrefix(entry.Message, "rebase: checkout ")
			continue
		}
		// Older git does not say that it aborts.
		aborted = strings.HasSuffix(action, "(abort)") || entry.Message == "rebase: updating HEAD"
		since = append(since, entry)
		if !continuesWork(entry.Message) {
			break
		}
	}
	slices.Reverse(since)
	return since, err
}

// continuesWork reports whether an entry of HEAD's reflog builds on the one before. Checkouts go by many names,
// and GIT_REFLOG_ACTION can give them any other.
func continuesWork(message string) bool {
	command, _, _ := strings.Cut(strings.Replace(message, ":", " ", 1), " ")
	return slices.Contains([]string{"commit", "rebase", "cherry-pick", "revert", "merge", "reset", "pull", "am"}, command) &&
		!strings.HasPrefix(message, "rebase: checkout ")
}

// Made returns the values that a commit, a pick or a rebase has made, as against those that the ref was only moved to.
func (log Reflog) Made() (values []proof.ID) {
	for _, entry := range log {
		if continuesWork(entry.Message) && !strings.HasPrefix(entry.Message, "reset") && !strings.HasSuffix(entry.Message, "Fast-forward") {
			values = append(values, entry.New)
		}
	}
	return values
}

// Committed returns the steps that git commit has taken from an entry on, the newest first. They are the ones that take in
// files of the work tree. A reset undoes those before it.
func (log Reflog) Committed(first int) (steps []Step) {
	for i := len(log) - 1; i >= first; i-- {
		switch message := log[i].Message; {
		case strings.HasPrefix(message, "reset: "), strings.HasPrefix(message, "branch: Reset "):
			return steps
		case !strings.HasPrefix(message, "commit"):
		case i == 0:
			steps = append(steps, Step{log[i].Old, log[i].New})
		default:
			steps = append(steps, Step{log[i-1].New, log[i].New})
		}
	}
	return steps
}

// LastPush returns the entry of a tracking ref's reflog that the last push made, or the zero entry.
func (log Reflog) LastPush() ReflogEntry {
	for _, entry := range slices.Backward(log) {
		if entry.Message == "update by push" {
			return entry
		}
	}
	return ReflogEntry{}
}

// PullRef returns the name of a pull request's ref.
func PullRef(number string) proof.RefName { return proof.Pull.Ref(number + "/head") }

// IsPullHead tells the ref that holds a request's commits from others, such as the trial merge that a forge may drop.
func IsPullHead(name proof.RefName) bool {
	number, isHead := strings.CutSuffix(name.Short(), "/head")
	return name.Kind() == proof.Pull && isHead && number != "" && strings.Trim(number, "0123456789") == ""
}

// fetchMessage matches what a fetch into a branch leaves, and a pull that fast-forwards. A branch that is merely named
// like a pull ref leaves "storing head".
var fetchMessage = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:fetch|pull) (.+): (storing ref|fast-forward|forced-update|Fast-forward)$`)
})

// LastPullFetched returns the pull ref that was last fetched into a branch, by that branch's reflog, or the zero Ref.
// A fetch from one of selves is from the repository itself, and does not count.
func (log Reflog) LastPullFetched(branch proof.RefName, selves []string) proof.Ref {
	for _, entry := range slices.Backward(log) {
		if former, renamed := strings.CutPrefix(entry.Message, "Branch: renamed "); renamed {
			former, _, _ = strings.Cut(former, " ")
			branch = proof.RefName(former)
		}
		match := fetchMessage().FindStringSubmatch(entry.Message)
		if match == nil {
			continue
		}
		// The message holds the whole command line, and so also the refspecs of other branches.
		words := slices.DeleteFunc(strings.Fields(match[1]), func(word string) bool { return strings.HasPrefix(word, "-") })
		if slices.ContainsFunc(words, func(word string) bool { return word == "." || slices.Contains(selves, word) }) {
			continue
		}
		for _, word := range words {
			source := sourceOf(word, branch)
			if match[2] == "Fast-forward" && len(words) == 2 {
				source, _, _ = strings.Cut(strings.TrimPrefix(word, "+"), ":") // A pull merges its one ref into the current branch.
			}
			if name := proof.RefName("refs/" + strings.TrimPrefix(source, "refs/")); IsPullHead(name) {
				return proof.Ref{Name: name, ID: entry.New}
			}
		}
	}
	return proof.Ref{}
}

// sourceOf returns what a refspec, as people type it, fetches into a branch, or "".
func sourceOf(refspec string, branch proof.RefName) string {
	from, to := parseRefspec(refspec)
	star, matches := MatchRefspec(to, branch)
	switch {
	case matches && strings.Contains(to, "*"):
		return strings.Replace(from, "*", star, 1)
	case matches || to == "heads/"+branch.Short():
		return from
	}
	return ""
}
