package report

import (
	"encoding/xml"
	"fmt"
	"io"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

type junitDocument struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string       `xml:"classname,attr"`
	Name    string       `xml:"name,attr"`
	Failure *junitReason `xml:"failure"`
	Skipped *junitReason `xml:"skipped"`
}

// junitReason says why a case failed or was skipped.
type junitReason struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// junit writes each problem as a case that fails, each proof as one that passes, and what was not measured as skipped.
func junit(w io.Writer, r contracts.Result) error {
	var cases []junitCase
	for _, p := range problems(r) {
		why := &junitReason{Message: p.rule, Text: p.message}
		cases = append(cases, junitCase{Class: p.rule, Name: p.subject, Failure: why})
	}
	failures := len(cases)
	if failures == 0 {
		cases = append(cases, junitCase{Class: "gate", Name: string(r.Outcome)})
	}
	for _, name := range r.Fixed {
		cases = append(cases, junitCase{Class: "fixed", Name: name})
	}
	for _, name := range r.Witnesses {
		cases = append(cases, junitCase{Class: "witness", Name: name})
	}
	for _, u := range r.Unmeasured {
		why := &junitReason{Message: string(u.Kind), Text: u.Detail}
		cases = append(cases, junitCase{Class: "unmeasured", Name: u.Subject, Skipped: why})
	}

	suite := junitSuite{Name: "pawl", Tests: len(cases), Failures: failures, Skipped: len(r.Unmeasured), Cases: cases}
	data, err := xml.MarshalIndent(junitDocument{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}
