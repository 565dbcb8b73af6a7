package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"guard.example/guard/internal/backward"
	"guard.example/guard/proof"
)

// laterFormat fails whoever reads it.
const laterFormat = `{"version":2}` + "\n"

func day(n int) time.Time { return time.Date(2026, 1, n, 3, 4, 5, 0, time.UTC) }

func logLine(branch string, wrapper proof.ID, onDay int) string {
	return strings.NewReplacer("heads/t", "heads/"+branch, `"cc"`, `"`+string(wrapper)+`"`, "2026-01-02", day(onDay).Format(time.DateOnly)).Replace(version1)
}

func TestTheRecordsOfSomeWrappers(t *testing.T) {
	t.Parallel()
	const older, newer, other = "older", "newer", "other"
	filler := func(onDay int) string { return strings.Repeat(logLine("x/fix", other, onDay), 2*window/len(version1)) }
	wanted := func(onDay int) string {
		// Two operations in one second could make the same wrapper.
		return logLine("a/fix", older, onDay) + "{torn\n" + logLine("x/fix", other, onDay) + logLine("b/fix", older, onDay) +
			logLine("c/fix", newer, onDay) + logLine("unwanted", newer, onDay)
	}
	for name, log := range map[string]string{
		"short":                   wanted(5),
		"the rest is not read":    laterFormat + filler(4) + wanted(5) + filler(6) + laterFormat + filler(7),
		"all at one time":         filler(5) + wanted(5) + filler(5),
		"the clock was set back":  filler(6) + wanted(5) + filler(4),
		"the clock was set ahead": filler(4) + wanted(9) + filler(6),
		"a long operation":        logLine("a/fix", older, 5) + logLine("b/fix", newer, 5) + strings.Repeat(logLine("x", newer, 5), 2*window/len(version1)) + logLine("c/fix", newer, 5) + filler(6),
		"the newest comes first":  filler(5) + logLine("a/fix", newer, 5) + logLine("b/fix", older, 5) + logLine("c/fix", older, 5) + filler(5),
		"with another last field": filler(5) + strings.ReplaceAll(logLine("a/fix", older, 5)+logLine("b/fix", older, 5)+logLine("c/fix", newer, 5), "}\n", `,"z":1}`+"\n") + filler(5),
		"with spaces":             strings.ReplaceAll(filler(4)+wanted(5)+filler(6), `":`, `": `),
	} {
		var got []string
		dir, wrappers := stored(t, log), []proof.ID{newer, older}
		end := EndOfWrappers(dir, wrappers, day(5))
		for r, err := range (Search{RefEnds: []string{"fix"}}).AmongWrappers(dir, wrappers, end, func() bool { return false }) {
			if err == nil {
				got = append(got, r.Ref.Short())
			} else if !errors.Is(err, ErrDamaged) {
				t.Fatalf("%s: %v", name, err)
			}
		}
		if want := []string{"c/fix", "b/fix", "a/fix"}; !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestASearchEndsSoonAfterItHasFoundItsRecord(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat(logLine("x", "cc", 5), lookBack-1)
	dir := stored(t, logLine("far/fix", "cc", 5)+logLine("near/fix", "cc", 5)+filler+logLine("fix", "cc", 5)+filler+filler)
	var got []string
	for r, err := range (Search{RefEnds: []string{"fix"}}).AmongWrappers(dir, []proof.ID{"cc"}, backward.FromEnd, func() bool { return len(got) > 0 }) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, r.Ref.Short())
	}
	if want := []string{"fix", "near/fix"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAQueryPicksWhatParsingEveryLineWould(t *testing.T) {
	t.Parallel()
	names := []proof.RefName{"refs/heads/t", "refs/heads/main", "HEAD", "refs/heads/caf\u00e9", "refs/heads/caf\xe9", `refs/heads/a"b`, "refs/heads/a\u2028"}
	var records []Record
	for i, name := range slices.Concat(names, names) {
		records = append(records, Record{
			Ref: name, Old: proof.ID(fmt.Sprint(i)), Allowed: i%2 == 0, Witness: "refs/heads/main",
			Operator: []Operator{"Dev", "a/b", `"ref":"refs/heads/t"`}[i%3],
		})
	}
	lines, err := format(records, day(5))
	if err != nil {
		t.Fatal(err)
	}
	dir := stored(t, version1[:200]+"\n"+string(lines)+strings.ReplaceAll(string(lines), "\u00e9", `\u00e9`))
	all, err := readAll(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		for _, q := range []Query{{Refs: []proof.RefName{name}}, {Refs: []proof.RefName{name}, Refused: true}} {
			want := slices.DeleteFunc(slices.Clone(all.Records), func(r Record) bool { return !q.picks(r) })
			got, err := Read(t.Context(), dir, q, noRepository)
			if err != nil || len(want) == 0 || got.Damaged != 1 || !slices.EqualFunc(got.Records, want, func(a, b Record) bool { return a.Old == b.Old }) {
				t.Errorf("%+v: got %+v, %v; want %+v", q, got, err, want)
			}
		}
	}
}

func TestAQueryForARefStopsAtItsAge(t *testing.T) {
	t.Parallel()
	dir := stored(t, laterFormat+strings.Repeat(logLine("x", "cc", 4), 2*overshoot)+logLine("t", "cc", 5)+logLine("x", "cc", 5))
	log, err := Read(t.Context(), dir, Query{Refs: []proof.RefName{"refs/heads/t"}, Since: day(5)}, noRepository)
	if err != nil || len(log.Records) != 1 {
		t.Errorf("%+v, %v", log, err)
	}
}
