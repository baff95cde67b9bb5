package report

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

type object = map[string]any

const sarifSchema = "https://json.schemastore.org/sarif-2.1.0.json"

// meanings describes the rules that are Pawl's own. Any other is a class of a domain's findings, or an outcome.
var meanings = map[string]string{
	string(contracts.Regression):   "Something that worked before the change does not work now.",
	string(contracts.TestLost):     "A test that ran is gone, skipped or unreported.",
	string(contracts.TestChanged):  "A test expects something else than it did.",
	string(contracts.TestWeakened): "An edited test no longer catches a fault that its original caught.",
	string(contracts.Tampering):    "The change interferes with the checks that judge it.",
	string(contracts.Barrier):      "The change does something that is not allowed in this workspace.",
	string(contracts.Objection):    "The adjudicating model objects to the change.",
	ruleUnmeasured:                 "No check reached this changed file.",
	ruleUnconfirmed:                "No check can confirm this, so the change is not verified.",
	ruleNotRun:                     "No passing test ran these changed lines.",
}

// sarifDriver describes Pawl's own rules and those of some marks, with all three of the texts that GitHub requires.
func sarifDriver(marks []Mark) object {
	ids := slices.Collect(maps.Keys(meanings))
	for _, mark := range marks {
		ids = append(ids, mark.Rule)
	}
	var rules []object
	for _, id := range lists.SortedSet(ids) {
		meaning := object{"text": cmp.Or(meanings[id], "The change does not pass the project's checks.")}
		rules = append(rules, object{"id": id, "shortDescription": meaning, "fullDescription": meaning, "help": meaning})
	}
	return object{"name": "pawl", "rules": rules}
}

func sarif(w io.Writer, r contracts.Result) error {
	marks := Marks(r)
	results := []object{}
	for _, mark := range marks {
		// GitHub refuses the whole file if one result has no place.
		mark.Path = cmp.Or(mark.Path, placeOfWhole(r))
		results = append(results, sarifResult(mark))
	}
	// What was not measured mostly has no place in a file, so it is the run's own notice.
	notices := []object{}
	for _, u := range r.Unmeasured {
		notices = append(notices, object{"level": Warning, "descriptor": object{"id": u.Kind}, "message": sarifMessage(u.String())})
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
		"tool":        object{"driver": sarifDriver(marks)},
		"results":     results,
		"invocations": []object{invocation},
		"properties":  properties,
	}
	return json.NewEncoder(w).Encode(object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{run}})
}

// placeOfWhole returns the file at which to show what is about the whole change. That is a changed one if the result names any.
func placeOfWhole(r contracts.Result) string {
	if len(r.Files) > 0 {
		return r.Workspace.Prefix + r.Files[0]
	}
	return r.Workspace.Prefix + config.WorkspaceFile
}

func sarifResult(mark Mark) object {
	uri := &url.URL{Path: mark.Path}
	region := object{"startLine": mark.Line, "endLine": mark.LastLine}
	location := object{"artifactLocation": object{"uri": uri.String()}, "region": region}
	return object{
		"ruleId":    mark.Rule,
		"level":     mark.Level,
		"message":   sarifMessage(mark.Message),
		"locations": []object{{"physicalLocation": location}},
	}
}

// sarifMessage escapes square brackets, which SARIF reads as links, and braces, which it reads as placeholders.
// It escapes backslashes too, since one in the text would undo the escape of a bracket.
func sarifMessage(text string) object {
	escaper := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")
	return object{"text": escaper.Replace(view.Inert(text))}
}
