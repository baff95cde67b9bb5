package option

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write docs/options.md again")

const introduction = `# Options

These flags choose a goal's settings. The flag ~--max-turns~ has the variable ~PAWL_MAX_TURNS~ and the key ~max_turns~, and so on.
[Configuration](configuration.md) says which of those wins. ~make docs~ writes this page from the table in ~internal/config/option~.

The last two columns say whether a workspace's ~pawl.toml~ can set the option, and what a goal that comes over a bus may do with it.
`

func TestTheManualsPageFollowsFromTheTable(t *testing.T) {
	var page strings.Builder
	page.WriteString(strings.ReplaceAll(introduction, "~", "`"))
	for _, group := range Groups() {
		fmt.Fprintf(&page, "\n## %s\n\n| Flag | Meaning | Default | In `pawl.toml` | On a bus |\n|---|---|---|---|---|\n", group)
		for _, row := range Table {
			if row.Group == group {
				page.WriteString(lineOf(row))
			}
		}
	}
	const file = "../../../docs/options.md"
	if *update {
		require.NoError(t, os.WriteFile(file, []byte(page.String()), 0o644))
	}
	written, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, page.String(), string(written), "Run make docs.")
}

var (
	placeholder      = regexp.MustCompile("`([^`]+)`")
	describedDefault = regexp.MustCompile(` \(default:? (.*)\)$`)
	freedoms         = map[Freedom]string{OperatorOnly: "The operator's alone", MayTighten: "Only tighten", MayChoose: "Choose"}
)

func lineOf(row Option) string {
	usage := "--" + row.Name
	if found := placeholder.FindStringSubmatch(row.Help); found != nil {
		usage += " " + strings.ToUpper(found[1])
	}
	standard := row.Default()
	if found := describedDefault.FindStringSubmatch(row.Help); found != nil {
		standard = found[1]
	}
	phrase := strings.NewReplacer("`", "", "*", "`*`").Replace(describedDefault.ReplaceAllString(row.Help, ""))
	meaning := strings.ToUpper(phrase[:1]) + phrase[1:] + "."
	if bounded, isNumber := row.Value.(interface{ showMost() string }); isNumber && bounded.showMost() != "" {
		meaning += " It is at most " + bounded.showMost() + "."
	}
	inWorkspace := "No"
	if row.InWorkspace {
		inWorkspace = "Yes"
	}
	meaning = strings.TrimSpace(meaning + " " + row.More)
	return fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", usage, meaning, standard, inWorkspace, freedoms[row.Client])
}
