package report

import (
	"encoding/json"
	"io"
	"net/url"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

type object = map[string]any

// sarifRules describes the rules that are Pawl's own. The classes of residuals are a domain's, and SARIF lets them go undescribed.
var sarifRules = []struct{ id, meaning string }{
	{string(contracts.Regression), "Something that worked before the change does not work now."},
	{string(contracts.TestLost), "A test that ran is gone, skipped or unreported."},
	{string(contracts.TestChanged), "A test expects something else than it did."},
	{string(contracts.TestWeakened), "An edited test no longer catches a fault that its original caught."},
	{string(contracts.Tampering), "The change interferes with the checks that judge it."},
	{string(contracts.Barrier), "The change does something that is not allowed in this workspace."},
	{string(contracts.Objection), "The adjudicating model objects to the change."},
	{ruleUnmeasured, "No check reached this changed file."},
	{ruleUnconfirmed, "No check can confirm this, so the change is not verified."},
	{ruleNotRun, "No passing test ran these changed lines."},
}

func sarifDriver() object {
	var rules []object
	for _, rule := range sarifRules {
		rules = append(rules, object{"id": rule.id, "shortDescription": object{"text": rule.meaning}})
	}
	return object{"name": "pawl", "rules": rules}
}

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
			unreached := problem{rule: ruleUnmeasured, subject: u.Subject, message: u.Detail, path: u.Subject}
			results = append(results, sarifResult(r, unreached, "warning"))
		}
	}
	for _, p := range unconfirmed(r) {
		results = append(results, sarifResult(r, p, "warning"))
	}
	for _, p := range notRun(r) {
		results = append(results, sarifResult(r, p, "note"))
	}
	properties := object{"id": r.ID, "outcome": r.Outcome}
	if r.Coverage != nil {
		properties["changedLines"] = r.Coverage.Changed
		properties["changedLinesRun"] = r.Coverage.Run
	}
	if r.Approval != nil {
		properties["approval"] = r.Approval.Digest
	}
	if words := view.Explanation(r); words.Text != "" {
		properties["summary"] = words.Text
		properties["summaryBy"] = r.SummaryBy
	}
	invocation := object{"executionSuccessful": r.Outcome != contracts.Errored, "toolExecutionNotifications": notices}
	run := object{
		"tool":        object{"driver": sarifDriver()},
		"results":     results,
		"invocations": []object{invocation},
		"properties":  properties,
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
	region := object{"startLine": max(p.line, 1)}
	if p.lastLine > 0 {
		region["endLine"] = p.lastLine
	}
	location := object{"artifactLocation": object{"uri": uri.String()}, "region": region}
	result["locations"] = []object{{"physicalLocation": location}}
	return result
}

// sarifMessage escapes square brackets, which SARIF reads as links, and braces, which it reads as placeholders.
// It escapes backslashes too, since one in the text would undo the escape of a bracket.
func sarifMessage(text string) object {
	escaper := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	return object{"text": escaper.Replace(view.Inert(text))}
}
