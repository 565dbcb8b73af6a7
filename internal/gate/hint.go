package gate

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

// hint returns one line of plain git that archives the tip of every refused ref.
func (g Gate) hint(ctx context.Context, side proof.Side, refused []proof.Verdict) string {
	taken := side.Refs
	if side.Place == proof.Remote {
		local, _ := g.Repo.Refs(ctx, string(proof.Archive)) // If a name is taken after all, git says so.
		taken = slices.Concat(taken, local)
	}
	names := newArchiveNames(taken)
	if len(refused) > shownRefs {
		return g.bulkHint(side.Place, refused, names.free(time.Now().UTC().Format("2006-01-02-150405")))
	}
	var sources, refspecs, creations []string
	for _, v := range refused {
		u := v.Update
		archive, source := names.free(strings.TrimPrefix(u.Ref.Short(), "refs/")), string(u.Ref)
		if text.Escape(source) != source {
			source = string(u.Old)
		}
		sources, refspecs = append(sources, source), append(refspecs, fmt.Sprintf("%s:%s", u.Old, archive))
		creations = append(creations, command("update-ref", string(archive), string(u.Old)))
	}
	push := command(append([]string{"push", g.pushTarget()}, refspecs...)...)
	switch {
	case side.Place == proof.Server:
		// The pusher may lack the tips. Without --refmap= the fetch would renew their lease on the tracking ref.
		return command(append([]string{"fetch", "origin", "--refmap="}, sources...)...) + " && " + push
	case g.Mirror:
		// The next mirror push would delete an archive that the clone lacks.
		return strings.Join(append(creations, push), " && ")
	case side.Place == proof.Remote:
		return push
	default:
		return strings.Join(creations, " && ")
	}
}

// bulkHint archives, under one folder, every ref in the folders that the refused refs share.
func (g Gate) bulkHint(place proof.Place, refused []proof.Verdict, folder proof.RefName) string {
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
	source := "."
	if place != proof.Clone {
		source = g.pushTarget()
	}
	fetch := []string{"fetch", source, "--refmap=", "--no-tags", "--no-prune"}
	for _, prefix := range slices.Compact(slices.Sorted(maps.Values(shared))) {
		fetch = append(fetch, fmt.Sprintf("refs/%s*:%s/%s*", prefix, folder, prefix))
	}
	if place == proof.Clone {
		return command(fetch...)
	}
	return command(fetch...) + " && " + command("push", source, fmt.Sprintf("%[1]s/*:%[1]s/*", folder))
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

// archiveNames holds the short names of the archives, and of their folders with a slash at the end.
type archiveNames map[string]bool

func newArchiveNames(refs []proof.Ref) archiveNames {
	names := archiveNames{}
	for _, ref := range refs {
		if ref.Name.Kind() == proof.Archive {
			names.take(ref.Name.Short())
		}
	}
	return names
}

func (n archiveNames) take(short string) {
	n[short] = true
	for folder := path.Dir(short); folder != "." && folder != "/"; folder = path.Dir(folder) {
		n[folder+"/"] = true
	}
}

// free takes and returns a name like the wanted one that git can create.
func (n archiveNames) free(wanted string) proof.RefName {
	wanted = strings.ReplaceAll(text.Escape(wanted), `\`, "_")
	for folder := path.Dir(wanted); folder != "." && folder != "/"; folder = path.Dir(folder) {
		if n[folder] {
			wanted = strings.ReplaceAll(wanted, "/", "-")
		}
	}
	short := wanted
	for i := 2; n[short] || n[short+"/"]; i++ {
		short = fmt.Sprintf("%s-%d", wanted, i)
	}
	n.take(short)
	return proof.Archive.Ref(short)
}
