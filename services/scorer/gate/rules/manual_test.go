package rules

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write the table of vetoes in docs/gate.md again")

const heading = "| Veto | When |\n|---|---|\n"

func TestTheManualListsEveryRule(t *testing.T) {
	all := slices.Concat(FirstRun, AfterTrials)
	slices.SortStableFunc(all, func(a, b Rule) int { return cmp.Compare(a.Kind, b.Kind) })
	var table strings.Builder
	table.WriteString(heading)
	for _, rule := range all {
		require.NotEmpty(t, rule.Doc)
		if rule.Kind != "" {
			fmt.Fprintf(&table, "| `%s` | %s |\n", rule.Kind, rule.Doc)
		}
	}

	const file = "../../../../docs/gate.md"
	page, err := os.ReadFile(file)
	require.NoError(t, err)
	written := regexp.MustCompile(regexp.QuoteMeta(heading) + `(\|.*\n)*`).FindString(string(page))
	require.NotEmpty(t, written)
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(strings.Replace(string(page), written, table.String(), 1)), 0o644))
		return
	}
	assert.Equal(t, table.String(), written, "Run make docs.")
}
