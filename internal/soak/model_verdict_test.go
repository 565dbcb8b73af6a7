package soak

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"guard.example/guard/testrepos"
)

// hook is one of the three that judge a change.
type hook string

const (
	inClone    hook = "reference-transaction"
	beforePush hook = "pre-push"
	onServer   hook = "pre-receive"
)

// verdict is what the model expects of one hook. A hook must refuse by itself, without leaning on the next one.
type verdict struct {
	judge   hook
	lasting refs
	changes []judgment
}

// judgment is an update with its proofs.
type judgment struct {
	update
	proofs
}

func (v verdict) mustAllow() bool {
	return !slices.ContainsFunc(v.changes, func(c judgment) bool { return len(c.certain) == 0 })
}

func (v verdict) mayAllow() bool {
	return !slices.ContainsFunc(v.changes, func(c judgment) bool { return len(c.possible) == 0 })
}

func (v verdict) action() string {
	switch first := v.changes[0]; {
	case !first.destructive():
		return "create or fast-forward"
	case first.new.commit == nil:
		return "delete"
	}
	return "rewrite"
}

// String names the first ref's cheapest proof, so a dearer one is counted only where all rested on it.
func (v verdict) String() string {
	outcome := "refused"
	if first := v.changes[0]; v.mustAllow() {
		outcome = first.certain[0]
		if first.restsOnPull {
			outcome += " by a pull ref"
		}
	} else if v.mayAllow() {
		outcome = "either"
	}
	return fmt.Sprintf("%s, %s: %s", v.judge, v.action(), outcome)
}

var (
	refusalLine = regexp.MustCompile(`(?m)^(remote: )?guard: refused to `)
	proofLine   = regexp.MustCompile(`guard: allowed to \w+ (refs/\S+) \((\w+)\)`)
)

// judged compares what guard did with the verdicts of the hooks in turn, and returns whether the change was made.
// A hook that has no verdict here must allow what the one before it allows.
func (m *model) judged(got testrepos.Result, verdicts ...verdict) (allowed bool, err error) {
	refusal := refusalLine.FindStringSubmatch(got.Stderr)
	for _, want := range verdicts {
		m.tally.Verdicts[want.String()]++
		switch refused := refusal != nil && (refusal[1] != "") == (want.judge == onServer); {
		case refused && want.mustAllow():
			return false, want.failed(errRefused, got)
		case refused && got.Status != 0:
			m.tally.Refusals++
			if cause := m.needless(want); cause != "" {
				m.tally.Needless[cause]++
			}
			return false, nil
		case refused, !want.mayAllow():
			return false, want.failed(errAllowed, got)
		}
	}
	want := verdicts[0]
	switch {
	case refusal != nil:
		return false, want.failed(errRefused, got)
	case got.Status != 0:
		return false, want.failed(errAstray, got)
	}
	for _, claim := range proofLine.FindAllStringSubmatch(got.Stderr, -1) {
		if !slices.ContainsFunc(want.changes, func(c judgment) bool { return c.ref == claim[1] && slices.Contains(c.possible, claim[2]) }) {
			return false, want.failed(errAllowed, got)
		}
	}
	return true, nil
}

func (v verdict) failed(problem error, got testrepos.Result) error {
	var why strings.Builder
	for _, c := range v.changes {
		why.WriteString(c.describe())
	}
	return fmt.Errorf("%w: want %s, got:\n%s%s", problem, v, got.Output(), &why)
}

// describe gives the oracle's words on each proof that it was asked about, and what a lease rests on.
func (c judgment) describe() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s: certain proofs: %v, possible: %v\n", c.ref, c.certain, c.possible)
	for _, reason := range c.reasons {
		text.WriteString(reason())
	}
	return text.String()
}
