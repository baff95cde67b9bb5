package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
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
	// Output says which changed lines the tests ran, and has the actuator's explanation.
	Output string `xml:"system-out,omitempty"`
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

// junit writes each problem as a case that fails, each proof as one that passes, and what was not measured or confirmed as skipped.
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
		cases = append(cases, junitCase{Class: ruleUnmeasured, Name: u.Subject, Skipped: why})
	}
	for _, p := range unconfirmed(r) {
		why := &junitReason{Message: p.rule, Text: p.message}
		cases = append(cases, junitCase{Class: p.rule, Name: p.subject, Skipped: why})
	}

	suite := junitSuite{
		Name:     "pawl",
		Tests:    len(cases),
		Failures: failures,
		Skipped:  len(r.Unmeasured) + len(r.Unconfirmed),
		Cases:    cases,
		Output:   junitOutput(r),
	}
	data, err := xml.MarshalIndent(junitDocument{Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	return err
}

func junitOutput(r contracts.Result) string {
	text := strings.Join(append([]string{view.CoverageLine(r)}, view.MissedLines(r)...), "\nnot run: ")
	if words := view.Explanation(r); words.Text != "" {
		text += "\n\n" + words.Caption() + ":\n" + words.Text
	}
	return strings.TrimSpace(text)
}
