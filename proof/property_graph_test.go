package proof_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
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

// TestManyBranchesAtOnceAsEachAlone asks about so many commits that they are searched on several processors.
func TestManyBranchesAtOnceAsEachAlone(t *testing.T) {
	t.Parallel()
	const stories, fewest = 8, 20
	repo := testrepos.New(t).At("repo")
	repo.Sh("git init -q --template=")
	author, root := oracle.NewAuthor(rand.New(rand.NewPCG(uint64(*firstStory), 1)), 3)
	var mains, tips []*oracle.Commit
	for n := range stories {
		s := author.Story(root, n)
		mains, tips = append(mains, s.Main), append(tips, s.Topic.Beyond(s.Main)...)
	}
	oracle.Import(repo, slices.Concat(mains, tips)...)
	history := gitrepo.Open(repo.Dir, repo.Env)
	defer history.Close()
	second := gitrepo.Open(repo.Dir, repo.Env)
	defer second.Close()
	var branches []proof.Ref
	for i, tip := range tips {
		branches = append(branches, proof.Ref{Name: proof.Branch.Ref(fmt.Sprint(i)), ID: proof.ID(tip.ID)})
	}
	if len(branches) < fewest {
		t.Fatalf("there are only %d branches", len(branches))
	}
	landed := 0
	for _, main := range mains {
		side := proof.Side{Place: proof.Clone, Refs: []proof.Ref{{Name: "refs/heads/main", ID: proof.ID(main.ID)}}}
		together, err := proof.Check(t.Context(), paired{history, second}, side, branches)
		if err != nil {
			t.Fatal(err)
		}
		for i, branch := range branches {
			alone, err := proof.Check(t.Context(), history, side, []proof.Ref{branch})
			if err != nil {
				t.Fatal(err)
			}
			if alone[0].Proof != together[i].Proof {
				t.Errorf("%s in %s: %q alone, and %q among others", branch.ID, main.ID, alone[0].Proof, together[i].Proof)
			}
			if alone[0].Proof == proof.Content {
				landed++
			}
		}
	}
	if landed == 0 {
		t.Error("no branch has landed")
	}
}

// TestManyCarriersAtOnce has so many that they are searched on several processors.
func TestManyCarriersAtOnce(t *testing.T) {
	t.Parallel()
	const pairs = 20
	repo := testrepos.New(t).Init("repo")
	repo.Sh(fmt.Sprintf(`for i in $(seq %d); do topic backup$i; edit $i a; edit 35 b$i
		git switch -qc rebased$i main; add other$i o; pick main..backup$i; on main; done`, pairs))
	history := gitrepo.Open(repo.Dir, repo.Env)
	defer history.Close()
	refs, err := history.Refs(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	topics := slices.DeleteFunc(slices.Clone(refs), func(ref proof.Ref) bool { return ref.Name.Short() == "main" })
	verdicts, err := proof.Check(t.Context(), history, proof.Side{Place: proof.Clone, Refs: refs}, topics)
	if err != nil || len(verdicts) != 2*pairs {
		t.Fatalf("%d verdicts: %v", len(verdicts), err)
	}
	for _, v := range verdicts {
		number, isBackup := strings.CutPrefix(v.Update.Ref.Short(), "backup")
		if v.Allowed() != isBackup || isBackup && (v.Proof != proof.Carried || v.Witness.Name.Short() != "rebased"+number) {
			t.Errorf("%s: the proof is %q, by %q", v.Update.Ref, v.Proof, v.Witness.Name)
		}
	}
}

// paired is a history as guard check gives one.
type paired struct {
	*gitrepo.Repo
	second proof.History
}

func (p paired) Second() proof.History { return p.second }
