// Package probe is how guard verify asks a hook whether it runs.
//
// A probe is the deletion of a branch that does not exist, so it can do no harm and takes the path of a real deletion
// through git and the shim. Every hook of guard refuses it with an answer that repeats the probe's random part, and
// neither keeps nor logs anything.
package probe

import (
	"crypto/rand"
	"strings"

	"guard.example/guard/internal/shim"
	"guard.example/guard/proof"
)

const prefix = string(proof.Branch) + "guard-probe-"

// Probe is the random part of a probe's name.
type Probe string

// New returns a probe that nobody has seen.
func New() Probe { return Probe(rand.Text()) }

// In returns the probe that an update is, if it is one.
func In(u proof.Update) (Probe, bool) {
	random, ok := strings.CutPrefix(string(u.Ref), prefix)
	return Probe(random), ok && u.Old == "" && u.Deletes()
}

// Ref returns the branch to delete.
func (p Probe) Ref() proof.RefName { return proof.RefName(prefix + string(p)) }

// Answer returns what the hook says, after "guard: ", when it refuses the probe.
func (p Probe) Answer(hook shim.Hook) string { return hook.Event() + " answers " + string(p) }
