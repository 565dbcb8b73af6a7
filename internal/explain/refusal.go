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
	if !slices.ContainsFunc(refused, func(v proof.Verdict) bool { return v.Reason != proof.Undecided && v.Reason != proof.MissingObject }) {
		r.Cause = cmp.Or(d.Cause, errors.New(words.Why(refused[0])))
	}
	switch first := refused[0]; {
	case len(refused) == 1:
		r.Lines = []string{fmt.Sprintf("refused to %s %s: %s", Verb(first.Update), first.Update.Ref, words.Why(first))}
		r.Lines = append(r.Lines, commitLines(ctx, g.Repo, first.Newest, first.AtStake)...)
	case d.Unjudged:
		r.Lines = []string{fmt.Sprintf("refused to %s %d refs: %s", commonVerb(refused), len(refused), d.Cause)}
	default:
		r.Lines = listLines(ctx, g.Repo, words, refused)
	}
	keepable := slices.DeleteFunc(refused, func(v proof.Verdict) bool {
		return d.Unjudged || v.Reason == proof.MissingObject || v.Reason == proof.ReservedName
	})
	if len(keepable) > 0 {
		r.Lines = append(append(r.Lines, cure(d.Side, keepable)...), "  "+archiveCommand(ctx, g, d.Side, keepable))
	}
	for i, line := range r.Lines {
		r.Lines[i] = text.Escape(line)
	}
	return r
}

func listLines(ctx context.Context, repo *git.Repo, words Wording, refused []proof.Verdict) []string {
	lines := []string{fmt.Sprintf("refused to %s %d refs:", commonVerb(refused), len(refused))}
	for _, v := range refused[:min(len(refused), shownRefs)] {
		lines = append(lines, fmt.Sprintf("  %s: %s", v.Update.Ref, words.Why(v)))
		for _, line := range commitLines(ctx, repo, v.Newest[:min(len(v.Newest), 1)], 0) {
			lines = append(lines, "  "+line)
		}
	}
	if more := len(refused) - shownRefs; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", more))
	}
	return lines
}

func commitLines(ctx context.Context, repo *git.Repo, ids []proof.ID, total int) []string {
	summaries, _ := repo.Summaries(ctx, ids) // Without them, the ids still say what is at stake.
	var lines []string
	for _, id := range ids {
		line := "  " + id.Short()
		if s, found := summaries[id]; found {
			line += fmt.Sprintf(" %s (%s, %s)", text.Clip(text.Escape(s.Subject), subjectWidth), text.Clip(text.Escape(s.Author), authorWidth), s.Age)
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

// cure names the nearest way to a proof. Its last line leads up to the command that archives the work.
func cure(side proof.Side, refused []proof.Verdict) []string {
	rewrites := slices.ContainsFunc(refused, func(v proof.Verdict) bool {
		return v.Reason == proof.Unproven && v.Update.Ref.Kind() == proof.Branch && !v.Update.Deletes()
	})
	var lines []string
	if rewrites && side.Place == proof.Server && !slices.Contains(side.Withheld, proof.Leased) {
		lines = append(lines, "if they are your own, guard install lets a clone prove that")
	}
	switch first := refused[0]; {
	case slices.Contains(side.Withheld, proof.Retained):
		return append(lines, "the settings accept no archive as proof; to keep a copy all the same:")
	case len(refused) > 1:
		return append(lines, "keep them and try again:")
	case first.Reason == proof.DefaultBranch:
		return append(lines, "make another branch the default first, and keep this one's commits:")
	case rewrites:
		return append(lines, "take the commits into your branch, or keep them and try again:")
	case first.Reason == proof.Unproven && first.Update.Ref.Kind() == proof.Branch:
		return append(lines, "merge the branch, or keep its commits and try again:")
	default:
		return append(lines, "keep it and try again:")
	}
}
