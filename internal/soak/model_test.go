package soak

import (
	"flag"
	"fmt"
	"testing"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the model's first world")
	steps     = flag.Int("steps", 300, "how many steps the model takes in all")
)

// stepsPerWorld bounds a world's history, all of which is read after every step. A longer run takes the next seeds.
const stepsPerWorld = 500

func TestModel(t *testing.T) {
	t.Parallel()
	verdicts := tally{}
	for seed, left := *firstSeed, *steps; left > 0; seed, left = seed+1, left-stepsPerWorld {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := newModel(readableWorld(t), seed, verdicts)
			if err := m.run(min(left, stepsPerWorld)); err != nil {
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
