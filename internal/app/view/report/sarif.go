package report

import (
	"encoding/json"
	"io"
	"net/url"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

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
