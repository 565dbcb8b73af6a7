package install

import "encoding/xml"

// tally counts the cases under a JUnit element.
type tally struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	tally
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	tally
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    Aspect        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (c Coverage) tally(name string) tally { return tally{name, len(c), len(c.Gaps())} }

// JUnit returns the checks as JUnit XML: a suite for each subject, and a case for each check.
func (c Coverage) JUnit() ([]byte, error) {
	report := junitReport{tally: c.tally("guard verify")}
	for _, checks := range c.BySubject() {
		suite := junitSuite{tally: checks.tally(checks[0].Subject)}
		for _, check := range checks {
			entry := junitCase{Class: check.Subject, Name: check.Aspect}
			if check.Gap != nil {
				entry.Failure = &junitFailure{Message: check.Gap.Problem, Text: "repair: " + check.Gap.Repair}
			}
			suite.Cases = append(suite.Cases, entry)
		}
		report.Suites = append(report.Suites, suite)
	}
	document, err := xml.MarshalIndent(report, "", "  ")
	return []byte(xml.Header + string(document) + "\n"), err
}
