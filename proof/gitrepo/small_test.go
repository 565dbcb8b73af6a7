package gitrepo_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"guard.example/guard/proof"
	"guard.example/guard/proof/gitrepo"
	"guard.example/guard/testrepos"
)

// answer is what a history says to a question. It has failed, or has all that was asked for.
type answer struct {
	Commits []proof.Commit
	Changes [][]proof.Change
	Failed  bool
}

type question func(*gitrepo.Repo) answer

func walk(t *testing.T, tips ...proof.ID) question {
	return func(history *gitrepo.Repo) (a answer) {
		for commit, err := range history.Commits(t.Context(), tips) {
			if err != nil {
				return answer{Failed: true}
			}
			a.Commits = append(a.Commits, proof.Commit{ID: commit.ID, Parents: append([]proof.ID{}, commit.Parents...), Shallow: commit.Shallow})
		}
		return a
	}
}

func diff(t *testing.T, pairs ...proof.Pair) question {
	return func(history *gitrepo.Repo) answer {
		changes, err := history.Changes(t.Context(), pairs, nil)
		return answer{Changes: changes, Failed: err != nil}
	}
}

// agreeing returns a function that holds the answer of cat-file against that of the git which is made for the question.
// It reports whether cat-file alone gave the answer.
func agreeing(t *testing.T, repo *testrepos.Repo) func(question) (byCatFile bool) {
	traced := repo.With("GIT_TRACE=" + repo.Path(".git/trace")).Open()
	return func(ask question) bool {
		t.Helper()
		repo.Write(".git/trace", "")
		// Without the config, a history cannot tell that it is no partial clone, and takes no question for small.
		small, large := gitrepo.Using(traced.Git, traced.Config), gitrepo.Open(repo.Dir, repo.Env)
		defer small.Close()
		defer large.Close()
		if got, want := ask(small), ask(large); !reflect.DeepEqual(got, want) {
			t.Errorf("got  %+v\nwant %+v", got, want)
		}
		return strings.Count(repo.Read(".git/trace"), "built-in: ") == 1
	}
}

// randomHistory has names that sort differently as directories, every kind of entry, and dates that say nothing.
func randomHistory(repo *testrepos.Repo, random *rand.Rand, length int) (commits []proof.ID) {
	names := []string{"a", "a.b", "a-", "a0", "b c", "é"}
	var stream strings.Builder
	for i := range length {
		fmt.Fprintf(&stream, "reset refs/scratch\ncommit refs/scratch\nmark :%d\ncommitter D <d@example.com> %d +0000\ndata 0\n", i+1, 1e9+1000*random.IntN(i+1)+i)
		for n, keyword := range []string{"from", "merge", "merge"} {
			if i > 0 && random.IntN(10) < 9>>n {
				fmt.Fprintf(&stream, "%s :%d\n", keyword, i-random.IntN(min(i, 4)))
			}
		}
		for range random.IntN(5) {
			var steps []string
			for len(steps) == 0 || random.IntN(2) == 0 {
				steps = append(steps, names[random.IntN(len(names))])
			}
			path := strings.Join(steps, "/")
			switch mode := []string{"100644", "100755", "120000", "160000", ""}[random.IntN(5)]; mode {
			case "":
				fmt.Fprintf(&stream, "D %s\n", path)
			case "160000":
				fmt.Fprintf(&stream, "M %s %s %s\n", mode, repo.Tip("main"), path)
			default:
				fmt.Fprintf(&stream, "M %s inline %s\ndata 1\n%d\n", mode, path, random.IntN(2))
			}
		}
	}
	if result := repo.Feed(stream.String(), "git", "fast-import", "--quiet", "--export-marks=.git/marks"); result.Status != 0 {
		repo.T.Fatal(result.Output())
	}
	for line := range strings.Lines(repo.Read(".git/marks")) {
		commits = append(commits, proof.ID(strings.Fields(line)[1]))
	}
	return commits
}

func TestCatFileAnswersAsRevListAndDiffTreeDo(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(5, 6))
	repo := testrepos.New(t).Init("src")
	commits, agrees := randomHistory(repo, random, 60), agreeing(t, repo)
	some := func() proof.ID { return commits[random.IntN(len(commits))] }
	walks, diffs := map[bool]int{}, map[bool]int{}
	for range 60 {
		walks[agrees(walk(t, some(), some()))]++
		diffs[agrees(diff(t, proof.Pair{From: some(), To: some()}))]++
		diffs[agrees(diff(t, proof.Pair{To: some()}, proof.Pair{From: some(), To: some()}))]++
	}
	if len(walks) != 2 || len(diffs) != 2 {
		t.Errorf("not some each way: walks %v, diffs %v", walks, diffs)
	}
}

func TestCatFileLeavesWhatIsOddToGit(t *testing.T) {
	t.Parallel()
	repo := testrepos.New(t).Init("src")
	agrees, main := agreeing(t, repo), repo.Tip("main")
	const words = `blob=$(echo x | git hash-object -w --stdin); gone=$(echo gone | git hash-object --stdin); zero=$(echo $gone | tr 1-9a-f 0)
		main=$(git rev-parse main); dir=$(git rev-parse main:); who='D <d@example.com> 1 +0000'
		object() { git hash-object --literally -w --stdin -t $1; }
		commit() { { printf '%s\n' "$@" "author $who" "committer $who" ''; } | object commit; }
		entry() { printf '%s\000' "$1"; for byte in $(echo $2 | sed 's/../& /g'); do printf "\\$(printf %o 0x$byte)"; done; }
		`
	for name, entries := range map[string]string{
		"unsorted":               `entry '100644 b' $blob; entry '100644 a' $blob`,
		"an unknown mode":        `entry '170000 a' $blob`,
		"no name":                `entry '100644 ' $blob`,
		"a slash":                `entry '100644 a/' $blob`,
		"a zero id":              `entry '100644 a' $zero`,
		"a missing directory":    `entry '40000 a' $gone`,
		"a blob for a directory": `entry '40000 a' $blob`,
		"too wide":               `for i in 1 2 3; do entry "100644 $i$(printf %070000d 0)" $blob; done`,
		"cut short":              `entry '100644 a' abcd`,
	} {
		odd := proof.ID(repo.Sh(words + `commit "tree $({ ` + entries + `; } | object tree)"`))
		if agrees(diff(t, proof.Pair{From: main, To: odd})) {
			t.Errorf("%s: cat-file has answered", name)
		}
	}
	for name, header := range map[string]string{
		"a missing parent":    `"tree $dir" "parent $gone"`,
		"a blob for a parent": `"tree $dir" "parent $(git cat-file commit main | object blob)"`,
		"a late parent":       `"tree $dir" "other x" "parent $main"`,
		"a short parent":      `"tree $dir" "parent abcd"`,
		"no tree":             `"parent $main"`,
		"a malformed tree":    `"tree $(echo $dir | tr 0-9 g-p)" "parent $main"`,
	} {
		if agrees(walk(t, proof.ID(repo.Sh(words+"commit "+header)))) {
			t.Errorf("%s: cat-file has answered", name)
		}
	}
}
