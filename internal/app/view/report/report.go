// Package report writes a result in the forms that CI systems and code hosts show: Markdown for a pull request's comment,
// SARIF for its annotations, and JUnit for a page of tests. All three list the same problems, which are the result's vetoes
// and the residuals that are not tolerated.
package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Format writes a result.
type Format func(io.Writer, contracts.Result) error

// Formats returns the formats by name.
func Formats() map[string]Format {
	return map[string]Format{"markdown": markdown, "sarif": sarif, "junit": junit}
}

// problem is a veto or a target that stands between a result and a hard pass.
type problem struct {
	rule, subject, message, path string
	line                         int
}

// problems returns what is in a result's way. A result that fails has at least one, so that no form of it looks clean.
func problems(r contracts.Result) (found []problem) {
	for _, v := range r.Vetoes {
		found = append(found, problem{rule: string(v.Kind), subject: v.Subject, message: v.Detail, path: v.Path, line: v.Line})
	}
	// What stopped the last candidate says more than what is wrong with the checkpoint.
	residuals := r.Obstacles
	if len(residuals) == 0 && r.Certificate != nil {
		residuals = r.Certificate.Residuals
	}
	for _, target := range residuals {
		if target.Tolerated {
			continue
		}
		found = append(found, problem{
			rule:    target.Class,
			subject: target.Subject,
			message: target.Message,
			path:    target.Path,
			line:    target.Line,
		})
	}
	if len(found) == 0 && r.Outcome.ExitCode(false) != 0 {
		return []problem{{rule: string(r.Outcome), subject: "the gate", message: r.Detail}}
	}
	return found
}

// code keeps text from being read as Markdown or HTML, or as orders to a terminal.
func code(text string) string {
	text = view.Inert(strings.Join(strings.Fields(text), " "))
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

func markdown(w io.Writer, r contracts.Result) error {
	page := new(strings.Builder)
	fmt.Fprintf(page, "## Pawl: %s\n\n", r.Outcome)
	if r.Detail != "" {
		page.WriteString(code(r.Detail) + "\n\n")
	}
	page.WriteString("| | Energy | Passed | Failed | Skipped | Blocked |\n|---|--:|--:|--:|--:|--:|\n")
	writeRow(page, "Base", r.Energy.Before, r.Tests.Before)
	if r.Delivered != nil {
		writeRow(page, "Change", r.Energy.After, r.Tests.After)
	}

	var inTheWay []string
	for _, p := range problems(r) {
		inTheWay = append(inTheWay, p.rule+": "+p.subject+": "+p.message)
	}
	writeSection(page, "In the way", inTheWay)
	writeSection(page, "Not measured", r.UnmeasuredLines())
	writeSection(page, "Fixed", r.Fixed)
	writeSection(page, "Witnesses", r.Witnesses)
	writeSection(page, "Flaky", r.Flaky)
	writeSection(page, "Tolerated", r.ToleratedLines())
	writeSection(page, "Waived", r.Waivers)
	writeSection(page, "Dependencies", r.Dependencies)
	writeSection(page, "Notes", r.Notes)
	_, err := io.WriteString(w, page.String())
	return err
}

func writeRow(page *strings.Builder, name string, energy float64, c contracts.Counts) {
	fmt.Fprintf(page, "| %s | %g | %d | %d | %d | %d |\n", name, energy, c.Passed, c.Failed, c.Skipped, c.Blocked)
}

// writeSection writes a list under its title, unless it is empty.
func writeSection(page *strings.Builder, title string, entries []string) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(page, "\n### %s\n\n", title)
	for _, entry := range entries {
		page.WriteString("- " + code(entry) + "\n")
	}
}

type object = map[string]any

func sarif(w io.Writer, r contracts.Result) error {
	results := []object{}
	for _, p := range problems(r) {
		results = append(results, sarifResult(r, p, "error"))
	}
	// What was not measured mostly has no place in a file, so it is the run's own notice.
	notices := []object{}
	for _, u := range r.Unmeasured {
		notices = append(notices, object{"level": "warning", "descriptor": object{"id": u.Kind}, "message": sarifMessage(u.String())})
		if u.Kind == contracts.NotReached {
			unreached := problem{rule: "unmeasured", subject: u.Subject, message: u.Detail, path: u.Subject}
			results = append(results, sarifResult(r, unreached, "warning"))
		}
	}
	invocation := object{"executionSuccessful": r.Outcome != contracts.Errored, "toolExecutionNotifications": notices}
	run := object{
		"tool":        object{"driver": object{"name": "pawl"}},
		"results":     results,
		"invocations": []object{invocation},
		"properties":  object{"id": r.ID, "outcome": r.Outcome},
	}
	return json.NewEncoder(w).Encode(object{"version": "2.1.0", "runs": []object{run}})
}

func sarifResult(r contracts.Result, p problem, level string) object {
	result := object{"ruleId": p.rule, "level": level, "message": sarifMessage(p.subject + ": " + p.message)}
	if p.path == "" {
		return result
	}
	// A code host wants paths that start at the top of the repository.
	uri := &url.URL{Path: r.Workspace.Prefix + p.path}
	location := object{
		"artifactLocation": object{"uri": uri.String()},
		"region":           object{"startLine": max(p.line, 1)},
	}
	result["locations"] = []object{{"physicalLocation": location}}
	return result
}

// sarifMessage escapes square brackets, which SARIF reads as links.
func sarifMessage(text string) object {
	return object{"text": strings.NewReplacer("[", `\[`, "]", `\]`).Replace(text)}
}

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
