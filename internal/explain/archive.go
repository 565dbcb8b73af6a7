package explain

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/internal/audit"
	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// archiver builds commands for the person whom a gate has refused.
type archiver struct{ gate.Gate }

// archiveCommand returns one line of plain git that archives the tip of every refused ref, and of no other. Some hosts take
// only branches and tags. So unless the remote has an archive already, the line falls back on a branch, or for a tag on a tag.
func archiveCommand(ctx context.Context, g gate.Gate, side proof.Side, refused []proof.Update) string {
	a, taken := archiver{g}, side.Refs
	if side.Place == proof.Remote {
		local, _ := g.Repo.Refs(ctx, string(proof.Archive)) // If a name is taken after all, git says so.
		taken = slices.Concat(taken, local)
	}
	names := keep.NamesOf(taken)
	var archives, substitutes []proof.Ref
	for _, u := range refused {
		wanted := strings.TrimPrefix(u.Ref.Short(), "refs/")
		kind := proof.Branch
		if u.Ref.Kind() == proof.Tag {
			kind = proof.Tag // A branch cannot name a tag object.
		}
		archives = append(archives, proof.Ref{Name: names.Claim(proof.Archive, wanted), ID: u.Old})
		substitutes = append(substitutes, proof.Ref{Name: names.Claim(kind, "archive/"+wanted), ID: u.Old})
	}
	if side.Place != proof.Remote && g.Surface != audit.PreReceive {
		return all(createCommands(archives))
	}
	line := all(slices.Concat(a.fetchCommands(ctx, side.Place, refused), a.pushCommands(archives)))
	if slices.ContainsFunc(side.Refs, func(ref proof.Ref) bool { return ref.Name.Kind() == proof.Archive }) {
		return line
	}
	fallback := a.pushCommands(substitutes)
	if len(fallback) > 1 {
		return line + " || (" + all(fallback) + ")"
	}
	return line + " || " + fallback[0]
}

// fetchCommands fetch the tips that the pusher lacks. A server cannot know which those are.
func (a archiver) fetchCommands(ctx context.Context, place proof.Place, refused []proof.Update) []string {
	var missing map[proof.ID]bool
	from := a.pushTarget()
	if place == proof.Remote {
		tips := make([]proof.ID, len(refused))
		for i, u := range refused {
			tips[i] = u.Old
		}
		missing, _ = a.Repo.Missing(ctx, tips) // If one is missing after all, git says so.
		if !a.Repo.FetchesFrom(ctx, a.Remote) {
			from = git.Redact(a.Remote.URL)
		}
	}
	var sources []string
	for _, u := range refused {
		switch name := string(u.Ref); {
		case place == proof.Remote && !missing[u.Old]:
		case text.Escape(name) != name:
			sources = append(sources, string(u.Old))
		default:
			sources = append(sources, name)
		}
	}
	// Without --refmap= the fetch would renew their lease on the tracking ref.
	return commands([]string{"fetch", from, "--refmap="}, sources)
}

func (a archiver) pushCommands(refs []proof.Ref) []string {
	refspecs := make([]string, len(refs))
	for i, ref := range refs {
		refspecs[i] = fmt.Sprintf("%s:%s", ref.ID, ref.Name)
	}
	start := []string{"push", a.pushTarget()}
	if a.Remote.Name != "" && a.Repo.Config.Bool("push.followtags") {
		start = append(start, "--no-follow-tags")
	}
	pushes := commands(start, refspecs)
	if a.Mirror {
		// The next mirror push would delete an archive that the clone lacks.
		return append(pushes, createCommands(refs)...)
	}
	return pushes
}

func createCommands(refs []proof.Ref) []string {
	creations := make([]string, len(refs))
	for i, ref := range refs {
		creations[i] = command("update-ref", string(ref.Name), string(ref.ID))
	}
	return creations
}

// pushTarget names the remote. A server cannot know what its pushers call it.
func (a archiver) pushTarget() string {
	switch {
	case a.Remote.Name == "":
		return "origin"
	case a.Repo.Config.Bool("remote." + a.Remote.Name + ".mirror"):
		return git.Redact(a.Remote.URL) // Such a remote takes no refspec.
	default:
		return a.Remote.String()
	}
}

// commands shares operands out among as many commands as keep each within any system's limit on arguments.
func commands(start, operands []string) (list []string) {
	const most = 1000
	for part := range slices.Chunk(operands, most) {
		list = append(list, command(slices.Concat(start, part)...))
	}
	return list
}

func command(args ...string) string {
	words := []string{"git"}
	for _, arg := range args {
		words = append(words, text.Quote(arg))
	}
	return strings.Join(words, " ")
}

func all(commands []string) string { return strings.Join(commands, " && ") }
