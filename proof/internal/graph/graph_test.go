package graph_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/object"
)

// history is a random graph that is listed in a nearly random order, as under wrong clocks, and may fail part way.
type history struct {
	commits []object.Commit
	reaches map[object.ID]map[object.ID]bool
	failAt  int
}

var errDisk = errors.New("the disk is gone")

func newHistory(random *rand.Rand, size int) *history {
	h := &history{reaches: map[object.ID]map[object.ID]bool{}, failAt: -1}
	for i := range size {
		c := object.Commit{ID: object.ID(fmt.Sprint(i))}
		h.reaches[c.ID] = map[object.ID]bool{c.ID: true}
		for range min(i, 1+random.IntN(4)/3) {
			parent := h.commits[max(0, i-1-random.IntN(6))].ID
			c.Parents = append(c.Parents, parent)
			maps.Copy(h.reaches[c.ID], h.reaches[parent])
		}
		h.commits = append(h.commits, c)
	}
	slices.Reverse(h.commits)
	for range size / 10 {
		i, j := random.IntN(size), random.IntN(size)
		h.commits[i], h.commits[j] = h.commits[j], h.commits[i]
	}
	return h
}

func (h *history) Commits(_ context.Context, tips []object.ID) iter.Seq2[object.Commit, error] {
	return func(yield func(object.Commit, error) bool) {
		for i, c := range h.commits {
			if i == h.failAt {
				yield(object.Commit{}, errDisk)
				return
			}
			if slices.ContainsFunc(tips, func(tip object.ID) bool { return h.reaches[tip][c.ID] }) && !yield(c, nil) {
				return
			}
		}
	}
}

func (h *history) mergeBases(a, b object.ID) (bases []object.ID) {
	common := slices.DeleteFunc(slices.Sorted(maps.Keys(h.reaches[a])), func(id object.ID) bool { return !h.reaches[b][id] })
	for _, id := range common {
		if !slices.ContainsFunc(common, func(other object.ID) bool { return other != id && h.reaches[other][id] }) {
			bases = append(bases, id)
		}
	}
	return bases
}

func sortedIDs(nodes []*graph.Node) (ids []object.ID) {
	for _, n := range nodes {
		ids = append(ids, n.ID)
	}
	slices.Sort(ids)
	return ids
}

// Every answer is right or an error, however little has been read, and however often a failed graph is asked again.
func TestAnAnswerIsRightOrAnError(t *testing.T) {
	t.Parallel()
	const size = 150
	failures := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		h := newHistory(random, size)
		if seed%2 == 1 {
			h.failAt = random.IntN(size)
		}
		var tips []object.ID
		for range 4 {
			tips = append(tips, object.ID(fmt.Sprint(size-1-random.IntN(size/2))))
		}
		g := graph.Open(t.Context(), h, tips, nil)
		for i, a := range tips {
			b := tips[(i+1)%len(tips)]
			nodes, basesErr := g.MergeBases([]*graph.Node{g.Node(a)}, g.Node(b))
			reaches, reachesErr := g.Reaches(g.Node(a), g.Node(b))
			has, hasErr := g.Reach(g.Node(b)).Has(g.Node(a))
			bases := sortedIDs(nodes)
			if basesErr == nil && !slices.Equal(bases, h.mergeBases(a, b)) || reachesErr == nil && reaches != h.reaches[a][b] || hasErr == nil && has != h.reaches[b][a] {
				t.Fatalf("seed %d, %s and %s: bases %v, want %v; reaches %t; reached %t", seed, a, b, bases, h.mergeBases(a, b), reaches, has)
			}
			if err := errors.Join(basesErr, reachesErr, hasErr); err != nil {
				if failures++; h.failAt < 0 || !errors.Is(err, errDisk) {
					t.Fatalf("seed %d: %v", seed, err)
				}
			}
		}
		g.Close()
	}
	if failures == 0 {
		t.Error("no question met a failed read")
	}
}

func TestASharedGraphReadsNothing(t *testing.T) {
	h := newHistory(rand.New(rand.NewPCG(1, 0)), 200)
	g := graph.Open(t.Context(), h, []object.ID{"199"}, nil)
	defer g.Close()
	tip, root := g.Node("199"), g.Node("0")
	g.Share(func() {
		if _, err := g.Reaches(tip, root); !errors.Is(err, graph.ErrShared) || g.Loaded() > 0 {
			t.Errorf("the answer is %v, after %d commits", err, g.Loaded())
		}
	})
	if reaches, err := g.Reaches(tip, root); !reaches {
		t.Errorf("afterwards the tip does not reach the root: %v", err)
	}
}
