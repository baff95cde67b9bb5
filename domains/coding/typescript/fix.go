package typescript

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

var eslintFixer = language.Fixer{Name: "eslint's fixes", Classes: []string{language.Lint}, Mend: applyEslintFixes}

// applyEslintFixes has eslint mend the targets' files. Left to itself it would also mend its warnings, which most projects live with.
func applyEslintFixes(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) error {
	files := language.FilesOf(targets)
	var stdout sense.Document
	listing := language.OnFiles(site, dir, files, "eslint", "--format=json")
	listing.Stdout = &stdout
	if _, err := site.Run(ctx, listing); err != nil {
		return err
	}
	printed, err := stdout.Bytes()
	if err != nil {
		return err
	}
	// A plug-in may print before the report, which is the last line.
	printed = bytes.TrimSpace(printed)
	var results []eslintResult
	if err := json.Unmarshal(printed[bytes.LastIndexByte(printed, '\n')+1:], &results); err != nil {
		return nil //nolint:nilerr // What eslint cannot read is left to the model.
	}
	return language.Command(eslintFixCommand(results, targets)...)(ctx, site, dir, files)
}

// eslintFixCommand turns off each rule that is broken and that no target is about.
func eslintFixCommand(results []eslintResult, targets []contracts.Residual) []string {
	var others []string
	hasWarningTarget := false
	for _, result := range results {
		for _, m := range result.Messages {
			start := strings.TrimPrefix(m.RuleID+": "+m.Message, ": ")
			if m.RuleID != "" {
				start = m.RuleID + ": "
			}
			isTarget := slices.ContainsFunc(targets, func(r contracts.Residual) bool { return strings.HasPrefix(r.Message, start) })
			hasWarningTarget = hasWarningTarget || (isTarget && m.Severity == eslintWarning)
			if !isTarget && m.RuleID != "" {
				others = append(others, m.RuleID)
			}
		}
	}
	command := []string{"eslint", "--fix"}
	if !hasWarningTarget {
		command = append(command, "--quiet")
	}
	for _, rule := range lists.SortedSet(others) {
		command = append(command, "--rule", string(contracts.JSONOf(map[string]string{rule: "off"})))
	}
	if len(others) > 0 {
		// A comment that suppresses one of those rules now seems unused, and must not be mended away.
		command = append(command, "--fix-type", "problem,suggestion,layout")
	}
	return command
}
