package git

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// Remote is one destination of a push. A remote with several push URLs is several of them.
type Remote struct {
	// Name is what the user typed: the name of a remote, or the URL again.
	Name, URL string
}

// String names the remote without credentials.
func (m Remote) String() string { return Redact(m.Name) }

// Destinations returns where a push to the named remote goes.
func (r *Repo) Destinations(ctx context.Context, name string) ([]Remote, error) {
	if !slices.Contains(r.Config.Remotes(), name) {
		return []Remote{{Name: name, URL: name}}, nil
	}
	out, err := r.Run(ctx, "remote", "get-url", "--push", "--all", "--", name)
	if err != nil {
		return nil, err
	}
	var remotes []Remote
	for url := range strings.SplitSeq(out, "\n") {
		remotes = append(remotes, Remote{Name: name, URL: url})
	}
	return remotes, nil
}

// source returns the word by which to fetch from a destination: its name, which brings its settings along,
// unless that would fetch from somewhere else.
func (g Git) source(ctx context.Context, m Remote) (string, error) {
	if m.Name == m.URL {
		return m.URL, nil
	}
	url, err := g.Run(ctx, "ls-remote", "--get-url", "--", m.Name)
	if url == m.URL {
		return m.Name, err
	}
	return m.URL, err
}

// RemoteRefs asks a remote for its refs, HEAD among them.
func (g Git) RemoteRefs(ctx context.Context, m Remote) ([]proof.Ref, error) {
	source, err := g.source(ctx, m)
	if err != nil {
		return nil, err
	}
	// The older protocol marks no symbolic ref but HEAD.
	out, err := g.Configured("protocol.version=2").Run(ctx, "ls-remote", "--symref", "--", source)
	if err != nil {
		return nil, err
	}
	return parseRemoteRefs(out)
}

func parseRemoteRefs(out string) ([]proof.Ref, error) {
	var refs []proof.Ref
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
		if !strings.HasSuffix(name, "^{}") {
			refs = append(refs, proof.Ref{Name: proof.RefName(name), ID: id, Target: targets[name]})
		}
	}
	return refs, nil
}

// FetchObjects fetches the history of a remote's refs and writes no ref. A moved tracking ref would renew the user's
// own --force-with-lease.
func (g Git) FetchObjects(ctx context.Context, m Remote, names []proof.RefName) error {
	source, err := g.source(ctx, m)
	if err != nil {
		return err
	}
	_, err = g.Configured("fetch.bundleURI=").Feed(ctx, Lines("", names), "fetch", "--quiet", "--stdin", "--refmap=", "--no-tags",
		"--no-write-fetch-head", "--no-prune", "--no-recurse-submodules", "--no-auto-gc", "--no-write-commit-graph", "--", source)
	return err
}
