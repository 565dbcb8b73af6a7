package soak

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"guard.example/guard/testrepos"
)

// verdict is what the model expects of one command.
type verdict struct {
	// judge is the first hook to see the change. It must refuse by itself, without leaning on the next one.
	judge, change string
	// proofs has an entry for each ref.
	proofs []proofs
}

func (v verdict) allowed() bool {
	return !slices.ContainsFunc(v.proofs, func(p proofs) bool { return len(p) == 0 })
}

// String names the first ref's cheapest proof, so a dearer one is counted only where all rested on it.
func (v verdict) String() string {
	outcome := "refused"
	if v.allowed() {
		outcome = v.proofs[0][0]
		if outcome == "content" && slices.Contains(v.proofs[0], "retained") {
			outcome = "retained"
		}
	}
	return fmt.Sprintf("%s, %s: %s", v.judge, v.change, outcome)
}

var (
	refusalLine = regexp.MustCompile(`(?m)^(remote: )?guard: refused to `)
	proofLine   = regexp.MustCompile(`guard: allowed to \w+ refs/\S+ \((\w+)\)`)
)

// judged compares what guard did with what it should have done.
func (m *model) judged(want verdict, got testrepos.Result) error {
	m.verdicts[want.String()]++
	refusal := refusalLine.FindStringSubmatch(got.Stderr)
	var problem error
	switch {
	case want.allowed() && refusal != nil:
		problem = errRefused
	case want.allowed() && got.Status != 0:
		problem = errAstray
	case want.allowed():
		for _, claim := range proofLine.FindAllStringSubmatch(got.Stderr, -1) {
			if !slices.Contains(want.proofs[0], claim[1]) {
				problem = errAllowed
			}
		}
	case got.Status == 0, refusal == nil, (refusal[1] != "") != (want.judge == "pre-receive"):
		problem = errAllowed
	}
	if problem != nil {
		return fmt.Errorf("%w: want %s %v, got:\n%s", problem, want, want.proofs, got.Output())
	}
	return nil
}

// tally counts verdicts by their names.
type tally map[string]int

func (t tally) String() string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t)) {
		fmt.Fprintf(&text, "\n%6d %s", t[name], name)
	}
	return text.String()
}
