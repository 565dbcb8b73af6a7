package lines_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/proof/internal/lines"
	"guard.example/guard/testrepos"
)

func merge(base, ours, theirs string) (merged string, clean bool) {
	text, clean := lines.Merge(lines.Split(base), lines.Split(ours), lines.Split(theirs))
	return text.String(), clean
}

func TestOnlyAnEarlyNULMakesABinary(t *testing.T) {
	t.Parallel()
	for _, line := range []string{"x", "\n", "123456789\n"} {
		for before, binary := range map[int]bool{0: true, 7999: true, 8000: false} {
			if got := lines.Split(strings.Repeat(line, 8000)[:before] + "\x00\n").IsBinary(); got != binary {
				t.Errorf("after %d bytes of %q: %t", before, line, got)
			}
		}
	}
}

func TestMerge(t *testing.T) {
	t.Parallel()
	const conflict = "conflict"
	// Each letter is a line.
	for _, c := range []struct{ base, ours, theirs, want string }{
		{"abc", "Xbc", "abY", "XbY"},
		{"abc", "Xbc", "aYc", conflict},
		{"abc", "aXc", "aYc", conflict},
		{"abcde", "XbcdY", "Xbcde", "XbcdY"},
		{"abc", "abXc", "abYc", conflict},
		{"abc", "ac", "aXc", conflict},
		{"abcd", "bcd", "abcdX", "bcdX"},
		{"aabcd", "aaabcX", "aaabcd", "aaabcX"},
		{"ax00000yzb", "Ax01000yzB", "ax0000yzb", "Ax0100yzB"},
		{"", "X", "Y", conflict},
	} {
		text := func(letters string) (text string) {
			for _, letter := range letters {
				text += string(letter) + "\n"
			}
			return text
		}
		got, clean := merge(text(c.base), text(c.ours), text(c.theirs))
		if clean != (c.want != conflict) || clean && got != text(c.want) {
			t.Errorf("%v: got %q, %t", c, got, clean)
		}
	}
}

// Where no line repeats, a diff is not a matter of taste, and the merge must be git's to the byte.
func TestMergeAgreesWithGit(t *testing.T) {
	t.Parallel()
	dir := testrepos.New(t).At("files")
	random := rand.New(rand.NewPCG(1, 2))
	version := func(length, edits int) string {
		var text strings.Builder
		for i := range length {
			switch random.IntN(edits) {
			case 1:
			case 2:
				fmt.Fprintf(&text, "new %d %d\n", i, random.IntN(2))
			case 3:
				fmt.Fprintf(&text, "line %d\nnew %[1]d %d\n", i, random.IntN(2))
			default:
				fmt.Fprintf(&text, "line %d\n", i)
			}
		}
		if edits > 1 && random.IntN(8) == 0 {
			return strings.TrimSuffix(text.String(), "\n")
		}
		return text.String()
	}
	outcomes := map[bool]int{}
	for i := range 400 {
		length, edits := 16, 25
		if i%4 == 0 {
			length, edits = 300, 120
		}
		base, ours, theirs := version(length, 1), version(length, edits), version(length, edits)
		git := dir.Try("sh", "-c", `printf %s "$1" >o; printf %s "$2" >b; printf %s "$3" >t; exec git merge-file -p o b t`, "sh", ours, base, theirs)
		got, clean := merge(base, ours, theirs)
		if outcomes[clean]++; clean != (git.Status == 0) || clean && got != git.Stdout {
			t.Fatalf("ours %q\ntheirs %q\ngot %q, %t\ngit gives %q", ours, theirs, got, clean, git.Stdout)
		}
	}
	if outcomes[true] < 50 || outcomes[false] < 50 {
		t.Errorf("the cases are one-sided: %v", outcomes)
	}
}

func TestAnEditBetweenReorderedSectionsMerges(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(3, 4))
	for name, reorder := range map[string]func([]string){
		"sorted":   slices.Sort[[]string],
		"reversed": slices.Reverse[[]string],
		"rotated":  func(s []string) { copy(s, slices.Concat(s[len(s)/3:], s[:len(s)/3])) },
	} {
		var sections [2][]string
		for i := range 60_000 {
			line := fmt.Sprintf("key.%d=%d\n", random.Int(), i)
			if i%7 == 0 {
				line = "\n"
			}
			sections[i%2] = append(sections[i%2], line)
		}
		text := func(version string) string {
			return strings.Join(slices.Concat(sections[0], []string{"a\nb\n", version, "c\nd\n"}, sections[1]), "")
		}
		base, ours := text("version=1\n"), text("version=2\n")
		reorder(sections[0])
		reorder(sections[1])
		if got, clean := merge(base, ours, text("version=1\n")); !clean || got != text("version=2\n") {
			t.Errorf("%s: not the text with both edits; clean is %t", name, clean)
		}
	}
}

