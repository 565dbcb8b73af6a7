package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/shell"
	"guard.example/guard/internal/snapshot"
)

// maxClones is how many clones one call keeps the work of. Its own comes first, and then those that it names.
const maxClones = 32

// reach is what one call of a tool may destroy. It is stored while the tool runs.
type reach struct {
	// Paths and Subtrees are those of [shell.Reach].
	Paths    []string
	Subtrees []string `json:"Swept"`
	// Own is the clone that the tool runs in, if any.
	Own    git.Location
	Others []git.Location
	// Named holds the further work trees of those clones that it names.
	Named []git.Location
	// RemovedWithoutLoss are the git directories that it removes, and that have no work of their own.
	RemovedWithoutLoss []string `json:"Spare"`
	// Discards says that it throws a stash or commits away.
	Discards bool
	// CheckedOut are the paths that it takes from another commit.
	CheckedOut []string
	// Moved holds where it may move each of some paths.
	Moved map[string][]string
	Began time.Time
}

func (h hook) reach(script shell.Script) reach {
	named := script.Reach()
	r := reach{
		Paths: named.Paths, Subtrees: named.Subtrees,
		Discards: script.Discards(), CheckedOut: script.CheckedOut(), Moved: script.Moved(), Began: time.Now(),
	}
	for _, path := range h.files(script) {
		// Such a tool writes through a symbolic link.
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			r.Paths = append(r.Paths, resolved)
		}
	}
	r.Own, _ = git.LocateClone(h.dir())
	if h.Tool == leaveWorkTreeTool && r.Own.Top != "" {
		r.Paths = append(r.Paths, r.Own.Top)
		r.Subtrees = append(r.Subtrees, r.Own.Top)
	}
	slices.SortStableFunc(r.Paths, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, path := range r.Paths {
		if at, inClone := git.Locate(path); inClone {
			r.add(at)
		}
	}
	for _, path := range r.Subtrees {
		if _, isTop := git.LocateAt(path); !isTop { // Under the top of a work tree, git knows where the clones are.
			r.add(snapshot.ClonesUnder(path)...)
		}
	}
	return r
}

// wholeWorkTree is the reach of a command that could not be read.
func (h hook) wholeWorkTree() reach {
	r := reach{Began: time.Now()}
	if at, inClone := git.LocateClone(h.dir()); inClone {
		r.Own = at
		r.Paths = []string{at.Top}
		r.Subtrees = []string{at.Top}
	}
	return r
}

func (r *reach) add(clones ...git.Location) {
	for _, at := range clones {
		same := func(other git.Location) bool { return other.CommonDir == at.CommonDir }
		switch {
		case at.Top == "", at == r.Own, slices.Contains(r.Others, at), slices.Contains(r.Named, at):
		case same(r.Own), slices.ContainsFunc(r.Others, same):
			r.Named = append(r.Named, at)
		default:
			r.Others = append(r.Others, at)
		}
	}
}

// keep looks at each clone that the tool may reach, and returns what has vanished from them.
func (h hook) keep(ctx context.Context, r reach) (losses []snapshot.Loss, _ error) {
	store, err := snapshot.Open(h.git)
	if err != nil {
		return nil, err
	}
	var listener snapshot.Listener
	if h.canTell() {
		listener.Session = h.harness.Name + " " + h.Session
	}
	if !h.before() {
		listener.Since = r.Began
	}
	var taken []snapshot.Snapshot
	take := func(at git.Location, request snapshot.Request) {
		request.Paths = r.Paths
		request.Subtrees = r.Subtrees
		request.Named = r.Named
		request.Listener = listener
		request.RemovedWithoutLoss = slices.Contains(r.RemovedWithoutLoss, at.CommonDir)
		if !h.before() {
			request.Discards = r.Discards
			request.CheckedOut = r.CheckedOut
			request.Moved = r.Moved
		}
		result, takeErr := store.Take(ctx, at, request)
		r.add(result.Nested...)
		taken = append(taken, result.Snapshot)
		losses = append(losses, result.Losses...)
		err = errors.Join(err, takeErr)
	}
	if r.Own.Top != "" {
		take(r.Own, snapshot.Request{Reached: r.Others})
	}
	for i := 0; i < min(len(r.Others), maxClones) && ctx.Err() == nil; i++ {
		take(r.Others[i], snapshot.Request{Foreign: true})
	}
	if more := len(r.Others) - maxClones; more > 0 {
		r.Others = r.Others[:maxClones]
		err = errors.Join(err, fmt.Errorf("the command may reach %d clones beyond the first %d", more, maxClones))
	}
	if h.before() && len(r.Paths) > 0 {
		h.openCall(ctx, r)
	}
	for i := range losses {
		for _, s := range taken {
			losses[i] = losses[i].Except(s)
		}
	}
	return slices.DeleteFunc(losses, snapshot.Loss.Empty), cmp.Or(err, context.Cause(ctx))
}
