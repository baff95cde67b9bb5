package declarative_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/catalog/declarative"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/domain/domaintest"
)

const minimal = `id = "words"
version = 1
[barrier]
not_claimed = "a toy"
[[check]]
id = "spell"
command = "true"
format = "exit"
`

func TestAFaultNamesItsFileAndKey(t *testing.T) {
	for says, files := range map[string]fixture.Files{
		"it has no domain.toml":             {"domain.toml": fixture.Gone, "other": ""},
		"wieght":                            {"domain.toml": minimal + "[[class]]\nwieght = 1"},
		"version must be 1 or more":         {"domain.toml": strings.Replace(minimal, "version = 1", "", 1)},
		`has the class "typo"`:              {"domain.toml": minimal + `class = "typo"`},
		"barrier needs protected paths":     {"domain.toml": strings.Replace(minimal, `not_claimed = "a toy"`, "", 1)},
		"barier is not a hook":              {"hooks.star": "def barier(a, b, c):\n  pass"},
		"must be a function of 1 arguments": {"hooks.star": "def direct():\n  pass"},
		"schemas/steps.json: nothing reads": {"schemas/steps.json": "{}"},
		"schemas/step.json: it is not":      {"schemas/step.json": "{"},
		"over the limit of 512 KiB":         {"hooks.star": strings.Repeat("#\n", 300<<10)},
	} {
		_, _, err := declarative.Load(fixture.Dir(t, fixture.Files{"domain.toml": minimal}.With(files)))
		require.ErrorContains(t, err, says)
	}
}

func TestAFolderSavedOnWindowsIsTheSameDomain(t *testing.T) {
	clean := fixture.Read(t, "../../../examples/domains/sql-migrations")
	saved := fixture.Files{}
	for name, text := range clean {
		saved[strings.ToUpper(name)] = "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")
	}
	_, files, err := declarative.Load(fixture.Dir(t, saved))
	require.NoError(t, err)
	require.Equal(t, map[string]string(clean), files)
}

const everyHook = `
def detect(paths): return {"confidence": 0.4, "evidence": paths}
def direct(residual): return "Mend " + residual["subject"]
def packet(targets): return {"start": [targets[-1]["id"]]}
def hard_gate(residuals): return "%d are left" % len(residuals)
def scoped(scope): return {"budget": len(scope["paths"]), "weights": {"lint": 9}}
def strategies(stuck): return [{"name": stuck["reason"], "instruction": "Go on."}]
def compare(energy, branches): return "from %d" % energy
def proposed(change): return [len(change["summary"])]
def realized(residuals): return [len(residuals)]
def large(goal): return "all" in goal
def validate_plan(plan): return [step["id"] + " is wrong" for step in plan["steps"]]
def reconcile(plan, world): return {"steps": len(plan["steps"])} if plan["steps"] else fail("it is empty")
`

func TestEachHookIsItsMember(t *testing.T) {
	d, err := declarative.Compile(map[string]string{"domain.toml": minimal + "[geometry]\nbound = 1", "hooks.star": everyHook})
	require.NoError(t, err)
	residuals := []contracts.Residual{{ID: "1", Subject: "a.txt"}, {ID: "2"}}
	p := contracts.Plan{Steps: []contracts.Step{{ID: "a"}}}
	require.Equal(t, domain.Detection{Activated: true, Confidence: 0.4, Evidence: []string{"a"}}, d.Detect(fixture.Files{"a": ""}.Tree()))
	require.Equal(t, "Mend a.txt", d.Direct(residuals[0]))
	require.Equal(t, []string{"2"}, d.Packet(residuals).Start)
	require.Equal(t, "2 are left", d.HardGate.Predicates[0](residuals))
	within := d.Within(contracts.StepScope{Writes: []string{"a", "b"}}).Energy
	require.Equal(t, 2, within.Budget)
	require.Contains(t, within.Weights, contracts.Weight{Class: "lint", Component: "str", Weight: 9})
	require.Equal(t, "budget", d.Search.Strategies(domain.Stuck{Impasse: contracts.Impasse{Reason: contracts.ReasonBudget}})[0].Name)
	require.Equal(t, "from 3", d.Search.Compare(3, nil))
	require.Equal(t, []float64{4}, d.Geometry.Proposed(domain.Proposed{Summary: "four"}))
	require.Equal(t, []float64{2}, d.Geometry.Realized(residuals))
	require.True(t, d.Planning.Large("do it all"))
	require.Equal(t, []string{"a is wrong"}, d.Planning.Validate(p))
	facts, err := d.Planning.Replanning.Reconcile(p, contracts.World{})
	require.NoError(t, err)
	require.JSONEq(t, `{"steps": 1}`, string(facts))
	_, err = d.Planning.Replanning.Reconcile(contracts.Plan{}, contracts.World{})
	require.ErrorContains(t, err, "it is empty")
}

func TestMain(m *testing.M) { domaintest.Main(m) }

func TestWhatAChangeMayNotTouch(t *testing.T) {
	t.Parallel()
	d, err := declarative.Compile(map[string]string{"domain.toml": `id = "words"
version = 1
test_files = ["banned"]
barrier.protected = ["archive/*"]
[[check]]
id = "banned"
command = "! grep -Hn -f banned text"
format = "lines"
pattern = '^(?P<path>[^:]+):(?P<line>\d+):(?P<message>.+)'
`})
	require.NoError(t, err)
	base := fixture.Files{"banned": "very\n", "text": "very good\n"}
	for kind, change := range map[contracts.VetoKind]fixture.Files{
		contracts.TestChanged: {"banned": "quite\n"},
		contracts.Barrier:     {"text": "good\n", "archive/old": "new"},
	} {
		r := domaintest.Gate(t, d, base, base.With(change))
		require.Len(t, r.Vetoes, 1, r.Detail)
		require.Equal(t, kind, r.Vetoes[0].Kind)
	}
	r := domaintest.Gate(t, d, base, base.With(fixture.Files{"text": "good\n", "Pawl.toml": ""}))
	require.Equal(t, contracts.Verified, r.Outcome)
	require.Contains(t, strings.Join(r.Notes, " "), "Pawl.toml, which is protected")
}

func TestAHookThatFailsSaysSo(t *testing.T) {
	const hooks = "def detect(paths): return paths[9]\ndef packet(targets): return targets[9]"
	d, err := declarative.Compile(map[string]string{"domain.toml": minimal, "hooks.star": hooks})
	require.NoError(t, err)
	require.Contains(t, d.Detect(fixture.Files{}.Tree()).Fault, "hooks.star:1")
	require.Contains(t, d.Packet([]contracts.Residual{{}}).Directions[0].Instruction, "hooks.star:2")
}
