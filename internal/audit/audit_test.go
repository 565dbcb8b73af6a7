package audit

import (
	"bytes"
	"fmt"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"guard.example/guard/internal/state"
	"guard.example/guard/proof"
)

func all(Record) bool { return true }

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
	if log, err := parse(strings.NewReader(version1), all); err != nil || !reflect.DeepEqual(log, Log{Records: []Record{record}}) {
		t.Errorf("read %+v, %v", log, err)
	}
	if _, err := parse(strings.NewReader(`{"version":2}`), all); err == nil {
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
	log, err := Read(dir, all)
	if err != nil || len(log.Records) != 33 || log.Damaged != 1 || log.Records[32].Ref != "refs/heads/t" {
		t.Errorf("%d records, %d damaged, %v", len(log.Records), log.Damaged, err)
	}
}

func FuzzLog(f *testing.F) {
	f.Add([]byte(version1[:90]), "reason\n")
	f.Fuzz(func(t *testing.T, debris []byte, reason string) {
		line, err := format([]Record{{Reason: reason, Ref: "last"}}, time.Now())
		if err != nil || bytes.Count(line, []byte("\n")) != 1 {
			t.Fatalf("wrote %q, %v", line, err)
		}
		log, err := parse(strings.NewReader(version1+string(debris)+"\n"+string(line)), all)
		if err == nil && (log.Records[0].Ref != "last" || log.Records[len(log.Records)-1].Old != "aa") {
			t.Fatalf("the debris hides a record: %+v", log)
		}
	})
}
