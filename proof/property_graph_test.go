package proof_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
	"guard.example/guard/testrepos"
	"guard.example/guard/testrepos/oracle"
)

// For a longer run: go test ./proof -timeout 0 -v -run Oracle -first-story 1000 -stories 50000
var (
	firstStory = flag.Int("first-story", 0, "the seed of the first history that is held against the oracle")
	stories    = flag.Int("stories", 280, "how many histories are held against the oracle")
)

// storiesPerRepository share one run of git fast-import.
const storiesPerRepository = 28

// TestProofsAgreeWithTheOracle tries histories with merges, reverts and renames. Each depends on its seed alone.
func TestProofsAgreeWithTheOracle(t *testing.T) {
	t.Parallel()
	w := testrepos.New(t)
	outcomes := map[string]int{}
	for first, end := *firstStory, *firstStory+*stories; first < end && !t.Failed(); first += storiesPerRepository {
		repo := w.At("repo")
		repo.Sh("rm -rf .git; git init -q --template=")
		var batch []oracle.Story
		var tips []*oracle.Commit
		for seed := first; seed < min(end, first+storiesPerRepository); seed++ {
			author, root := oracle.NewAuthor(rand.New(rand.NewPCG(uint64(seed), 0)), 3)
			s := author.Story(root, seed)
			batch, tips = append(batch, s), append(tips, s.Main, s.Topic)
		}
		oracle.Import(repo, tips...)
		for i, s := range batch {
			proven := contained(t, repo, s)
			outcomes[fmt.Sprintf("proven %-5t where %s", proven, s.Verdict)]++
			switch {
			case proven && !s.Verdict.MayProve():
				t.Errorf("-first-story %d: a wrong proof: %s\n%s", first+i, s.Verdict, s)
			case !proven && s.Verdict.MustProve():
				t.Errorf("-first-story %d: a needless refusal: %s\n%s", first+i, s.Verdict, s)
			}
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		t.Logf("%6d %s", outcomes[outcome], outcome)
	}
}

func contained(t *testing.T, repo *testrepos.Repo, s oracle.Story) bool {
	t.Helper()
	history := gitrepo.Open(repo.Dir, repo.Env)
	defer history.Close()
	refs := []proof.Ref{{Name: "refs/heads/main", ID: proof.ID(s.Main.ID)}, {Name: "refs/heads/topic", ID: proof.ID(s.Topic.ID)}}
	verdicts, err := proof.Check(t.Context(), history, proof.Side{Place: proof.Clone, Refs: refs}, refs[1:])
	if err != nil {
		t.Fatalf("%v\n%s", err, s)
	}
	return verdicts[0].Proof.Contains()
}
