package lines

import (
	"testing"

	"pgregory.net/rapid"
)

func TestAnIndexFindsWhatAPassFinds(t *testing.T) {
	texts := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "a"}), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		text, other := texts.Draw(t, "text"), texts.Draw(t, "other")
		for _, source := range []Text{text, other} {
			from := rapid.IntRange(0, len(source)).Draw(t, "from")
			sought := surround(source, from, rapid.IntRange(from, len(source)).Draw(t, "to"), rapid.IntRange(0, 2).Draw(t, "around"))
			want, searched := sought.countIn(&searchedText{Text: text}), &searchedText{Text: text, passes: 1000}
			if got := sought.countIn(searched); got != want {
				t.Fatalf("the index finds %+v %d times, and a pass %d times", sought, got, want)
			}
		}
	})
}
