package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/pattern"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// cures names the nearest ways to a proof for some refused changes, none of them of an archive.
type cures struct {
	gate.Gate
	side    proof.Side
	refused []proof.Verdict
}

// lines ends in the one that leads up to the command that archives the work.
func (c cures) lines(ctx context.Context) []string {
	lines := []string{c.whose(), c.hooks(), c.localCopy(ctx), c.fetch(ctx), c.secret(), c.Help(), c.last()}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func deletesBranch(v proof.Verdict) bool {
	return v.Reason == proof.Unproven && v.Update.Ref.Kind() == proof.Branch && v.Update.Deletes()
}

func rewritesBranch(v proof.Verdict) bool {
	return v.Reason == proof.Unproven && v.Update.Ref.Kind() == proof.Branch && !v.Update.Deletes()
}

func (c cures) whose() string {
	i := slices.IndexFunc(c.refused, func(v proof.Verdict) bool { return v.Others != "" })
	takesLeases := c.side.Place == proof.Remote && !slices.Contains(c.side.Withheld, proof.Leased)
	if i < 0 && takesLeases && slices.ContainsFunc(c.refused, rewritesBranch) {
		return "a lease covers only your own commits, and only those that were on the branch that you push"
	}
	if i < 0 {
		return ""
	}
	others := text.Clip(text.Escape(c.refused[i].Others), subjectWidth)
	if c.side.Place == proof.Server {
		return fmt.Sprintf("this would drop work that came from %s, and you may drop only what you pushed", others)
	}
	return fmt.Sprintf("this would drop work by %s, and a lease covers only your own", others)
}

// hooks is for the rewrite of commits of which the server cannot tell whose they are.
func (c cures) hooks() string {
	dropsNobodys := func(v proof.Verdict) bool { return rewritesBranch(v) && v.Others == "" }
	if c.side.Place != proof.Server || !slices.ContainsFunc(c.refused, dropsNobodys) {
		return ""
	}
	var parts []string
	if c.side.Owners != nil && !slices.Contains(c.side.Withheld, proof.Own) {
		parts = append(parts, "the server has no record that you pushed them to this branch")
	}
	if !slices.Contains(c.side.Withheld, proof.Leased) {
		parts = append(parts, "if they are your own, guard install lets a clone prove that")
	}
	return strings.Join(parts, "; ")
}

// localCopy is for the user who deletes a remote's branch in the belief that their own copy counts.
func (c cures) localCopy(ctx context.Context) string {
	i := slices.IndexFunc(c.refused, deletesBranch)
	if c.side.Place != proof.Remote || i < 0 {
		return ""
	}
	u := c.refused[i].Update
	holders, _ := c.Repo.BranchesHolding(ctx, u.Old) // The refusal stands without this line.
	going := map[proof.RefName]bool{}
	for _, v := range c.refused {
		going[v.Update.Ref] = true
	}
	noCopy := fmt.Sprintf("%s has no other copy of %s", c.Remote, u.Ref.Short())
	if other := slices.IndexFunc(holders, func(name proof.RefName) bool { return !going[name] }); other >= 0 {
		return fmt.Sprintf("%s; your branch %s holds it, so push that first", noCopy, holders[other].Short())
	} else if len(holders) > 0 {
		return fmt.Sprintf("%s; your own %s counts once it is pushed under another name", noCopy, holders[0].Short())
	}
	return ""
}

func (c cures) fetch(ctx context.Context) string {
	switch {
	case c.side.Place == proof.Remote && c.isFork(ctx) && slices.ContainsFunc(c.refused, deletesBranch):
		return "a merge in upstream since the last fetch counts after git fetch upstream"
	case len(c.side.Remotes) == 0 || !slices.ContainsFunc(c.refused, func(v proof.Verdict) bool { return v.Reason == proof.Unproven }):
		return ""
	case len(c.side.Remotes) == 1:
		return "a merge since the last fetch counts after git fetch"
	default:
		// A plain fetch asks one remote, and a fork's branch is merged in the other.
		return "a merge since the last fetch counts after git fetch --all"
	}
}

// isFork reports whether the clone knows an upstream of the remote, fetched or not.
func (c cures) isFork(ctx context.Context) bool {
	if c.Remote.Name == gate.Upstream || !slices.Contains(c.Repo.Config.Remotes(), gate.Upstream) {
		return false
	}
	same, err := c.Repo.SameRepository(ctx, gate.Upstream, c.Remote)
	return !same && err == nil
}

func (c cures) secret() string {
	if !slices.ContainsFunc(c.refused, func(v proof.Verdict) bool { return v.Reason == proof.NeedsArchive && !v.Update.Deletes() }) {
		return ""
	}
	return "an archive keeps the whole old history; to remove a secret, see docs/purging.md in guard's manual"
}

func (c cures) last() string {
	switch first := c.refused[0]; {
	case slices.Contains(c.side.Withheld, proof.Retained):
		return "the settings accept no archive as proof; to keep a copy all the same:"
	case c.mayDrop():
		return c.drop() + ". Or keep the commits and try again:"
	case len(c.refused) > 1:
		return "keep them and try again:"
	case first.Reason == proof.DefaultBranch:
		return "make another branch the default first, and keep this one's commits:"
	case rewritesBranch(first):
		return "take the commits into your branch, or keep them and try again:"
	case deletesBranch(first):
		return "merge the branch, or keep its commits and try again:"
	default:
		return "keep it and try again:"
	}
}

// mayDrop reports whether guard drop would take all the refused refs.
func (c cures) mayDrop() bool {
	defaults := c.side.DefaultBranches()
	return c.side.Place != proof.Server && !c.Mirror && !slices.ContainsFunc(c.refused, func(v proof.Verdict) bool {
		return !deletesBranch(v) || c.side.IsProtected(v.Update.Ref) || slices.Contains(defaults, v.Update.Ref)
	})
}

func (c cures) drop() string {
	words := []string{"guard", "drop"}
	if c.side.Place == proof.Remote {
		words = append(words, "--remote", text.Quote(c.oneDestination()))
	}
	if len(c.refused) > shownRefs {
		words = append(words, "PATTERN")
	}
	for i := 0; i < len(c.refused) && len(c.refused) <= shownRefs; i++ {
		name := c.refused[i].Update.Ref.Short()
		if strings.HasPrefix(name, "-") {
			name = string(c.refused[i].Update.Ref) // The short one would be read as a flag.
		}
		words = append(words, text.Quote(pattern.Quote(name)))
	}
	switch len(c.side.Remotes) {
	case 0:
		return strings.Join(words, " ") + " archives what it cannot prove"
	case 1:
		return fmt.Sprintf("%s asks %s, and archives what it cannot prove", strings.Join(words, " "), c.side.Remotes[0])
	default:
		return strings.Join(words, " ") + " asks the remotes, and archives what it cannot prove"
	}
}

// oneDestination names the remote as a command takes it: by its URL if the name stands for several.
func (c cures) oneDestination() string {
	urls := c.Repo.Config.Values("remote." + c.Remote.Name + ".pushurl")
	if len(urls) > 1 || len(urls) == 0 && len(c.Repo.Config.Values("remote."+c.Remote.Name+".url")) > 1 {
		return git.Redact(c.Remote.URL)
	}
	return c.Remote.String()
}

// Shallow returns what to tell a user who misses a proof in a shallow repository, and "" in any other.
func Shallow(ctx context.Context, repo *git.Repo) string {
	if shallow, _ := repo.IsShallow(ctx); !shallow { // It is only advice.
		return ""
	}
	return "this clone is shallow, and a proof may need history that it lacks; git fetch --unshallow gets that"
}

// moreHistoryMayHelp counts the move of an annotated tag, which is allowed if it turns out to be forwards.
func moreHistoryMayHelp(v proof.Verdict) bool {
	return v.Reason == proof.Unproven || v.Reason == proof.Annotated && !v.Update.Deletes()
}

// lastCopy is all that the refusal of an archive offers. Another archive would only move the problem.
func lastCopy(archives int) string {
	subject := "this archive is the last copy"
	if archives > 1 {
		subject = "these archives are the last copies"
	}
	return subject + `; see "Discard an archive" in docs/cleaning-up.md in guard's manual`
}
