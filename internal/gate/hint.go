package gate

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

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// hint returns one line of plain git that archives the tip of every refused ref. Some hosts take only branches and tags.
// So unless the remote has an archive already, the line falls back on a branch, or for a tag on a tag.
func (g Gate) hint(ctx context.Context, side proof.Side, refused []proof.Verdict) string {
	taken := side.Refs
	if side.Place == proof.Remote {
		local, _ := g.Repo.Refs(ctx, string(proof.Archive)) // If a name is taken after all, git says so.
		taken = slices.Concat(taken, local)
	}
	names := newRefNames(taken)
	var line, fallback string
	if len(refused) > shownRefs {
		line, fallback = g.bulkHint(ctx, side.Place, refused, names)
	} else {
		line, fallback = g.shortHint(side.Place, refused, names)
	}
	if fallback == "" || slices.ContainsFunc(side.Refs, func(ref proof.Ref) bool { return ref.Name.Kind() == proof.Archive }) {
		return line
	}
	return line + " || " + fallback
}

func (g Gate) shortHint(place proof.Place, refused []proof.Verdict, names refNames) (line, fallback string) {
	var sources []string
	var archives, substitutes []proof.Ref
	for _, v := range refused {
		u := v.Update
		wanted, source := strings.TrimPrefix(u.Ref.Short(), "refs/"), string(u.Ref)
		if text.Escape(source) != source {
			source = string(u.Old)
		}
		sources = append(sources, source)
		archives = append(archives, proof.Ref{Name: names.free(proof.Archive, wanted), ID: u.Old})
		substitutes = append(substitutes, proof.Ref{Name: names.substitute(u.Ref.Kind(), wanted), ID: u.Old})
	}
	switch {
	case place == proof.Server:
		// The pusher may lack the tips. Without --refmap= the fetch would renew their lease on the tracking ref.
		return command(append([]string{"fetch", "origin", "--refmap="}, sources...)...) + " && " + g.pushing(archives), g.pushing(substitutes)
	case g.Mirror:
		// The next mirror push would delete an archive that the clone lacks.
		return g.pushing(archives) + " && " + creating(archives), "(" + g.pushing(substitutes) + " && " + creating(substitutes) + ")"
	case place == proof.Remote:
		return g.pushing(archives), g.pushing(substitutes)
	default:
		return creating(archives), ""
	}
}

func (g Gate) pushing(refs []proof.Ref) string {
	args := []string{"push", g.pushTarget()}
	for _, ref := range refs {
		args = append(args, fmt.Sprintf("%s:%s", ref.ID, ref.Name))
	}
	return command(args...)
}

func creating(refs []proof.Ref) string {
	var commands []string
	for _, ref := range refs {
		commands = append(commands, command("update-ref", string(ref.Name), string(ref.ID)))
	}
	return strings.Join(commands, " && ")
}

// bulkHint archives, under one folder, every ref in the folders that the refused refs share.
func (g Gate) bulkHint(ctx context.Context, place proof.Place, refused []proof.Verdict, names refNames) (line, fallback string) {
	now := time.Now().UTC().Format("2006-01-02-150405")
	folder := names.free(proof.Archive, now)
	shared := map[string]string{}
	for _, v := range refused {
		name := strings.TrimPrefix(string(v.Update.Ref), "refs/")
		kind, _, _ := strings.Cut(name, "/")
		prefix, found := shared[kind]
		if !found {
			prefix = name
		}
		// A prefix ends in a slash, so that it is a whole folder and holds nothing that would be escaped.
		for prefix != "" && (!strings.HasSuffix(prefix, "/") || !strings.HasPrefix(name, prefix) || text.Escape(prefix) != prefix) {
			prefix = prefix[:len(prefix)-1]
		}
		shared[kind] = prefix
	}
	fetch := []string{"fetch", g.fetchSource(ctx, place), "--refmap=", "--no-tags", "--no-prune"}
	substitutes := []string{"push", g.pushTarget()}
	for _, prefix := range slices.Compact(slices.Sorted(maps.Values(shared))) {
		fetch = append(fetch, fmt.Sprintf("refs/%s*:%s/%s*", prefix, folder, prefix))
		substitute := names.substitute(proof.RefName("refs/"+prefix).Kind(), now)
		substitutes = append(substitutes, fmt.Sprintf("%[1]s/%[2]s*:%[3]s/%[2]s*", folder, prefix, substitute))
	}
	if place == proof.Clone {
		return command(fetch...), ""
	}
	return command(fetch...) + " && " + command("push", g.pushTarget(), fmt.Sprintf("%[1]s/*:%[1]s/*", folder)), command(substitutes...)
}

// fetchSource names, in a hint, the repository that has the refused refs.
func (g Gate) fetchSource(ctx context.Context, place proof.Place) string {
	switch place {
	case proof.Clone:
		return "."
	case proof.Remote:
		if same, _ := g.Repo.FetchesFrom(ctx, g.Remote); !same { // The URL will do in any case.
			return git.Redact(g.Remote.URL)
		}
	default:
	}
	return g.pushTarget()
}

// pushTarget names the remote in a hint. A server cannot know what its pushers call it.
func (g Gate) pushTarget() string {
	switch {
	case g.Remote.Name == "":
		return "origin"
	case g.Repo.Config.Bool("remote." + g.Remote.Name + ".mirror"):
		return git.Redact(g.Remote.URL) // Such a remote takes no refspec.
	default:
		return g.Remote.String()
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

func newRefNames(refs []proof.Ref) refNames {
	names := refNames{}
	for _, ref := range refs {
		if ref.Name.HoldsWork() {
			names.take(ref.Name)
		}
	}
	return names
}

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
