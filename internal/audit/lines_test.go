package audit

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/proof"
)

func TestLinesOfAnyLengthAreReadFromTheEnd(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	lengths := []int{0, 1, 400, blockSize - 2, blockSize - 1, blockSize, blockSize + 1, 3 * blockSize}
	for range 100 {
		lines := make([]string, random.IntN(8))
		for i := range lines {
			lines[i] = strings.Repeat(string(rune('a'+i)), lengths[random.IntN(len(lengths))])
		}
		content := strings.Join(lines, "\n")
		var got []string
		for line, err := range linesFromEnd(Path(stored(t, content))) {
			if err != nil {
				t.Fatal(err)
			}
			got = slices.Insert(got, 0, string(line))
		}
		if !slices.Equal(got, strings.Fields(content)) {
			t.Fatalf("read %.3q of %.3q", got, lines)
		}
	}
}

func TestTheRecordsOfSomeWrappers(t *testing.T) {
	t.Parallel()
	line := func(ref, wrapper string) string {
		return strings.NewReplacer("heads/t", "heads/"+ref, `"cc"`, `"`+wrapper+`"`).Replace(version1)
	}
	dir := stored(t, line("early", "cc")+"torn\n"+line("a", "cc")+line("b", "cc")+line("other", "dd")+"torn\n"+line("c", "ee")+line("last", "dd"))
	var got []string
	for r, err := range NewestOf(dir, []proof.ID{"cc", "ee"}) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, r.Ref.Short())
	}
	if want := []string{"c", "b", "a"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
