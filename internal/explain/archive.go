package explain

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"guard.example/guard/internal/gate"
	"guard.example/guard/internal/git"
	"guard.example/guard/internal/keep"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// archiver builds commands for the person whom a gate has refused.
type archiver struct {
	gate.Gate
	place proof.Place
	names refNames
}

// archiveCommand returns one line of plain git that archives the tip of every refused ref. Some hosts take only branches
// and tags. So unless the remote has an archive already, the line falls back on a branch, or for a tag on a tag.
func archiveCommand(ctx context.Context, g gate.Gate, side proof.Side, refused []proof.Verdict) string {
	taken := side.Refs
	if side.Place == proof.Remote {
		local, _ := g.Repo.Refs(ctx, string(proof.Archive)) // If a name is taken after all, git says so.
		taken = slices.Concat(taken, local)
	}
	a := archiver{g, side.Place, refNames{}}
	for _, ref := range taken {
		if ref.Name.HoldsWork() {
			a.names.take(ref.Name)
		}
	}
	var line, fallback string
	if len(refused) > shownRefs {
		line, fallback = a.byPattern(ctx, refused)
	} else {
		line, fallback = a.byName(refused)
	}
	if fallback == "" || slices.ContainsFunc(side.Refs, func(ref proof.Ref) bool { return ref.Name.Kind() == proof.Archive }) {
		return line
	}
	return line + " || " + fallback
}

// byName archives each ref under its own name.
func (a archiver) byName(refused []proof.Verdict) (line, fallback string) {
	var sources []string
	var archives, substitutes []proof.Ref
	for _, v := range refused {
		u := v.Update
		wanted, source := strings.TrimPrefix(u.Ref.Short(), "refs/"), string(u.Ref)
		if text.Escape(source) != source {
			source = string(u.Old)
		}
		sources = append(sources, source)
		archives = append(archives, proof.Ref{Name: a.names.free(proof.Archive, wanted), ID: u.Old})
		substitutes = append(substitutes, proof.Ref{Name: a.names.substitute(u.Ref.Kind(), wanted), ID: u.Old})
	}
	switch {
	case a.place == proof.Server:
		// The pusher may lack the tips. Without --refmap= the fetch would renew their lease on the tracking ref.
		return command(append([]string{"fetch", "origin", "--refmap="}, sources...)...) + " && " + a.pushCommand(archives), a.pushCommand(substitutes)
	case a.Mirror:
		// The next mirror push would delete an archive that the clone lacks.
		return a.pushCommand(archives) + " && " + createCommand(archives), "(" + a.pushCommand(substitutes) + " && " + createCommand(substitutes) + ")"
	case a.place == proof.Remote:
		return a.pushCommand(archives), a.pushCommand(substitutes)
	default:
		return createCommand(archives), ""
	}
}

func (a archiver) pushCommand(refs []proof.Ref) string {
	args := []string{"push", a.pushTarget()}
	for _, ref := range refs {
		args = append(args, fmt.Sprintf("%s:%s", ref.ID, ref.Name))
	}
	return command(args...)
}

func createCommand(refs []proof.Ref) string {
	var commands []string
	for _, ref := range refs {
		commands = append(commands, command("update-ref", string(ref.Name), string(ref.ID)))
	}
	return strings.Join(commands, " && ")
}

// byPattern archives, under one directory, every ref in the directories that the refused refs share.
func (a archiver) byPattern(ctx context.Context, refused []proof.Verdict) (line, fallback string) {
	now := time.Now().UTC().Format(keep.ArchiveTimeLayout)
	dir := a.names.free(proof.Archive, now)
	shared := map[string]string{}
	for _, v := range refused {
		name := strings.TrimPrefix(string(v.Update.Ref), "refs/")
		kind, _, _ := strings.Cut(name, "/")
		prefix, found := shared[kind]
		if !found {
			prefix = name
		}
		// A prefix ends in a slash, so that it is a whole directory and holds nothing that would be escaped.
		for prefix != "" && (!strings.HasSuffix(prefix, "/") || !strings.HasPrefix(name, prefix) || text.Escape(prefix) != prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		shared[kind] = prefix
	}
	fetch := []string{"fetch", a.fetchSource(ctx), "--refmap=", "--no-tags", "--no-prune"}
	substitutes := []string{"push", a.pushTarget()}
	for _, prefix := range slices.Compact(slices.Sorted(maps.Values(shared))) {
		fetch = append(fetch, fmt.Sprintf("refs/%s*:%s/%s*", prefix, dir, prefix))
		substitute := a.names.substitute(proof.RefName("refs/"+prefix).Kind(), now)
		substitutes = append(substitutes, fmt.Sprintf("%[1]s/%[2]s*:%[3]s/%[2]s*", dir, prefix, substitute))
	}
	if a.place == proof.Clone {
		return command(fetch...), ""
	}
	return command(fetch...) + " && " + command("push", a.pushTarget(), fmt.Sprintf("%[1]s/*:%[1]s/*", dir)), command(substitutes...)
}

// fetchSource names the repository that has the refused refs.
func (a archiver) fetchSource(ctx context.Context) string {
	switch {
	case a.place == proof.Clone:
		return "."
	case a.place == proof.Remote && !a.Repo.FetchesFrom(ctx, a.Remote):
		return git.Redact(a.Remote.URL)
	default:
		return a.pushTarget()
	}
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

func command(args ...string) string {
	words := []string{"git"}
	for _, arg := range args {
		words = append(words, text.Quote(arg))
	}
	return strings.Join(words, " ")
}

// refNames holds the names of refs, and of their directories with a slash at the end.
type refNames map[string]bool

func (n refNames) take(name proof.RefName) {
	n[string(name)] = true
	for dir := path.Dir(string(name)); dir != "." && dir != "/"; dir = path.Dir(dir) {
		n[dir+"/"] = true
	}
}

// notInNames matches what git allows in no name that it creates, although a stray file under refs/ may have it.
var notInNames = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[ ~^:?*[\\]|\.\.+|@\{|(?:^|/)\.+|\.lock\b|\.$`)
})

// free takes and returns a name like the wanted one that git can create.
func (n refNames) free(kind proof.Kind, wanted string) proof.RefName {
	wanted = notInNames().ReplaceAllString(text.Escape(wanted), "_")
	for dir := path.Dir(wanted); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if n[string(kind.Ref(dir))] {
			wanted = strings.ReplaceAll(wanted, "/", "-")
		}
	}
	name := kind.Ref(wanted)
	for i := 2; n[string(name)] || n[string(name)+"/"]; i++ {
		name = kind.Ref(fmt.Sprintf("%s-%d", wanted, i))
	}
	n.take(name)
	return name
}

// substitute is free for a host that takes no archive. A branch cannot name a tag object.
func (n refNames) substitute(refused proof.Kind, wanted string) proof.RefName {
	if refused == proof.Tag {
		return n.free(proof.Tag, "archive/"+wanted)
	}
	return n.free(proof.Branch, "archive/"+wanted)
}
