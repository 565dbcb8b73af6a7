package install

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"os"
	"slices"
	"time"

	"guard.example/guard/install/internal/verify"
	"guard.example/guard/internal/git"
)

// Aspect is what a check is about: a hook, by the name of its event, or something that the hooks rely on.
type Aspect string

// Check is one thing that verify has tried.
type Check struct {
	// Subject is the work tree, repository or remote that was tried.
	Subject string `json:"subject"`
	Aspect  Aspect `json:"check"`
	// Gap is nil if all is well.
	Gap *Gap `json:"gap"`
	// Note is what is worth knowing although it is no gap.
	Note string `json:"note,omitempty"`
	// Skipped is set if the target does not cover the subject, so that nothing was tried. The note then has the words.
	Skipped SkipCode `json:"skipped,omitempty"`
}

// SkipCode says why a repository under a server's path is not that server's.
type SkipCode string

// The values are shown to users.
const (
	HasWorkTree SkipCode = "has_work_tree"
	Elsewhere   SkipCode = "elsewhere"
	InForge     SkipCode = "in_forge"
	Unreadable  SkipCode = "unreadable"
)

// Gap is a way in which work could be lost.
type Gap struct {
	Problem string `json:"problem"`
	// Repair is a command where one will do, and otherwise an instruction.
	Repair string `json:"repair"`
}

// Coverage is all that verify has tried.
type Coverage []Check

// coverageOf names the subject of a report.
func coverageOf(subject string, report verify.Report) (coverage Coverage) {
	for _, check := range report {
		coverage = append(coverage, Check{Subject: subject, Aspect: Aspect(check.Aspect), Gap: (*Gap)(check.Gap)})
	}
	return coverage
}

// Gaps returns the checks that failed.
func (c Coverage) Gaps() Coverage {
	return slices.DeleteFunc(slices.Clone(c), func(check Check) bool { return check.Gap == nil })
}

// SplitSkipped keeps what was not tried from passing for something that was.
func (c Coverage) SplitSkipped() (tried, skipped Coverage) {
	for _, check := range c {
		if check.Skipped == "" {
			tried = append(tried, check)
		} else {
			skipped = append(skipped, check)
		}
	}
	return tried, skipped
}

// BySubject splits the checks into runs that share a subject.
func (c Coverage) BySubject() []Coverage {
	var runs []Coverage
	for i, check := range c {
		if i == 0 || check.Subject != c[i-1].Subject {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], check)
	}
	return runs
}

// verifyEach verifies many repositories. One that cannot be looked at is a gap, and does not hide the rest.
func (h Host) verifyEach(ctx context.Context, dirs []string, check func(dir string) (Coverage, error)) (Coverage, error) {
	found, busy := make([]Coverage, len(dirs)), make([]error, len(dirs))
	err := h.each(ctx, len(dirs), func(i int) error {
		var err error
		if found[i], err = check(dirs[i]); errors.Is(err, git.ErrBusy) {
			busy[i] = err
		} else if err != nil {
			gap := &Gap{Problem: err.Error(), Repair: "mend the repository, or run guard as a user who can write it"}
			found[i] = Coverage{{Subject: dirs[i], Aspect: Aspect(verify.Repository), Gap: gap}}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(found...), errors.Join(busy...)
}

// junitCounts counts the cases under a JUnit element.
type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	// Errors is always zero: what cannot be tried is a gap, or else there is no report.
	Errors int `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

// junitSuite has all that Ant's schema requires, in its order. Checks are not timed, so each time is zero.
type junitSuite struct {
	junitCounts
	ID         int         `xml:"id,attr"`
	Package    string      `xml:"package,attr"`
	Timestamp  string      `xml:"timestamp,attr"`
	Hostname   string      `xml:"hostname,attr"`
	Time       int         `xml:"time,attr"`
	Properties struct{}    `xml:"properties"`
	Cases      []junitCase `xml:"testcase"`
	Stdout     string      `xml:"system-out"`
	Stderr     string      `xml:"system-err"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    Aspect        `xml:"name,attr"`
	Time    int           `xml:"time,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (c Coverage) junitCounts(name string) junitCounts {
	return junitCounts{Name: name, Tests: len(c), Failures: len(c.Gaps())}
}

// JUnit returns the checks as JUnit XML: a suite for each subject, and a case for each check.
func (c Coverage) JUnit() ([]byte, error) {
	report := junitReport{junitCounts: c.junitCounts("guard verify")}
	hostname, _ := os.Hostname() // The schema says what to write if there is none.
	now := time.Now().UTC().Format("2006-01-02T15:04:05")
	for id, checks := range c.BySubject() {
		suite := junitSuite{junitCounts: checks.junitCounts(checks[0].Subject), ID: id, Package: "guard", Timestamp: now, Hostname: cmp.Or(hostname, "localhost")}
		for _, check := range checks {
			entry := junitCase{Class: check.Subject, Name: check.Aspect}
			if check.Gap != nil {
				entry.Failure = &junitFailure{Type: "gap", Message: check.Gap.Problem, Text: "repair: " + check.Gap.Repair}
			}
			suite.Cases = append(suite.Cases, entry)
		}
		report.Suites = append(report.Suites, suite)
	}
	document, err := xml.MarshalIndent(report, "", "  ")
	return []byte(xml.Header + string(document) + "\n"), err
}
