package git

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"strings"

	"guard.example/guard/internal/fspath"
	"guard.example/guard/proof"
)

// Remote is one destination of a push. A remote with several push URLs is several of them.
type Remote struct {
	// Name is what the user typed: the name of a remote, or a URL. URL is where that leads, after all rewriting.
	Name, URL string
	// ReceivePack is the program that the user's command line names for the other end, if any.
	ReceivePack string
}

// String names the remote without credentials.
func (m Remote) String() string { return Redact(m.Name) }

// LocalGitDir returns the git directory in which a push would run git's own receive-pack, if that is plainly on this
// machine, and else "".
func (r *Repo) LocalGitDir(m Remote) string {
	path, isFile := filePath(m.URL)
	first, _, _ := strings.Cut(m.URL, "/")
	switch key := "remote." + m.Name; {
	case m.ReceivePack+r.Config.Value(key+".receivepack")+r.Config.Value(key+".vcs") != "":
		return ""
	case isFile:
	case first == "":
		path = m.URL
	case !strings.ContainsAny(first, ":~") && fspath.Same(cmp.Or(r.Dir, "."), cmp.Or(r.WorkTree, r.GitDir)):
		path = cmp.Or(r.WorkTree, r.GitDir) + "/" + m.URL // From anywhere but the top, git may or may not go there first.
	default:
		return ""
	}
	for _, dir := range gitDirsAt(path) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return resolved
		}
	}
	return ""
}

// Destinations returns where a push to a remote's name, or to a URL, goes.
func (r *Repo) Destinations(ctx context.Context, name string) ([]Remote, error) {
	// git rewrites a URL on the command line as it does that of a remote.
	asURL := temporaryName()
	urls, err := r.withSetting("remote."+asURL+".url", name).remoteURLs(ctx)
	found := urls[name].push
	if len(found) == 0 {
		found = urls[asURL].push
	}
	var remotes []Remote
	for _, url := range found {
		remotes = append(remotes, Remote{Name: name, URL: url})
	}
	return remotes, err
}

type remoteURLs struct{ fetch, push []string }

// remoteURLs returns the URLs of each remote, after all rewriting.
func (g Git) remoteURLs(ctx context.Context) (map[string]remoteURLs, error) {
	out, err := g.Run(ctx, "remote", "--verbose")
	remotes := map[string]remoteURLs{}
	for line := range strings.SplitSeq(out, "\n") {
		name, rest, _ := strings.Cut(line, "\t")
		urls := remotes[name]
		if url, isPush := strings.CutSuffix(rest, " (push)"); isPush {
			urls.push = append(urls.push, url)
		} else if end := strings.LastIndex(rest, " (fetch)"); end >= 0 { // A partial clone's filter follows.
			urls.fetch = append(urls.fetch, rest[:end])
		}
		remotes[name] = urls
	}
	return remotes, err
}

func temporaryName() string { return "guard-" + rand.Text() }

// connectionSettings are the settings of a remote that say how to reach it.
var connectionSettings = []string{"uploadpack", "receivepack", "proxy", "proxyauthmethod", "serveroption", "vcs"}

// pinned returns a Git that has one more remote, which leads to the destination's URL and nowhere else, and its name.
// Given the URL itself, git would rewrite it a second time. So the new remote's URL is one that git rewrites into it.
func (r *Repo) pinned(m Remote) (Git, string) {
	name := temporaryName()
	g := r.withSetting("remote."+name+".url", name).
		withSetting("url."+m.URL+".insteadOf", name).withSetting("url."+m.URL+".pushInsteadOf", name)
	for _, key := range connectionSettings {
		for _, value := range r.Config.Values("remote." + m.Name + "." + key) {
			g = g.withSetting("remote."+name+"."+key, value)
		}
	}
	return g, name
}

// fetchSource returns how to fetch from a destination: by its name, unless that would fetch from somewhere else.
func (r *Repo) fetchSource(ctx context.Context, m Remote) (Git, string) {
	if fetched, err := r.FetchRemote(ctx, m.Name); err == nil && fetched.URL == m.URL {
		return r.Git, m.Name
	}
	return r.pinned(m) // That is right whatever the name leads to, and so also after a failure.
}

// FetchesFrom reports whether a fetch by the destination's name reads the repository that a push writes.
func (r *Repo) FetchesFrom(ctx context.Context, m Remote) bool {
	_, name := r.fetchSource(ctx, m)
	return name == m.Name
}

// RemoteRefs asks a remote for its refs, HEAD among them.
func (r *Repo) RemoteRefs(ctx context.Context, m Remote) ([]proof.Ref, error) {
	g, source := r.fetchSource(ctx, m)
	// The older protocol marks no symbolic ref but HEAD.
	out, err := g.Configured("protocol.version=2").Run(ctx, "ls-remote", "--symref", "--", source)
	if err != nil {
		return nil, err
	}
	return parseRemoteRefs(out)
}

func parseRemoteRefs(out string) ([]proof.Ref, error) {
	refs := make([]proof.Ref, 0, strings.Count(out, "\n")+1)
	targets := map[string]proof.RefName{}
	for line := range strings.Lines(out) {
		value, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if target, isSymbolic := strings.CutPrefix(value, "ref: "); isSymbolic {
			targets[name] = proof.RefName(target)
			continue
		}
		id, err := proof.ParseID(value)
		if err != nil || name == "" {
			return nil, fmt.Errorf("git ls-remote printed %.80q", line)
		}
		// A broken ref, such as a sync tool's copy of a branch, is listed with zeros.
		if id != "" && !strings.HasSuffix(name, "^{}") {
			refs = append(refs, proof.Ref{Name: proof.RefName(name), ID: id, Target: targets[name]})
		}
	}
	return refs, nil
}

// FetchObjects fetches the history of a remote's refs and writes no ref. A moved tracking ref would renew the user's
// own --force-with-lease.
func (r *Repo) FetchObjects(ctx context.Context, m Remote, names []proof.RefName) error {
	g, source := r.fetchSource(ctx, m)
	// Each flag overrules a setting by which a fetch does more. fetch.pruneTags adds a refspec for all tags.
	_, err := g.Configured("fetch.bundleURI=").Feed(ctx, Lines("", names), "fetch", "--quiet", "--stdin", "--refmap=", "--no-tags",
		"--no-write-fetch-head", "--no-prune", "--no-prune-tags", "--no-recurse-submodules", "--no-auto-gc", "--no-write-commit-graph",
		"--", source)
	return err
}
