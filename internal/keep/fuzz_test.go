package keep

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"guard.example/guard/internal/input"
	"guard.example/guard/internal/state"
	"guard.example/guard/internal/text"
	"guard.example/guard/proof"
)

var someID = proof.ID(strings.Repeat("a", 40))

func FuzzWrapper(f *testing.F) {
	f.Add("refs/heads/caf\xe9\u00a0", "/srv/a\tb\n"+string(someID)+"\tlast\trefs/heads/c", true)
	f.Fuzz(func(t *testing.T, ref, remote string, earlier bool) {
		if input.CheckRefName(ref) != nil {
			return
		}
		tips := []Tip{{ID: someID, Ref: proof.RefName(ref), Remote: remote, Earlier: earlier}, {ID: someID, Ref: proof.RefName(ref)}}
		content := commit(someID, []proof.ID{someID}, 7, message(tips)).Content
		tips[0].Remote = text.Escape(remote)
		kept, lines, isWrapper := parseWrapper(content)
		var read []Tip
		for line := range strings.SplitSeq(string(lines), "\n") {
			if tip, isTip := parseTip(line); isTip {
				read = append(read, tip)
			}
		}
		if !isWrapper || kept.Unix() != 7 || !slices.Equal(read, tips) || !filterFor(ref).mayPass(lines) {
			t.Fatalf("%q reads as %+v", content, read)
		}
	})
}

// FuzzSummary checks that a summary, whole or damaged, never hides a tip.
func FuzzSummary(f *testing.F) {
	f.Add("refs/heads/a/b", uint8(1), uint16(0), []byte{})
	f.Add("refs/heads/b", uint8(3), uint16(2), []byte("\x00\x00\x00\x00"))
	dir := state.In(f.TempDir())
	f.Fuzz(func(t *testing.T, ref string, digits uint8, at uint16, debris []byte) {
		others := slices.Repeat([]Tip{{ID: proof.ID(strings.Repeat("b", 40)), Ref: "refs/heads/other"}}, minSummarized)
		writeSummary(dir, someID, slices.Insert(others, 0, Tip{ID: someID, Ref: proof.RefName(ref)}))
		all := listSummaries(dir)
		content, err := os.ReadFile(all[someID])
		copy(content[min(int(at), len(content)):], debris)
		if err = errors.Join(err, os.WriteFile(all[someID], content, 0o600)); err != nil {
			t.Fatal(err)
		}
		for _, typed := range []string{ref, string(someID[:min(minAbbrev+int(digits), len(someID))])} {
			if all.ruleOut(someID, filterFor(typed)) {
				t.Fatalf("%q is not found in %x", typed, content)
			}
		}
	})
}

func FuzzJournal(f *testing.F) {
	f.Add("\n"+string(someID[:20]), "\x00\x00")
	f.Fuzz(func(t *testing.T, before, after string) {
		journal := before + "\n" + string(someID) + "\n" + after
		ids := parseIDs(journal)
		if !slices.Contains(ids, someID) || slices.ContainsFunc(ids, func(id proof.ID) bool { return len(id) != 40 && len(id) != 64 }) {
			t.Fatalf("%q reads as %q", journal, ids)
		}
	})
}
