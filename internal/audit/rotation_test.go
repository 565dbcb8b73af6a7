package audit

import (
	"os"
	"testing"
	"time"

	"guard.example/guard/internal/state"
)

func TestAWriterThatWaitsFollowsARotation(t *testing.T) {
	t.Parallel()
	for name, rotate := range map[string]func(path string) error{
		"rename":       func(path string) error { return os.Rename(path, path+".1") },
		"copytruncate": func(path string) error { return os.Truncate(path, 0) },
		"deletion":     os.Remove,
	} {
		dir := state.In(t.TempDir())
		if err := dir.Write(logFile, []byte(version1)); err != nil {
			t.Fatal(err)
		}
		other, err := dir.Lock(t.Context(), logFile)
		if err != nil {
			t.Fatal(err)
		}
		written := make(chan error)
		go func() { written <- Append(t.Context(), dir, Record{Ref: "after"}) }()
		time.Sleep(20 * time.Millisecond) // A writer that has not yet started passes too.
		if err := rotate(dir.Path(logFile)); err != nil {
			t.Fatal(err)
		}
		other.Close()
		if err := <-written; err != nil {
			t.Fatal(err)
		}
		if log, err := readAll(t, dir); err != nil || len(log.Records) != 1 || log.Records[0].Ref != "after" || log.Damaged != 0 {
			t.Errorf("%s: %+v, %v", name, log, err)
		}
	}
}
