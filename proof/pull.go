package proof

import (
	"context"
	"slices"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/landing"
	"guard.example/guard/proof/internal/list"
)

// A pull ref outlives its branch, but follows it while it lives. So it vouches only for a deletion.
func (e *evaluation) deletesCommits(p *pending, kinds ...Kind) bool {
	return slices.Contains(kinds, p.Update.Ref.Kind()) && p.Update.Deletes() && e.objects[p.Update.Old].Type == CommitObject
}

// usablePulls returns the pull refs that may vouch. In a push that changes several refs none may, or a mirror push
// could close every request.
func (e *evaluation) usablePulls() []Ref {
	changes, deletes := 0, false
	for _, v := range e.verdicts {
		if u := v.Update; u.Old != u.New {
			changes, deletes = changes+1, deletes || u.Deletes()
		}
	}
	if !deletes || changes > 1 && e.side.Place.isPush() && !e.separately {
		return nil
	}
	return e.side.Pulls
}

// pulled is retained by a pull ref.
func (e *evaluation) pulled(context.Context) error {
	var updates []*pending
	var names []RefName
	for p := range e.needing(Retained) {
		if e.deletesCommits(p, Branch) && p.rule.refusal == Unproven {
			updates, names = append(updates, p), append(names, p.Update.Ref)
		}
	}
	var fetchedFrom map[RefName]Ref
	if e.side.Place == Clone && e.side.FetchedFrom != nil && len(names) > 0 {
		fetchedFrom = e.side.FetchedFrom(names)
	}
	for _, p := range updates {
		pull := fetchedFrom[p.Update.Ref]
		found := pull.ID == p.Update.Old
		if !found {
			var err error
			if pull, found, err = e.pulls.holding(p.old, p.Update.Ref); err != nil {
				return err
			}
		}
		if found {
			p.grant(Retained, pull)
			p.Pull = pull.Name
		}
	}
	return nil
}

// mostRequests is how many of the requests that build on a tip are tried.
const mostRequests = 32

// request is a pull request.
type request struct {
	ref RefName
	// position is that of its tip among all that are searched.
	position int
}

// earlierState is content for a tip that is an earlier state of a pull request which has landed.
func (e *evaluation) earlierState(ctx context.Context) error {
	updates := slices.DeleteFunc(slices.Collect(e.needing(Content)), func(p *pending) bool { return !e.deletesCommits(p, Branch, Archive) })
	if len(updates) == 0 || len(e.pulls.tips) == 0 {
		return nil
	}
	if err := e.readLeastHistory(); err != nil {
		return err
	}
	outside, requests := e.graph.Outside(e.pulls.tips, e.containers.tips), map[*pending][]request{}
	var tips []*graph.Node
	for _, p := range updates {
		pulls := outside.Tips(p.old)
		for _, i := range pulls[:min(len(pulls), mostRequests)] {
			requests[p] = append(requests[p], request{e.pulls.refs[i].Name, len(tips)})
			tips = append(tips, e.pulls.tips[i])
		}
	}
	e.graph.Include(tips...)
	landed := map[*graph.Node][]*landing.Branch{}
	for _, target := range list.Distinct(e.containers.tips) {
		var err error
		if landed[target], err = e.branches(target, tips); err != nil {
			return err
		}
		e.search.Land(ctx, list.Distinct(landed[target])...) // A request whose search fails has not landed.
	}
	for _, p := range updates {
		if err := p.findRequest(ctx, requests[p], landed); err != nil {
			p.unfinished = err
		}
	}
	return nil
}

// findRequest grants content if one of the requests has landed, and still changes every path that the tip changes.
// Otherwise work that was split out of a request would count as merged.
func (p *pending) findRequest(ctx context.Context, requests []request, landed map[*graph.Node][]*landing.Branch) error {
	for _, tip := range p.unlanded {
		for _, request := range requests {
			whole := landed[tip.Tip()][request.position]
			if whole.Landing() == nil {
				continue
			}
			if covers, err := coversPaths(ctx, whole, tip.Branch); err != nil {
				return err
			} else if covers {
				p.grant(Content, tip.in)
				p.Landing, p.Pull = whole.Landing().ID, request.ref
				return nil
			}
		}
	}
	return nil
}

func coversPaths(ctx context.Context, request, tip *landing.Branch) (bool, error) {
	changed, err := request.Paths(ctx)
	if err != nil {
		return false, err
	}
	paths, err := tip.Paths(ctx)
	if len(paths) == 0 || err != nil {
		return false, err
	}
	return list.All(paths, func(path Path) (bool, error) {
		// A request that has merged a rename in the target changes the file under its new name.
		names, err := tip.Names(ctx, path)
		return slices.ContainsFunc(names, func(name Path) bool { return slices.Contains(changed, name) }), err
	})
}
