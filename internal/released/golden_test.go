package released

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"guard.example/guard/testrepos"
)

var update = flag.Bool("update", false, "rewrite the facts in testdata from the release's binaries")

// step is a line of shell in a golden file, and the facts below it.
//
// A line that starts with "> " prepares, and must work. One that starts with "$ " is a command whose result is pinned.
// Both run in a clone, whose origin is ../server.git. $zero is git's id for no object.
type step struct {
	line  string
	facts []string
}

// TestCommandsKeepTheirPromises lets the current binaries add to the facts, but neither drop nor change one.
func TestCommandsKeepTheirPromises(t *testing.T) {
	if *update {
		t.Skip("the golden files are being rewritten")
	}
	eachGoldenFile(t, func(t *testing.T, file string, golden []step) {
		wantAll(t, golden, play(t, file, golden, testrepos.Binaries()))
	})
}

// TestGoldenFilesAreTheReleases keeps anybody from fitting a golden file to a change.
func TestGoldenFilesAreTheReleases(t *testing.T) {
	testrepos.AnyGit(t)
	eachGoldenFile(t, func(t *testing.T, file string, golden []step) {
		released := play(t, file, golden, release(t))
		if *update {
			writeSteps(t, file, released)
			return
		}
		wantAll(t, golden, released)
		wantAll(t, released, golden)
	})
}

func wantAll(t *testing.T, want, have []step) {
	t.Helper()
	for i, s := range want {
		if lost := missing(s.facts, have[i].facts); len(lost) > 0 {
			t.Errorf("%s\nlacks:\n\t%s\nand has instead:\n\t%s", s.line, strings.Join(lost, "\n\t"), strings.Join(missing(have[i].facts, s.facts), "\n\t"))
		}
	}
}

func eachGoldenFile(t *testing.T, test func(t *testing.T, file string, golden []step)) {
	t.Helper()
	t.Parallel()
	files, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatalf("no golden files: %v", err)
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			t.Parallel()
			test(t, file, readSteps(t, file))
		})
	}
}

// play runs the steps with the binaries in a directory, and returns them with the facts that it found.
func play(t *testing.T, file string, steps []step, binaries string) (played []step) {
	t.Helper()
	w := testrepos.New(t)
	if filepath.Base(file) == "global.txt" {
		needConfigHooks(w)
	}
	w.Env = w.Env.With(newMachine(w, "bin", binaries).path())
	dev := w.Init("dev")
	dev.Sh(history)
	dev.Git("remote", "add", "origin", w.Publish(dev, "server.git").Dir)
	dev.Sh(`git fetch -q; git remote set-head origin main`)
	dev = dev.With("zero=" + strings.Repeat("0", len(dev.Tip("main"))))
	for _, s := range steps {
		s.facts = nil
		if command, pinned := strings.CutPrefix(s.line, "$ "); pinned {
			s.facts = facts(dev.Attempt(command))
		} else {
			dev.Sh(strings.TrimPrefix(s.line, "> "))
		}
		played = append(played, s)
	}
	return played
}

func readSteps(t *testing.T, file string) (steps []step) {
	t.Helper()
	content, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		line = strings.TrimSuffix(line, "\n")
		if fact, indented := strings.CutPrefix(line, "\t"); indented {
			last := &steps[len(steps)-1]
			last.facts = append(last.facts, fact)
		} else {
			steps = append(steps, step{line: line})
		}
	}
	return steps
}

func writeSteps(t *testing.T, file string, steps []step) {
	t.Helper()
	var content strings.Builder
	for _, s := range steps {
		content.WriteString(strings.Join(append([]string{s.line}, s.facts...), "\n\t") + "\n")
	}
	if err := os.WriteFile(file, []byte(content.String()), 0o644); err != nil {
		t.Fatal(err)
	}
}
