package explain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// Refusal is a change that does not go on, in the words that its user sees.
type Refusal struct {
	Lines []string
	// Cause is set if guard could not look or act, rather than found work at stake.
	Cause error
}

func (r *Refusal) Error() string { return strings.Join(r.Lines, "\n") }

func (r *Refusal) Unwrap() error { return r.Cause }

// What keeps a refusal short at any size.
const (
	shownRefs    = 5
	subjectWidth = 60
	authorWidth  = 24
)

// Error puts a refusal by the gate into words, and returns any other error as it is.
func Error(ctx context.Context, err error) error {
	if r, isRefusal := errors.AsType[*gate.Refusal](err); isRefusal {
		return Refused(ctx, r.Gate, r.Decision)
	}
	return err
}

// Refused words a decision that is not allowed: what is refused and why, what is at stake, and how to keep it.
func Refused(ctx context.Context, g gate.Gate, d gate.Decision) *Refusal {
	refused, words := d.Refused(), WordingOf(d)
	r := &Refusal{}
	if !slices.ContainsFunc(refused, func(v proof.Verdict) bool { return !IsUndecided(v) }) {
		r.Cause = cmp.Or(d.Cause, errors.New(words.Why(refused[0])))
	}
	switch first := refused[0]; {
	case len(refused) == 1:
		r.Lines = []string{fmt.Sprintf("refused to %s %s: %s", Verb(first.Update), first.Update.Ref, words.Why(first))}
		r.Lines = append(r.Lines, commitLines(g.Summaries(ctx, d), first.Newest, first.AtStake)...)
		if first.Near != nil {
			r.Lines = append(r.Lines, Near(first))
		}
	case d.OutsideProofs:
		r.Lines = []string{fmt.Sprintf("refused to %s %d refs: %s", commonVerb(refused), len(refused), d.Cause)}
	default:
		r.Lines = listLines(g.Summaries(ctx, d), words, refused)
	}
	if d.Side.Place != proof.Server && slices.ContainsFunc(refused, moreHistoryMayHelp) {
		if line := Shallow(ctx, g.Repo); line != "" {
			r.Lines = append(r.Lines, line)
		}
	}
	keepable := slices.DeleteFunc(refused, func(v proof.Verdict) bool {
		// A remote has the old tip that the clone lacks.
		missing := v.Reason == proof.MissingObject && (d.Side.Place != proof.Remote || d.Cause != nil)
		return d.OutsideProofs || missing || v.Reason == proof.ReservedName
	})
	archives := len(keepable)
	keepable = slices.DeleteFunc(keepable, func(v proof.Verdict) bool { return v.Update.Ref.Kind() == proof.Archive })
	archives -= len(keepable)
	if archives > 0 && r.Cause == nil {
		r.Lines = append(r.Lines, lastCopy(archives))
	}
	if help := g.Help(); help != "" && len(keepable) == 0 {
		r.Lines = append(r.Lines, help)
	}
	if len(keepable) > 0 {
		r.Lines = append(r.Lines, cures{g, d.Side, keepable}.lines(ctx)...)
		r.Lines = append(r.Lines, "  "+archiveCommand(ctx, g, d.Side, gate.Updates(keepable)))
	}
	for i, line := range r.Lines {
		r.Lines[i] = text.Escape(line)
	}
	return r
}

// IsUndecided reports whether a verdict has neither a proof nor a finding that work would be lost.
func IsUndecided(v proof.Verdict) bool {
	return v.Reason == proof.Undecided || v.Reason == proof.MissingObject
}

func listLines(summaries map[proof.ID]git.Summary, words Wording, refused []proof.Verdict) []string {
	lines := []string{fmt.Sprintf("refused to %s %d refs:", commonVerb(refused), len(refused))}
	for _, v := range refused[:min(len(refused), shownRefs)] {
		lines = append(lines, fmt.Sprintf("  %s: %s", v.Update.Ref, words.Why(v)))
		for _, line := range commitLines(summaries, v.Newest[:min(len(v.Newest), 1)], 0) {
			lines = append(lines, "  "+line)
		}
		if v.Near != nil {
			lines = append(lines, "    "+Near(v))
		}
	}
	if more := len(refused) - shownRefs; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

// Near names the commit that is nearly the landing of a refused ref, or returns "".
func Near(v proof.Verdict) string {
	const shownPaths = 2
	if v.Near == nil {
		return ""
	}
	var paths []string
	for _, path := range v.Near.Paths[:min(len(v.Near.Paths), shownPaths)] {
		paths = append(paths, text.Clip(text.Escape(string(path)), subjectWidth))
	}
	list := strings.Join(paths, " and ")
	if more := len(v.Near.Paths) - shownPaths; more > 0 {
		list = fmt.Sprintf("%s and %d more", strings.Join(paths, ", "), more)
	}
	return fmt.Sprintf("%s in %s is nearly this branch, but differs in %s", v.Near.Commit.Short(), v.Near.In.Short(), list)
}

func commitLines(summaries map[proof.ID]git.Summary, ids []proof.ID, total int) []string {
	var lines []string
	for _, id := range ids {
		line := "  " + id.Short()
		if s, found := summaries[id]; found {
			subject, author := text.Clip(text.Escape(s.Subject), subjectWidth), text.Clip(text.Escape(s.Author), authorWidth)
			line += fmt.Sprintf(" %s (%s, %s)", subject, author, s.Age)
		}
		lines = append(lines, line)
	}
	if more := total - len(ids); more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

// Rejection words a push that guard allowed here and that the remote did not take.
func Rejection(remote git.Remote, u proof.Update, pushed git.Pushed) *Refusal {
	first := fmt.Sprintf("%s refused to %s %s: %s", remote, Verb(u), u.Ref, pushed.Rejected[u.Ref])
	return &Refusal{Lines: append([]string{first}, pushed.RemoteLines()...)}
}
