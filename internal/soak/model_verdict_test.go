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

func (v verdict) mustAllow() bool {
	return !slices.ContainsFunc(v.proofs, func(p proofs) bool { return len(p.certain) == 0 })
}

func (v verdict) mayAllow() bool {
	return !slices.ContainsFunc(v.proofs, func(p proofs) bool { return len(p.possible) == 0 })
}

// String names the first ref's cheapest proof, so a dearer one is counted only where all rested on it.
func (v verdict) String() string {
	outcome := "refused"
	if v.mustAllow() {
		outcome = v.proofs[0].certain[0]
		if outcome == "content" && slices.Contains(v.proofs[0].certain, "retained") {
			outcome = "retained"
		}
	} else if v.mayAllow() {
		outcome = "either"
	}
	return fmt.Sprintf("%s, %s: %s", v.judge, v.change, outcome)
}

var (
	refusalLine = regexp.MustCompile(`(?m)^(remote: )?guard: refused to `)
	proofLine   = regexp.MustCompile(`guard: allowed to \w+ refs/\S+ \((\w+)\)`)
)

// judged compares what guard did with what it should have done, and returns whether the change was made.
func (m *model) judged(want verdict, got testrepos.Result) (allowed bool, err error) {
	m.verdicts[want.String()]++
	refusal := refusalLine.FindStringSubmatch(got.Stderr)
	allowed = want.mustAllow() || want.mayAllow() && refusal == nil
	var problem error
	switch {
	case allowed && refusal != nil:
		problem = errRefused
	case allowed && got.Status != 0:
		problem = errAstray
	case allowed:
		for _, claim := range proofLine.FindAllStringSubmatch(got.Stderr, -1) {
			if !slices.Contains(want.proofs[0].possible, claim[1]) {
				problem = errAllowed
			}
		}
	case got.Status == 0, refusal == nil, (refusal[1] != "") != (want.judge == "pre-receive"):
		problem = errAllowed
	}
	if problem == nil {
		return allowed, nil
	}
	var why strings.Builder
	for _, p := range want.proofs {
		fmt.Fprintf(&why, "possible proofs: %v\n%s", p.possible, strings.Join(p.reasons, ""))
	}
	return false, fmt.Errorf("%w: want %s, got:\n%s%s", problem, want, got.Output(), &why)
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
