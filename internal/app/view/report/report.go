// Package report writes a result in the forms that CI systems and code hosts show.
package report

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"slices"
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

func problems(r contracts.Result) (found []problem) {
	residuals := slices.Clone(r.Obstacles)
	if r.Certificate != nil && len(residuals) == 0 {
		residuals = r.Certificate.Residuals
	}
	for _, v := range r.Vetoes {
		found = append(found, problem{string(v.Kind), v.Subject, v.Detail, v.Path, v.Line})
	}
	for _, target := range residuals {
		if !target.Tolerated {
			found = append(found, problem{target.Class, target.Subject, target.Message, target.Path, target.Line})
		}
	}
	if len(found) == 0 && r.Outcome.ExitCode(false) != 0 {
		found = []problem{{rule: string(r.Outcome), subject: "the gate", message: r.Detail}}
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
	var page strings.Builder
	fmt.Fprintf(&page, "## Pawl: %s\n\n", r.Outcome)
	if r.Detail != "" {
		page.WriteString(code(r.Detail) + "\n\n")
	}
	page.WriteString("| | Energy | Passed | Failed | Skipped | Blocked |\n|---|--:|--:|--:|--:|--:|\n")
	row := func(name string, energy float64, c contracts.Counts) {
		fmt.Fprintf(&page, "| %s | %g | %d | %d | %d | %d |\n", name, energy, c.Passed, c.Failed, c.Skipped, c.Blocked)
	}
	row("Base", r.Energy.Before, r.Tests.Before)
	if r.Delivered != nil {
		row("Change", r.Energy.After, r.Tests.After)
	}
	var faults []string
	for _, p := range problems(r) {
		faults = append(faults, p.rule+": "+p.subject+": "+p.message)
	}
	for _, section := range []struct {
		title   string
		entries []string
	}{
		{"In the way", faults}, {"Not measured", r.UnmeasuredLines()},
		{"Fixed", r.Fixed}, {"Witnesses", r.Witnesses}, {"Flaky", r.Flaky}, {"Tolerated", r.ToleratedLines()},
		{"Waived", r.Waivers}, {"Dependencies", r.Dependencies}, {"Notes", r.Notes},
	} {
		if len(section.entries) > 0 {
			fmt.Fprintf(&page, "\n### %s\n\n", section.title)
		}
		for _, entry := range section.entries {
			page.WriteString("- " + code(entry) + "\n")
		}
	}
	_, err := io.WriteString(w, page.String())
	return err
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
			results = append(results, sarifResult(r, problem{rule: "unmeasured", subject: u.Subject, message: u.Detail, path: u.Subject}, "warning"))
		}
	}
	invocation := object{"executionSuccessful": r.Outcome != contracts.Errored, "toolExecutionNotifications": notices}
	return json.NewEncoder(w).Encode(object{"version": "2.1.0", "runs": []object{{
		"tool": object{"driver": object{"name": "pawl"}}, "results": results,
		"invocations": []object{invocation}, "properties": object{"id": r.ID, "outcome": r.Outcome},
	}}})
}

func sarifResult(r contracts.Result, p problem, level string) object {
	result := object{"ruleId": p.rule, "level": level, "message": sarifMessage(p.subject + ": " + p.message)}
	if p.path != "" {
		result["locations"] = []object{{"physicalLocation": object{
			"artifactLocation": object{"uri": (&url.URL{Path: r.Workspace.Prefix + p.path}).String()},
			"region":           object{"startLine": max(p.line, 1)},
		}}}
	}
	return result
}

// sarifMessage escapes square brackets, which SARIF reads as links.
func sarifMessage(text string) object {
	return object{"text": strings.NewReplacer("[", `\[`, "]", `\]`).Replace(text)}
}

type junitFailure struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Failure *junitFailure `xml:"failure"`
	Skipped *junitFailure `xml:"skipped"`
}

func junit(w io.Writer, r contracts.Result) error {
	var cases []junitCase
	for _, p := range problems(r) {
		cases = append(cases, junitCase{Class: p.rule, Name: p.subject, Failure: &junitFailure{p.rule, p.message}})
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
		cases = append(cases, junitCase{Class: "unmeasured", Name: u.Subject, Skipped: &junitFailure{string(u.Kind), u.Detail}})
	}
	type suite struct {
		Name     string      `xml:"name,attr"`
		Tests    int         `xml:"tests,attr"`
		Failures int         `xml:"failures,attr"`
		Skipped  int         `xml:"skipped,attr"`
		Cases    []junitCase `xml:"testcase"`
	}
	data, err := xml.MarshalIndent(struct {
		XMLName xml.Name `xml:"testsuites"`
		Suite   suite    `xml:"testsuite"`
	}{Suite: suite{"pawl", len(cases), failures, len(r.Unmeasured), cases}}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, data)
	}
	return err
}
