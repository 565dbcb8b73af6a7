package soak

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"runtime/debug"
	"testing"

	"guard.example/guard/testrepos"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the seed of the model's first world")
	steps      = flag.Int("steps", 350, "how many steps the model takes in all")
	storySteps = flag.Int("story-steps", 150, "how many steps the model takes with whole histories")
	tallyFile  = flag.String("tally", "", "a file to which each world of the model adds its tally, and whose sum is logged")
)

// stepsPerWorld bounds a world's history, and so the cost of a step. A longer run takes the next seeds.
const stepsPerWorld = 500

func TestModel(t *testing.T) {
	t.Parallel()
	runWorlds(t, habits, *steps)
}

func TestModelWithStories(t *testing.T) {
	testrepos.AnyGit(t)
	t.Parallel()
	runWorlds(t, storyHabits, *storySteps)
}

// runWorlds runs as many worlds at once as -parallel allows. One that fails stops no other.
func runWorlds(t *testing.T, habits [][]step, steps int) {
	tallies := cmp.Or(*tallyFile, filepath.Join(t.TempDir(), "tally"))
	for seed, left := *firstSeed, steps; left > 0; seed, left = seed+1, left-stepsPerWorld {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			runWorld(t, newModel(readableWorld(t), seed), habits, min(left, stepsPerWorld), tallies)
		})
	}
	t.Cleanup(func() {
		if sum, err := sumTallies(tallies); err == nil {
			t.Log(sum)
		} else if steps > 0 {
			t.Error(err)
		}
	})
}

func runWorld(t *testing.T, m *model, habits [][]step, steps int, tallies string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("step %d: %v\n%s", m.steps, cause, debug.Stack())
		}
		if m.tally.Worlds, m.tally.Steps = 1, m.steps; t.Failed() {
			m.tally.Failed = 1
		}
		if err := m.tally.appendTo(tallies); err != nil {
			t.Error(err)
		}
	}()
	if err := m.run(habits, steps); err != nil {
		t.Fatal(err)
	}
	m.server.Git("fsck", "--strict")
	for _, c := range m.clones {
		c.Git("fsck", "--strict")
	}
	t.Logf("%d steps; the server had %d tips and let one go %d times", m.steps, len(m.published), len(m.dropped))
}
