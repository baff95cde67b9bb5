// Package report writes a result in the forms that CI systems and code hosts show: Markdown for a pull request's comment,
// SARIF for its annotations, and JUnit for a page of tests. All three list the same problems, which are the result's vetoes
// and the residuals that are not tolerated.
package report

import (
	"io"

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
