package git

import (
	"context"
	"slices"
	"strings"

	"guard.example/guard/proof"
)

// FetchRemote returns the repository that git fetch NAME reads.
func (r *Repo) FetchRemote(ctx context.Context, name string) (Remote, error) {
	rewrites := slices.ContainsFunc(r.Config, func(s Setting) bool { return strings.HasSuffix(s.Key, ".insteadof") })
	if urls := r.Config.Values("remote." + name + ".url"); len(urls) == 1 && urls[0] != "" && !rewrites {
		return Remote{Name: name, URL: urls[0]}, nil
	}
	url, err := r.Run(ctx, "ls-remote", "--get-url", "--", name)
	return Remote{Name: name, URL: url}, err
}

// SkipsFetchAll reports whether git fetch --all passes over a remote.
func (c Config) SkipsFetchAll(remote string) bool {
	return c.Bool("remote."+remote+".skipfetchall") || c.Bool("remote."+remote+".skipdefaultupdate")
}

// TrackingCopies returns, for each tracking ref that a fetch from a remote would write, the listed ref that it copies.
func (c Config) TrackingCopies(remote string, listed []proof.Ref) map[proof.RefName]proof.Ref {
	refspecs, copies := c.Values("remote."+remote+".fetch"), map[proof.RefName]proof.Ref{}
	for _, ref := range listed {
		excluded := slices.ContainsFunc(refspecs, func(refspec string) bool {
			from, isNegative := strings.CutPrefix(refspec, "^")
			_, matches := MatchRefspec(from, ref.Name)
			return isNegative && matches
		})
		for _, refspec := range refspecs {
			from, to := parseRefspec(refspec)
			star, matches := MatchRefspec(from, ref.Name)
			if name := proof.RefName(strings.Replace(to, "*", star, 1)); matches && !excluded && name.Kind() == proof.Tracking {
				copies[name] = ref
			}
		}
	}
	return copies
}

// TrackingRef returns the tracking ref that a push moves along with a remote's ref, or "" if there is none.
func (c Config) TrackingRef(remote string, name proof.RefName) proof.RefName {
	key := "remote." + remote + ".fetch"
	for _, refspec := range c.Values(key) { // Unlike a fetch, a push follows only the first that matches.
		for tracking := range (Config{{Key: key, Value: refspec}}).TrackingCopies(remote, []proof.Ref{{Name: name}}) {
			return tracking
		}
	}
	return ""
}

// TracksTooFew reports whether most of a remote's branches have no tracking ref, as in a single-branch or a bare clone.
// It is false for a mirror, and wherever else a fetch writes the repository's own refs.
func (c Config) TracksTooFew(remote string) bool {
	writesOwn := slices.ContainsFunc(c.Values("remote."+remote+".fetch"), func(refspec string) bool {
		_, to := parseRefspec(refspec)
		return to != "" && proof.RefName(to).Kind() != proof.Tracking
	})
	return slices.Contains(c.Remotes(), remote) && !writesOwn && !c.Bool("remote."+remote+".mirror") &&
		c.TrackingRef(remote, proof.Branch.Ref("*")) == ""
}

// parseRefspec returns the two sides of a fetch's refspec.
func parseRefspec(refspec string) (from, to string) {
	from, to, _ = strings.Cut(strings.TrimPrefix(refspec, "+"), ":")
	if strings.HasPrefix(to, "remotes/") {
		to = "refs/" + to
	}
	return from, to
}

// MatchRefspec matches one side of a refspec, and returns what its star stands for.
// go-git has this too, in a package whose initialisation would slow the start of every hook.
func MatchRefspec(from string, name proof.RefName) (star string, matches bool) {
	prefix, suffix, isPattern := strings.Cut(from, "*")
	if !isPattern {
		return "", name == proof.RefName(from) || name == proof.Branch.Ref(from)
	}
	rest, hasPrefix := strings.CutPrefix(string(name), prefix)
	star, hasSuffix := strings.CutSuffix(rest, suffix)
	return star, hasPrefix && hasSuffix
}

// Tracks reports whether a ref is one of a remote's tracking refs, by its name or by the remote's refspecs.
func (c Config) Tracks(remote string, name proof.RefName) bool {
	writesIt := func(refspec string) bool {
		_, to := parseRefspec(refspec)
		_, matches := MatchRefspec(to, name)
		return matches
	}
	return name.Kind() == proof.Tracking &&
		(strings.HasPrefix(name.Short(), remote+"/") || slices.ContainsFunc(c.Values("remote."+remote+".fetch"), writesIt))
}
