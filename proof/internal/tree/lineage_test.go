package tree

import (
	"fmt"
	"hash/maphash"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"guard.example/guard/proof/internal/graph"
	"guard.example/guard/proof/internal/object"
)

// Whichever diffs are known, and in whichever order they came, the lineage names the right file or a commit that has it.
func TestLineageAgreesWithTheTrees(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	paths := []object.Path{"a", "b", "c", "d", "e"}
	answered := 0
	for range 200 {
		l := lineage{seed: maphash.MakeSeed(), links: map[*graph.Node]*link{}}
		commits, trees := randomHistory(random, paths)
		for range 25 {
			commit := commits[1+random.IntN(len(commits)-1)]
			parent := commit.Parents[random.IntN(len(commit.Parents))]
			var diff []object.Change
			for _, path := range paths {
				diff = append(diff, object.Change{Path: path, Old: trees[parent][path], New: trees[commit][path]})
			}
			l.add(parent, commit, slices.DeleteFunc(diff, func(c object.Change) bool { return c.Old == c.New }))
		}
		for _, commit := range commits {
			for _, path := range paths {
				file, sameIn := l.file(commit, path)
				if sameIn == nil {
					answered++
				} else {
					file = trees[sameIn][path]
				}
				if want := trees[commit][path]; file != want {
					t.Fatalf("%s is %v, want %v", path, file, want)
				}
			}
		}
	}
	if answered < 5000 {
		t.Errorf("only %d files were known", answered)
	}
}

func randomHistory(random *rand.Rand, paths []object.Path) ([]*graph.Node, map[*graph.Node]map[object.Path]object.File) {
	commits := []*graph.Node{{ID: "root"}}
	trees := map[*graph.Node]map[object.Path]object.File{commits[0]: {}}
	for i := range 20 {
		commit := &graph.Node{ID: object.ID(fmt.Sprintf("%02x", random.IntN(32)))}
		for range 1 + random.IntN(2) {
			commit.Parents = append(commit.Parents, commits[random.IntN(len(commits))])
		}
		files := maps.Clone(trees[commit.Parents[0]])
		files[paths[random.IntN(len(paths))]] = object.File{ID: object.ID(fmt.Sprint(i))}
		delete(files, paths[random.IntN(len(paths))])
		commits, trees[commit] = append(commits, commit), files
	}
	return commits, trees
}
