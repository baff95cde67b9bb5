package python

import (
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

var fixers = []language.Fixer{
	{Name: "ruff's fixes", Classes: []string{language.Lint}, Mend: applyRuffFixes},
	{Name: "ruff format", Classes: []string{language.Format}, Run: language.Command("ruff", "format", "--no-cache")},
}

// applyRuffFixes has ruff mend the targets' files, but for what they break of rules that no target is about.
func applyRuffFixes(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) error {
	files := language.FilesOf(targets)
	var others []string
	lines := sense.Lines{Take: func(line []byte) {
		var finding struct{ Code string }
		err := json.Unmarshal(line, &finding)
		isTarget := slices.ContainsFunc(targets, func(r contracts.Residual) bool { return strings.HasPrefix(r.Message, finding.Code+": ") })
		if err == nil && !isTarget && !slices.Contains(syntaxCodes, finding.Code) {
			others = append(others, finding.Code)
		}
	}}
	listing := language.OnFiles(site, dir, files, "ruff", "check", "--no-cache", "--no-fix", "--output-format=json-lines")
	listing.Stdout = &lines
	if _, err := site.Run(ctx, listing); err != nil {
		return err
	}
	lines.Flush()
	fixing := []string{"ruff", "check", "--no-cache", "--fix-only", "--no-unsafe-fixes"}
	if len(others) > 0 {
		fixing = append(fixing, "--unfixable="+strings.Join(lists.SortedSet(others), ","))
	}
	return language.Command(fixing...)(ctx, site, dir, files)
}

// syntaxCodes are what the releases of ruff call a file that does not parse. They name no rule.
var syntaxCodes = []string{"", "E999", "invalid-syntax"}
