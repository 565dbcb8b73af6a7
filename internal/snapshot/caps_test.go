package snapshot

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"guard.example/guard/internal/git"
	"guard.example/guard/testrepos"
)

// small is a clone, and a store whose caps a test can reach.
type small struct {
	*testrepos.Repo
	store *Store
}

func newSmall(t *testing.T) small {
	t.Helper()
	testrepos.AnyGit(t)
	dev := testrepos.New(t).Init("dev")
	store, err := Open(git.Git{Env: dev.Env})
	if err != nil {
		t.Fatal(err)
	}
	store.caps = caps{file: 100_000, ignoredFile: 10_000, snapshot: 250_000, store: 1_000_000, files: 20, ignoredFiles: 2}
	return small{dev, store}
}

func (s small) take(script string) Result {
	s.T.Helper()
	s.Sh(script)
	at, _ := git.Locate(s.Dir)
	result, err := s.store.Take(s.T.Context(), at, Request{Subtrees: []string{at.Top}, Listener: Listener{Session: "test"}})
	if err != nil {
		s.T.Fatal(err)
	}
	return result
}

func (s small) kibibytes() int {
	size, _ := strconv.Atoi(s.Sh("du -sk " + s.store.Dir() + " | cut -f1"))
	return size
}

func TestWhatIsPastACapIsNamed(t *testing.T) {
	t.Parallel()
	s := newSmall(t)
	tree := s.take(`echo '*.env' >.git/info/exclude; for i in 1 2 3; do echo $i >$i.env; done; seq 5000 >0.env
		seq 30000 >large; seq 30001 >staged; git add staged; echo edit >app.txt
		mkdir build src; for i in $(seq 200); do echo $i >build/$i; done; echo mine >src/new`).Snapshot.Trees[0]
	for _, path := range []Path{"app.txt", "1.env", "2.env", "src/new"} {
		if !slices.ContainsFunc(tree.Files, func(f File) bool { return f.Path == path }) {
			t.Errorf("%s is not kept", path)
		}
	}
	want := []Skipped{{"staged", Changed, TooLarge}, {"staged", Staged, TooLarge}, {"0.env", Ignored, TooLarge}, {"3.env", Ignored, TooMuch}, {"large", Untracked, TooLarge}}
	if !slices.Equal(tree.Skipped[:len(want)], want) || len(tree.Files) != 20 || len(tree.Skipped)+tree.MoreSkipped != len(want)+184 {
		t.Errorf("%d kept, and not %v and %d more", len(tree.Files), tree.Skipped, tree.MoreSkipped)
	}
	if losses := s.take("rm large").Losses; len(losses) != 1 || fmt.Sprint(losses[0].Trees[0].Skipped) != "[{large untracked too_large}]" {
		t.Errorf("the loss of a file that was not kept is %+v", losses)
	}
}

func TestAFullStoreGivesUpWhatIsLeastMissed(t *testing.T) {
	t.Parallel()
	s := newSmall(t)
	s.take("seq 15000 >destroyed; echo first >edited")
	s.take("rm destroyed; echo second >edited")
	for i := range 30 {
		if s.take(fmt.Sprintf("seq %d 15000 >log", i+2)); s.kibibytes() > 1000 {
			t.Fatalf("the store takes %d KiB", s.kibibytes())
		}
	}
	s.Sh("rm log; guard recover --confirm-destructive destroyed edited log; seq 15000 | cmp - destroyed; grep -qx first edited; seq 31 15000 | cmp - log")
}

func TestASnapshotLivesForAWeekAfterItWasLastTrue(t *testing.T) {
	t.Parallel()
	s := newSmall(t)
	age := func(days int) string {
		return fmt.Sprintf(`find %s -type f | while read -r f; do touch -d "@$(($(stat -c %%Y "$f") - %d * 86400))" "$f"; done; `, s.store.Dir(), days)
	}
	kept := func() string { return s.Sh("grep -rhx 'WORK.*' " + s.store.Dir() + " | sort | xargs") }
	s.take("echo WORK_old >a; echo WORK_lasting >b")
	s.take(age(5) + "rm a")
	if s.take(age(6)); kept() != "WORK_lasting WORK_old" {
		t.Errorf("after 6 days: %s", kept())
	}
	if s.take(age(2) + "rm b"); kept() != "WORK_lasting" {
		t.Errorf("after 8 days: %s", kept())
	}
	s.Sh("guard recover --confirm-destructive; grep -q WORK b")
	other := small{&testrepos.Repo{T: t, Dir: s.Path(".."), Env: s.Env}, s.store}
	other.Sh(age(8) + "git init -q other")
	other.Dir += "/other"
	if other.take(""); kept() != "" || s.Sh("ls -d "+s.store.Dir()+"/*/ | wc -l") != "1" {
		t.Errorf("of a clone that has been left alone: %s", kept())
	}
}

func FuzzPath(f *testing.F) {
	f.Add("caf\xe9")
	f.Add(`"quoted"`)
	f.Fuzz(func(t *testing.T, path string) {
		var back Path
		encoded, _ := Path(path).MarshalText()
		if err := back.UnmarshalText([]byte(string([]rune(string(encoded))))); err != nil || string(back) != path {
			t.Errorf("%q came back as %q, %v", path, string(back), err)
		}
	})
}
