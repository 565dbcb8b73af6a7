package soak

import (
	"flag"
	"fmt"
	"testing"

	"guard.example/guard/testrepos"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the seed of the model's first world")
	steps      = flag.Int("steps", 300, "how many steps the model takes in all")
	storySteps = flag.Int("story-steps", 150, "how many steps the model takes with whole histories")
)

// stepsPerWorld bounds a world's history, all of which is read after every step. A longer run takes the next seeds.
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

func runWorlds(t *testing.T, habits [][]step, steps int) {
	verdicts := tally{}
	for seed, left := *firstSeed, steps; left > 0; seed, left = seed+1, left-stepsPerWorld {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newModel(readableWorld(t), seed, verdicts)
			if err := m.run(habits, min(left, stepsPerWorld)); err != nil {
				t.Fatal(err)
			}
			m.server.Git("fsck", "--strict")
			for _, c := range m.clones {
				c.Git("fsck", "--strict")
			}
			t.Logf("%d steps; the server had %d tips and let one go %d times", m.steps, len(m.published), len(m.dropped))
		})
	}
	t.Log(verdicts)
}
