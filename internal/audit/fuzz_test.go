package audit

import (
	"testing"
	"time"

	"guard.example/guard/internal/input"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

func FuzzOutcomes(f *testing.F) {
	f.Add([]byte(`{"change":"a","applied":true}`+"\n"+`{"change":"a","app`), false)
	dir := state.In(f.TempDir())
	f.Fuzz(func(t *testing.T, debris []byte, applied bool) {
		if err := dir.Write(outcomesFile, debris); err != nil {
			t.Fatal(err)
		}
		if err := Conclude(t.Context(), dir, applied, "a"); err != nil {
			t.Fatal(err)
		}
		found, err := readOutcomes(dir, []Record{{Change: "a"}})
		if got, known := found["a"]; err != nil || !known || got != applied {
			t.Fatalf("%q hides the outcome after it: %v, %v", debris, found, err)
		}
	})
}

// FuzzRulesOut checks that the look at a line's bytes never hides a record that the query picks.
func FuzzRulesOut(f *testing.F) {
	f.Add("refs/heads/a<b>&\"c\"", `"allowed":true`, true)
	f.Add("refs/heads/caf\xe9\u2028", "", false)
	f.Fuzz(func(t *testing.T, ref, reason string, refused bool) {
		if input.CheckRefName(ref) != nil {
			return
		}
		line, err := format([]Record{{Ref: proof.RefName(ref), Reason: reason, Allowed: !refused}}, time.Now())
		if err != nil {
			t.Fatal(err)
		}
		q := Query{Refs: []proof.RefName{proof.RefName(ref)}, Refused: refused}
		if r, err := parse(line); err != nil || !q.picks(r) || q.rulesOut(line) {
			t.Fatalf("%+v does not find %s, %v", q, line, err)
		}
	})
}
