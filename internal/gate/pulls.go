package gate

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"sync"

	"guard.example/guard/internal/git"
	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
)

// This file gathers the pull refs that may vouch for a deletion.

// fewPulls is how many pull refs are fetched with no sign that they matter. A project may have 50,000.
const fewPulls = 8

// FetchPulls returns those of a remote's pull refs whose commits are in the clone. It first fetches the ones that
// there is reason to want for the branches that d does not find contained. With an error, there may be more.
func (g Gate) FetchPulls(ctx context.Context, remote git.Remote, listed []proof.Ref, d Decision) ([]proof.Ref, error) {
	var branches []proof.Ref
	defaults := d.Side.DefaultBranches()
	for _, v := range d.Verdicts {
		if u := v.Update; u.Ref.Kind() != proof.Tag && u.Deletes() && !v.Proof.Contains() && !slices.Contains(defaults, u.Ref) {
			branches = append(branches, proof.Ref{Name: u.Ref, ID: u.Old})
		}
	}
	pulls := slices.DeleteFunc(slices.Clone(listed), func(ref proof.Ref) bool { return !git.IsPullHead(ref.Name) })
	if len(branches) == 0 {
		return nil, nil
	}
	wanted, err := g.lacking(ctx, pulls)
	if len(wanted) == 0 {
		return pulls, err
	}
	absent := git.ByName(wanted)
	if len(wanted) > fewPulls {
		likely := g.likelyPulls(ctx, d.Side, branches)
		wanted = slices.DeleteFunc(wanted, func(ref proof.Ref) bool { return !likely[ref.Name] })
	}
	if _, err = g.fetch(ctx, remote, wanted); err == nil {
		for _, ref := range wanted {
			delete(absent, ref.Name)
		}
	}
	return slices.DeleteFunc(pulls, func(ref proof.Ref) bool { return absent[ref.Name].ID != "" }), err
}

// requestNumber matches how forges name a request in the commit that merges it: in the subject, or in a trailer.
var requestNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\(#(\d+)\)|^Reviewed-on: \S+/pulls/(\d+)$`)
})

// likelyPulls returns the requests that the branches were fetched from, and those that the commits most like them name.
// It is a search, so a failure only makes it miss.
func (g Gate) likelyPulls(ctx context.Context, side proof.Side, branches []proof.Ref) map[proof.RefName]bool {
	likely := map[proof.RefName]bool{}
	if side.Place == proof.Clone {
		for _, pull := range g.FetchedFrom(ctx, side)(slices.Collect(maps.Keys(git.ByName(branches)))) {
			likely[pull.Name] = true
		}
	}
	for _, branch := range branches {
		likely[proof.RefName(g.Repo.Config.Value("branch."+branch.Name.Short()+".merge"))] = true
	}
	history := gitrepo.Using(g.Repo.Git, g.Repo.Config)
	defer history.Close()
	ids, _ := proof.Resembling(ctx, history, side, branches)
	commits, _ := g.Repo.ReadObjects(ctx, ids...)
	for _, commit := range commits {
		const most = 4 // A squash may list the subjects of many other requests.
		for _, match := range requestNumber().FindAllStringSubmatch(string(commit.Content), most) {
			likely[git.PullRef(match[1]+match[2])] = true
		}
	}
	return likely
}

// FetchedFrom returns a side's way to find the pull ref that each of a clone's branches was last fetched from, by its
// reflog. A reflog that cannot be read shows none, and keeping says what is wrong with it.
func (g Gate) FetchedFrom(ctx context.Context, side proof.Side) func([]proof.RefName) map[proof.RefName]proof.Ref {
	return func(branches []proof.RefName) map[proof.RefName]proof.Ref {
		logs, _ := g.Repo.Reflogs(ctx, branches)
		selves := slices.DeleteFunc(g.Repo.Config.Remotes(), func(name string) bool { return slices.Contains(side.Remotes, name) })
		pulls := map[proof.RefName]proof.Ref{}
		for name, log := range logs {
			pulls[name] = log.LastPullFetched(name, selves)
		}
		return pulls
	}
}
