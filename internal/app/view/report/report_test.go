package report

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

var needsApproval = contracts.Result{
	ID:      "g",
	Outcome: contracts.Rejected,
	Ended:   time.Unix(1, 0),
	Vetoes: []contracts.Veto{
		{Kind: contracts.TestWeakened, Subject: "a", Detail: "it misses a fault"},
		{Kind: contracts.TestWeakened, Subject: "b", Detail: "it misses a fault"},
	},
	Approval: &contracts.Approval{Digest: "0123456789abcdef", Changes: []contracts.TestChange{
		{Kind: contracts.TestWeakened, Subject: "a", Before: "```\n</td>\\[x](y) {0}"},
		{Kind: contracts.TestWeakened, Subject: "b", Before: "```\n</td>\\[x](y) {0}"},
	}},
}

var partlyRun = contracts.Result{
	Outcome:   contracts.Unproven,
	Workspace: contracts.Workspace{Prefix: "shop/"},
	Findings: contracts.Findings{
		Files:       []string{"tax.py"},
		Unconfirmed: []string{"tax.py:3: it asks whether it is under test", "bibliography entry: knuth"},
		Coverage:    &contracts.Coverage{Changed: 14, Run: 12, Missed: []contracts.FileLines{{Path: "tax.py", Lines: []int{40, 41}}}},
	},
}

func written(t *testing.T, format Format, r contracts.Result) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, format(&text, r))
	return text.String()
}

func TestMarkdownShowsASharedEditOnceAndAsText(t *testing.T) {
	page := written(t, markdown, needsApproval)
	assert.Contains(t, page, "- 2 times: ` test_weakened: it misses a fault `\n  - ` a `\n  - ` b `\n")
	assert.Contains(t, page, "<td>\n\n````\n```\n</td>\\[x](y) {0}\n````\n\n</td><td>\n\n(nothing)\n")
	assert.Equal(t, 1, strings.Count(page, "<table>"))
	assert.Contains(t, page, "` --approve 0123456789abcdef `")
	assert.Contains(t, page, "` pawl approve g `")
}

func TestMarkdownAndJUnitSayWhatDidNotRunOrIsUnconfirmed(t *testing.T) {
	for _, format := range []Format{markdown, junit} {
		text := written(t, format, partlyRun)
		for _, want := range []string{"passing tests ran 12 of 14 changed lines", "tax.py:40-41", "tax.py:3", "under test"} {
			assert.Contains(t, text, want)
		}
		assert.NotContains(t, text, "<failure")
	}
}

func TestSARIFPlacesWhatDidNotRunOrIsUnconfirmed(t *testing.T) {
	var log struct {
		Runs []struct{ Results json.RawMessage }
	}
	require.NoError(t, json.Unmarshal([]byte(written(t, sarif, partlyRun)), &log))
	assert.JSONEq(t, `[
		{"ruleId": "unconfirmed", "level": "warning", "message": {"text": "tax.py:3: it asks whether it is under test"},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "shop/tax.py"}, "region": {"startLine": 3, "endLine": 3}}}]},
		{"ruleId": "unconfirmed", "level": "warning", "message": {"text": "the change: bibliography entry: knuth"},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "shop/tax.py"}, "region": {"startLine": 1, "endLine": 1}}}]},
		{"ruleId": "not_covered", "level": "note", "message": {"text": "tax.py:40-41: no passing test ran this changed code"},
		 "locations": [{"physicalLocation": {"artifactLocation": {"uri": "shop/tax.py"}, "region": {"startLine": 40, "endLine": 41}}}]}
	]`, string(log.Runs[0].Results))
}

func TestSARIFKeepsATestsTextFromBecomingALinkOrAPlaceholder(t *testing.T) {
	log := written(t, sarif, needsApproval)
	assert.Contains(t, log, `\\\\\\[x\\](y) {{0}}`)
	assert.Contains(t, log, `"id":"test_weakened"`)
	assert.Contains(t, log, "--approve 0123456789abcdef")
}

// The rules are those of GitHub's page "SARIF support for code scanning".
func TestSARIFHasAllThatGitHubRequires(t *testing.T) {
	type text struct{ Text string }
	failedCommand := contracts.Residual{Class: contracts.AcceptanceClass, Subject: "accept-1", Message: "it fails"}
	for _, r := range []contracts.Result{
		needsApproval,
		partlyRun,
		{Outcome: contracts.Rejected, Obstacles: []contracts.Residual{failedCommand}},
		{Outcome: contracts.Errored, Detail: "go is not installed"},
	} {
		var log struct {
			Schema string `json:"$schema"`
			Runs   []struct {
				Tool struct {
					Driver struct {
						Rules []struct {
							ID                                      string
							ShortDescription, FullDescription, Help text
						}
					}
				}
				Results []struct {
					RuleID    string
					Message   text
					Locations []struct {
						PhysicalLocation struct {
							ArtifactLocation struct{ URI string }
							Region           struct{ StartLine int }
						}
					}
				}
			}
		}
		require.NoError(t, json.Unmarshal([]byte(written(t, sarif, r)), &log))
		assert.NotEmpty(t, log.Schema)
		isDescribed := map[string]bool{}
		for _, rule := range log.Runs[0].Tool.Driver.Rules {
			isDescribed[rule.ID] = rule.ShortDescription.Text != "" && rule.FullDescription.Text != "" && rule.Help.Text != ""
		}
		require.NotEmpty(t, log.Runs[0].Results)
		for _, result := range log.Runs[0].Results {
			assert.True(t, isDescribed[result.RuleID], result.RuleID)
			assert.NotEmpty(t, result.Message.Text)
			require.Len(t, result.Locations, 1)
			assert.NotEmpty(t, result.Locations[0].PhysicalLocation.ArtifactLocation.URI)
			assert.Positive(t, result.Locations[0].PhysicalLocation.Region.StartLine)
		}
	}
}

func TestAPageThatIsTooLongLosesWholeSections(t *testing.T) {
	r := needsApproval
	r.Summary = strings.Repeat("@everyone\n", 500)
	r.SummaryBy = contracts.Model
	page := Page{Result: r, HowToApprove: "Say yes."}.Within(2000)
	assert.LessOrEqual(t, len(page), 2000)
	assert.NotContains(t, page, "@everyone")
	assert.Contains(t, page, "</table>\n\nSay yes.\n")
	assert.True(t, strings.HasSuffix(page, leftOut))
}
