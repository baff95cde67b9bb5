// Package report writes a result in the forms that CI systems and code hosts show: Markdown for a pull request's comment,
// SARIF for its annotations, and JUnit for a page of tests. All three list the same problems, which are the result's vetoes
// and the residuals that are not tolerated.
package report

import (
	"cmp"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Format writes a result.
type Format func(io.Writer, contracts.Result) error

// Formats returns the formats by name.
func Formats() map[string]Format {
	return map[string]Format{"markdown": markdown, "sarif": sarif, "junit": junit}
}

// These rules are of what does not fail a change. Any other is the kind of a veto, or the class of a residual.
const (
	ruleUnmeasured  = "unmeasured"
	ruleUnconfirmed = "unconfirmed"
	ruleNotRun      = "not_covered"
)

// problem is something that a reviewer should look at, such as a veto or a target.
type problem struct {
	rule, subject, message, path string
	// lastLine is set only for a range.
	line, lastLine int
}

// problems returns what is in a result's way. A result that fails has at least one, so that no form of it looks clean.
func problems(r contracts.Result) (found []problem) {
	for _, v := range r.Vetoes {
		p := problem{rule: string(v.Kind), subject: v.Subject, message: v.Detail + expectations(r, v)}
		p.path, p.line = placeOfVeto(r, v)
		found = append(found, p)
	}
	found = append(found, targets(r)...)
	if len(found) == 0 && r.Outcome.ExitCode(false) != 0 {
		return []problem{{rule: string(r.Outcome), subject: "the gate", message: r.Detail}}
	}
	return found
}

// placeOfVeto returns the place of a vetoed test. For a test whose runner gives none, it is that of the changed expectation.
func placeOfVeto(r contracts.Result, v contracts.Veto) (path string, line int) {
	if v.Path != "" || r.Approval == nil {
		return v.Path, v.Line
	}
	change, _ := lists.Find(r.Approval.Changes, func(c contracts.TestChange) bool { return c.Subject == v.Subject })
	return change.Path, change.Line
}

// expectations returns lines that say how a vetoed test has changed and how to accept that, or "" if no approval covers it.
func expectations(r contracts.Result, v contracts.Veto) string {
	if r.Approval == nil {
		return ""
	}
	var lines []string
	for _, change := range r.Approval.Changes {
		if change.Subject == v.Subject {
			lines = append(lines, "Before: "+cmp.Or(change.Before, view.Nothing), "After: "+cmp.Or(change.After, view.Nothing))
		}
	}
	lines = append(lines, "To accept the changes to tests, judge the change again with --approve "+r.Approval.Digest)
	return "\n" + strings.Join(lines, "\n")
}

// targets returns the residuals that are not tolerated.
func targets(r contracts.Result) (found []problem) {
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
	return found
}

// unconfirmed returns what withholds verified. An entry that starts with a changed file, and perhaps a line, gets that place.
func unconfirmed(r contracts.Result) (found []problem) {
	for _, entry := range r.Unconfirmed {
		p := problem{rule: ruleUnconfirmed, subject: "the change", message: entry}
		place, detail, hasPlace := strings.Cut(entry, ": ")
		path, line := splitPlace(place)
		if hasPlace && (line > 0 || slices.Contains(r.Files, path)) {
			p = problem{rule: ruleUnconfirmed, subject: place, message: detail, path: path, line: line}
		}
		found = append(found, p)
	}
	return found
}

// splitPlace reads PATH:LINE. The line is 0 for any other text, which is all taken for the path.
func splitPlace(place string) (path string, line int) {
	colon := strings.LastIndex(place, ":")
	line, err := strconv.Atoi(place[colon+1:])
	if colon < 0 || err != nil {
		return place, 0
	}
	return place[:colon], line
}

// notRun returns each range of changed lines that no passing test ran.
func notRun(r contracts.Result) (found []problem) {
	if r.Coverage == nil {
		return nil
	}
	for _, file := range r.Coverage.Missed {
		for _, lines := range view.Ranges(file.Lines) {
			found = append(found, problem{
				rule:     ruleNotRun,
				subject:  file.Path + ":" + lines.String(),
				message:  "no passing test ran this changed code",
				path:     file.Path,
				line:     lines.First,
				lastLine: lines.Last,
			})
		}
	}
	return found
}