func TestTheLargerOfTwoSwappedSectionsStays(t *testing.T) {
	t.Parallel()
	var functions, constants strings.Builder
	for i := range 2200 {
		fmt.Fprintf(&functions, "func f%d() error {\n\treturn nil\n}\n\n", i)
		fmt.Fprintf(&constants, "const a%d = 1\nconst b%[1]d = 1\n", i)
	}
	old, rest := functions.String(), constants.String()
	edited := strings.Replace(old, "f1000()", "f1000(x int)", 1)
	if got, clean := merge(old+rest, edited+rest, rest+old); !clean || got != rest+edited {
		t.Errorf("not the text with both edits; clean is %t", clean)
	}
}

func TestRowsLikeThoseThatAreGoneMakeFewEdits(t *testing.T) {
	t.Parallel()
	var kept, similar lines.Text
	for i := range 200 {
		kept, similar = append(kept, fmt.Sprintln("kept", i)), append(similar, fmt.Sprintf("0,0,0,%d\n", i+1))
	}
	if edits := lines.Edits(slices.Concat(slices.Repeat(lines.Text{"0,0,0,0\n"}, 200), kept), slices.Concat(kept, similar)); len(edits) != 2 {
		t.Errorf("%d edits", len(edits))
	}
}

// Among equal lines, a diff may show a replaced line as an insertion and a deletion. If the other side has deleted such
// a line too, a merge would take the two for one edit.
func TestAReplacedLineHidesNoDeletion(t *testing.T) {
	t.Parallel()
	for _, period := range []string{"0\n", "0\n1\n"} {
		for rows := 5; rows < 12; rows++ {
			for replaced := range rows - 2 {
				table := func(edge string, before int, middle string, after int) string {
					return edge + "head\n" + strings.Repeat(period, before) + middle + strings.Repeat(period, after) + "foot\n" + edge
				}
				after := rows - replaced - 1
				base, theirs := table("old\n", rows, "", 0), table("old\n", rows-1, "", 0)
				got, clean := merge(base, table("new\n", replaced, "x\n", after), theirs)
				if want := table("new\n", replaced, "x\n", after-1); !clean || got != want {
					t.Errorf("row %d of %d: got %q, %t, want %q", replaced, rows, got, clean, want)
				}
			}
		}
	}
}

func chunks(text string) []lines.Chunk { return lines.AppendChunks(nil, []byte(text)) }

func TestSumTellsEditsApart(t *testing.T) {
	seen := map[uint64]string{}
	for _, text := range []string{"", "\n", "\n\n", "a", "a\n", " a\n", "a\n\n", "a\na\n", "b\n"} {
		sum := lines.Sum(chunks(text))
		if other, taken := seen[sum]; taken {
			t.Errorf("%q and %q have one sum", text, other)
		}
		seen[sum] = text
	}
}

func TestRulesOut(t *testing.T) {
	const base, ours, theirs = "a\nb\nc\nd\n", "x\na\nb\nc\nd\n", "a\nb\ny\n"
	for want, rulesOut := range map[string]bool{
		"x\na\nb\ny\n": false, "x\na\nb\n": true, "a\nb\ny\n": true, "x\na\nb\ny\nnew\n": true, "": true,
	} {
		if got := lines.RulesOut(chunks(base), chunks(ours), chunks(theirs), chunks(want)); got != rulesOut {
			t.Errorf("%q is ruled out: %t", want, got)
		}
	}
}

// Cutting off what two contents share must leave their delta as it is.
func FuzzDelta(f *testing.F) {
	f.Add("a\nb\nc\n", "a\nx\nb\nc\n")
	f.Add("a\nab", "a\nb")
	f.Add("a\nb\n", "a\nab\n")
	f.Add("a", "ab\n")
	f.Fuzz(func(t *testing.T, old, new string) {
		counts := map[lines.Chunk]int{}
		for _, chunk := range chunks(new) {
			counts[chunk]++
		}
		for _, chunk := range chunks(old) {
			counts[chunk]--
		}
		var want lines.Delta
		for _, chunk := range slices.Sorted(maps.Keys(counts)) {
			want.Added = append(want.Added, slices.Repeat([]lines.Chunk{chunk}, max(0, counts[chunk]))...)
			want.Removed = append(want.Removed, slices.Repeat([]lines.Chunk{chunk}, max(0, -counts[chunk]))...)
		}
		if got := lines.DeltaOf(chunks(old), chunks(new)); !slices.Equal(got.Added, want.Added) || !slices.Equal(got.Removed, want.Removed) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func FuzzMerge(f *testing.F) {
	f.Add("a\nb\nc\n", "x\nb\nc\n", "a\nb\ny")
	f.Add("a\na\n", "a\na\na\n", "\xff\r\na\n")
	f.Add("0", "1", "2")
	f.Fuzz(func(t *testing.T, base, ours, theirs string) {
		for _, other := range []string{base, ours} {
			if got, clean := merge(base, ours, other); !clean || got != ours {
				t.Fatalf("merging with %q gives %q, %t", other, got, clean)
			}
		}
		got, clean := merge(base, ours, theirs)
		if swapped, swappedClean := merge(base, theirs, ours); clean != swappedClean || clean && got != swapped {
			t.Fatalf("the order of the sides matters: %q and %q", got, swapped)
		}
		if clean && lines.RulesOut(chunks(base), chunks(ours), chunks(theirs), chunks(got)) {
			t.Fatalf("%q loses or invents a line", got)
		}
	})
}
