package install

import (
	"cmp"
	"encoding/xml"
	"os"
	"time"
)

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
		suite := junitSuite{
			junitCounts: checks.junitCounts(checks[0].Subject),
			ID:          id, Package: "guard", Timestamp: now, Hostname: cmp.Or(hostname, "localhost"),
		}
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
