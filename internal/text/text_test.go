package text

import "testing"

func TestFewCountsTheNamesThatItIsNotGiven(t *testing.T) {
	names := []string{"a", "b", "c"}
	for got, want := range map[string]string{
		Few(names, 3):      "a, b, c",
		Few(names, 2):      "a, b and 1 more",
		FewOf(7, names, 2): "a, b and 5 more",
		FewOf(7, names, 5): "a, b, c and 4 more",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
