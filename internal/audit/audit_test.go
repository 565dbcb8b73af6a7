package audit

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"guard.example/guard/internal/git"
	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

func readAll(t *testing.T, dir state.Dir) (Log, error) {
	return Read(t.Context(), dir, Query{}, noRepository)
}

func noRepository() (*git.Repo, error) { return nil, errors.New("no repository") }

func stored(t *testing.T, content string) state.Dir {
	t.Helper()
	dir := state.In(t.TempDir())
	if err := dir.Write(logFile, []byte(content)); err != nil {
		t.Fatal(err)
	}
	return dir
}

// version1 is a line as the first release wrote it. Every later release must read it.
const version1 = `{"allowed":true,"kept":["aa","bb"],"level":"info","new":"","old":"aa","operator":"Dev <dev@example.com>",` +
	`"proof":"content","ref":"refs/heads/t","remote":"origin","reversible":true,"surface":"pre-push",` +
	`"timestamp":"2026-01-02T03:04:05.006Z","version":1,"witness":"refs/heads/main","wrapper":"cc"}` + "\n"

func TestFormatVersion1(t *testing.T) {
	t.Parallel()
	record := Record{
		Version: 1, Timestamp: time.Date(2026, 1, 2, 3, 4, 5, 6e6, time.UTC), Operator: "Dev <dev@example.com>", Surface: PrePush,
		Remote: "origin", Ref: "refs/heads/t", Old: "aa", Allowed: true, Proof: new(proof.Content), Witness: "refs/heads/main",
		Reversible: true, Kept: []proof.ID{"aa", "bb"}, Wrapper: "cc",
	}
	if line, err := format([]Record{record}, record.Timestamp); string(line) != version1 || err != nil {
		t.Errorf("wrote %s, %v", line, err)
	}
	if log, err := readAll(t, stored(t, version1)); err != nil || !reflect.DeepEqual(log, Log{Records: []Record{record}}) {
		t.Errorf("read %+v, %v", log, err)
	}
	if _, err := readAll(t, stored(t, `{"version":2}`)); err == nil {
		t.Error("a later format was read as this one")
	}
}

func TestWritersNeverMixAndATornLineHidesNothing(t *testing.T) {
	t.Parallel()
	dir := state.In(t.TempDir())
	if err := dir.Write(logFile, []byte(version1+version1[:50])); err != nil {
		t.Fatal(err)
	}
	var writers sync.WaitGroup
	for i := range 16 {
		writers.Go(func() {
			record := Record{Ref: proof.RefName(fmt.Sprint(i)), Reason: strings.Repeat("x", 100_000)}
			if err := Append(t.Context(), dir, record, record); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	log, err := readAll(t, dir)
	if err != nil || len(log.Records) != 33 || log.Damaged != 1 || log.Records[32].Ref != "refs/heads/t" {
		t.Errorf("%d records, %d damaged, %v", len(log.Records), log.Damaged, err)
	}
}

func TestReadingStopsAtWhatIsAskedFor(t *testing.T) {
	t.Parallel()
	// Whoever reaches the first line fails on its format.
	newer := strings.ReplaceAll(version1, "2026-01-02", "2026-02-02")
	dir := stored(t, `{"version":2}`+"\n"+strings.Repeat(version1, 2*overshoot)+newer+version1+newer)
	for want, q := range map[int]Query{20: {Limit: 20}, 2: {Since: time.Date(2026, 2, 1, 0, 0, 0, 0, time.UTC)}} {
		if log, err := Read(t.Context(), dir, q, noRepository); err != nil || len(log.Records) != want {
			t.Errorf("%+v: %d records, %v", q, len(log.Records), err)
		}
	}
	if _, err := Read(t.Context(), dir, Query{Refused: true, Limit: 1}, noRepository); err == nil {
		t.Error("the search for a refusal ended early")
	}
}

func FuzzLog(f *testing.F) {
	f.Add([]byte(version1[:90]), "reason\n")
	f.Fuzz(func(t *testing.T, debris []byte, reason string) {
		line, err := format([]Record{{Reason: reason, Ref: "last"}}, time.Now())
		if err != nil || bytes.Count(line, []byte("\n")) != 1 {
			t.Fatalf("wrote %q, %v", line, err)
		}
		log, err := readAll(t, stored(t, version1+string(debris)+"\n"+string(line)))
		if err == nil && (log.Records[0].Ref != "last" || log.Records[len(log.Records)-1].Old != "aa") {
			t.Fatalf("the debris hides a record: %+v", log)
		}
	})
}
