package domaintest_test

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

type dom = domain.Domain

const refusesAll = `{"type": "object", "required": ["impossible"]}`

func says(text string) func(domain.Stuck) []contracts.Strategy {
	return func(domain.Stuck) []contracts.Strategy {
		return []contracts.Strategy{{Name: "a", Instruction: text}, {Name: "b"}}
	}
}

func forbidding(path string, _, _ []byte) *contracts.Breach {
	return &contracts.Breach{Path: path, Detail: "hands off"}
}

// Each row changes one member of the spelling domain, and names what then shows in a scene that did not before.
var members = []struct {
	member, scene, shows string
	change               func(*dom)
}{
	{"ID", "mend", `"domain":"renamed"`, func(d *dom) { d.ID = "renamed" }},
	{"Version", "mend", `"domain_version":7`, func(d *dom) { d.Version = 7 }},
	{"Detect", "mend", `"domain":"other"`, func(d *dom) { d.Detect = func(domain.Files) domain.Detection { return domain.Detection{} } }},
	{"Energy.Weights.Class", "mend", "which spell needs", func(d *dom) { d.Energy.Weights[0].Class = "slip" }},
	{"Energy.Weights.Component", "half", `"components":{"letters":1}`, func(d *dom) { d.Energy.Weights[0].Component = "letters" }},
	{"Energy.Weights.Weight", "mend", `"before":14`, func(d *dom) { d.Energy.Weights[0].Weight = 7 }},
	{"Energy.Weights.HardThreshold", "edited", "ends rejected", func(d *dom) { d.Energy.Weights[0].HardThreshold = new(0.0) }},
	{"Energy.Rho", "half", "ends rejected", func(d *dom) { d.Energy.Rho = 1.5 }},
	{"Energy.Tolerance", "half", "ends unproven", func(d *dom) { d.Energy.Tolerance = 1 }},
	{"Energy.Budget", "stuck", "ends rejected/budget", func(d *dom) { d.Energy.Budget = 1 }},
	{"Energy.Stability.Claimed", "mend", `"claimed":"it settles"`, func(d *dom) {
		d.Energy.Stability = contracts.Claim{Claimed: "it settles"}
	}},
	{"Energy.Stability.NotClaimed", "mend", "nobody has looked", func(d *dom) { d.Energy.Stability.NotClaimed = "nobody has looked" }},
	{"Suite.Checks", "mend", `"fixed":["proof all"]`, func(d *dom) { d.Suite.Checks = spellingChecks("proof") }},
	{"Suite.Configure", "recipe", `"fixed":["british all"]`, func(d *dom) {
		d.Suite.Configure = func(files domain.Files, _ []contracts.Check, recipe contracts.Recipe) ([]contracts.Check, error) {
			return spellingChecks(recipe.Tags[0])(files, "")
		}
	}},
	{"Suite.Reach", "mend", `"id":"footnotes"`, func(d *dom) {
		d.Suite.Reach = func(_, _ domain.Files, checks []contracts.Check, _ []string) []contracts.Check {
			further := checks[0]
			further.ID = "footnotes"
			return []contracts.Check{further}
		}
	}},
	{"Suite.Apart", "patch", `"except":["appendix"]`, func(d *dom) {
		d.Suite.Apart = func(domain.Files, contracts.Check, []string) []string { return []string{"appendix"} }
	}},
	{"Suite.Scaffold", "empty", `"files":["a.txt"]`, func(d *dom) {
		d.Suite.Scaffold = func(string) map[string]string { return map[string]string{"a.txt": "new"} }
	}},
	{"Suite.Measure", "mend", "the is misspelt", func(d *dom) { d.Suite.Measure = counting("the") }},
	{"Suite.Repeater", "tested", "cannot be built again", func(d *dom) {
		d.Suite.Repeater = func(context.Context, domain.Site, contracts.Check, contracts.Scope) (domain.Repeat, error) {
			return nil, errors.New("the tests cannot be built again")
		}
	}},
	{"Suite.RanNoTest", "accept", "it ran no test", func(d *dom) {
		d.Suite.RanNoTest = func(output string) bool { return strings.Contains(output, "nothing") }
	}},
	{"Suite.ByHand", "mend", "spell: aspell", func(d *dom) { d.Suite.ByHand = func(contracts.Check) string { return "aspell" } }},
	{"Suite.Cadence", "mend", "The quick checks ran", func(d *dom) { d.Suite.Cadence = 1 }},
	{"Suite.Risky", "mend", "The quick checks ran", func(d *dom) { d.Suite.Risky = func(string) bool { return true } }},
	{"HardGate.Sensors", "advisory", "spell is always required", func(d *dom) { d.HardGate.Sensors = []string{"spell"} }},
	{"HardGate.Predicates", "mend", "does not pass yet: it is too plain", func(d *dom) {
		d.HardGate.Predicates = append(d.HardGate.Predicates, func([]contracts.Residual) string { return "it is too plain" })
	}},
	{"Barrier.Channels", "mend", "Vetoed as barrier: a.txt: hands off", func(d *dom) {
		d.Barrier = domain.Barrier{Channels: []domain.Channel{forbidding}}
	}},
	{"Barrier.NotClaimed", "mend", "words do no harm", func(d *dom) { d.Barrier.NotClaimed = "words do no harm" }},
	{"Direct", "stuck", "ends rejected/no_direction", func(d *dom) { d.Direct = func(contracts.Residual) string { return "" } }},
	{"Packet", "mend", "all: Read it aloud.", func(d *dom) {
		d.Packet = func([]contracts.Residual) *domain.Correction {
			return &domain.Correction{Directions: []contracts.Direction{{Subject: "all", Instruction: "Read it aloud."}}}
		}
	}},
	{"Audit", "mend", "ends unproven", func(d *dom) {
		d.Audit = func(c domain.Comparison) domain.Audit { return domain.Audit{Unconfirmed: []string{c.Gone[0].Path}} }
	}},
	{"Search.Strategies", "stuck", "this way: Read it backwards.", func(d *dom) { d.Search.Strategies = says("Read it backwards.") }},
	{"Search.Compare", "stuck", `"advice":"take b"`, func(d *dom) {
		d.Search.Compare = func(_ float64, branches []contracts.BranchResult) string { return "take " + branches[1].Strategy }
	}},
	{"Geometry.Proposed", "mend", `"distance":5`, func(d *dom) {
		d.Geometry.Proposed = func(domain.Proposed) []float64 { return []float64{3, 4} }
	}},
	{"Geometry.Realized", "mend", `"distance":2`, func(d *dom) {
		d.Geometry.Realized = func([]contracts.Residual) []float64 { return []float64{2} }
	}},
	{"Geometry.Bound", "mend", `"bound":9`, func(d *dom) { d.Geometry.Bound = 9 }},
	{"Scoped", "graph", `"energy":22`, func(d *dom) {
		d.Scoped = func(scope domain.Scope, d dom) dom {
			if scope.Label == "fix" && slices.Equal(scope.Paths, []string{"a.txt"}) {
				d.Energy.Weights = []contracts.Weight{{Class: "typo", Component: "words", Weight: 11}}
			}
			return d
		}
	}},
	{"Planning.Schemas.Input", "mend", "ends error/invalid_goal", func(d *dom) { d.Planning.Schemas.Input = refusesAll }},
	{"Planning.Schemas.Interpretation", "graph", "the interpretation does not fit", func(d *dom) {
		d.Planning.Schemas.Interpretation = refusesAll
	}},
	{"Planning.Schemas.StepData", "graph", "step fix: its data does not fit", func(d *dom) { d.Planning.Schemas.StepData = refusesAll }},
	{"Planning.Schemas.Facts", "graph", "do not fit its own schema", func(d *dom) { d.Planning.Schemas.Facts = refusesAll }},
	{"Planning.Schemas.Events", "graph", "the event does not fit", func(d *dom) { d.Planning.Schemas.Events = refusesAll }},
	{"Planning.Interpretation", "graph", "Read between the lines.", func(d *dom) { d.Planning.Interpretation = "Read between the lines." }},
	{"Planning.Instructions", "graph", "One step for each page.", func(d *dom) { d.Planning.Instructions = "One step for each page." }},
	{"Planning.Objectives", "graph", "- Be brief", func(d *dom) { d.Planning.Objectives = []string{"Be brief"} }},
	{"Planning.Validate", "graph", "- fix comes too soon", func(d *dom) {
		d.Planning.Validate = func(p contracts.Plan) []string { return []string{p.Steps[0].ID + " comes too soon"} }
	}},
	{"Planning.Large", "mend", `"interpreted"`, func(d *dom) { d.Planning.Large = func(string) bool { return true } }},
	{"Planning.Replanning.Instructions", "graph", "Keep the signature.", func(d *dom) {
		d.Planning.Replanning.Instructions = "Keep the signature."
	}},
	{"Planning.Replanning.Mode", "graph", "Change the plan?", func(d *dom) { d.Planning.Replanning.Mode = contracts.Confirm }},
	{"Planning.Replanning.Reconcile", "graph", `"facts":[1,1]`, func(d *dom) {
		d.Planning.Replanning.Reconcile = func(p contracts.Plan, w contracts.World) (contracts.JSON, error) {
			return contracts.JSONOf([]int{len(p.Steps), len(w.Observations)}), nil
		}
	}},
	{"Planning.Capabilities.ID", "graph", "has no capability", func(d *dom) { d.Planning.Capabilities[0].ID = "skim" }},
	{"Planning.Capabilities.Description", "graph", "proofread: Slow and sure.", func(d *dom) {
		d.Planning.Capabilities[0].Description = "Slow and sure."
	}},
	{"Planning.Capabilities.Input", "graph", "its input does not fit", func(d *dom) { d.Planning.Capabilities[0].Input = refusesAll }},
	{"Planning.Capabilities.Output", "graph", "the output does not fit", func(d *dom) { d.Planning.Capabilities[0].Output = refusesAll }},
	{"Planning.Capabilities.Tools", "mend", "write_file is only for a step with the capability proofread", func(d *dom) {
		d.Planning.Capabilities[0].Tools = []string{"write_file"}
	}},
	{"Planning.Capabilities.Mode", "graph", "Go ahead with this plan?", func(d *dom) { d.Planning.Capabilities[0].Mode = contracts.Confirm }},
	{"Planning.Capabilities.HighRisk", "graph", "Go ahead with this plan?", func(d *dom) { d.Planning.Capabilities[0].HighRisk = true }},
	{"Completion", "mend", `"kind":"approve_end"`, func(d *dom) { d.Completion = domain.CompleteOnConfirmation }},
	{"Tools", "tools", "two words in all", func(d *dom) { d.Tools = []domain.Tool{countTool} }},
	{"Prompts", "mend", "Use British spelling.", func(d *dom) {
		const header = "---\nid: bootstrap/style\nversion: 1\nrole: system\nmax_bytes: 99\n---\n"
		d.Prompts = map[string]string{"bootstrap/90.md": header + "Use British spelling."}
	}},
	{"Toolchains", "tools", "chambers", func(d *dom) {
		d.Toolchains[0].Locate = func(context.Context, domain.Project) (domain.Installation, error) {
			return domain.Installation{Grant: domain.Grant{Env: []string{"DICTIONARY=chambers"}}}, nil
		}
	}},
	{"Fix", "stuck", `"summary":"autocorrect"`, func(d *dom) {
		d.Fix = func(_ context.Context, site domain.Site, _ []contracts.Check, _ []contracts.Residual) ([]string, error) {
			return []string{"autocorrect"}, site.Files.WriteFile("a.txt", []byte("the"), 0o644)
		}
	}},
	{"Graft", "mend", "Vetoed as tampering", func(d *dom) {
		d.Graft = func(_ contracts.Part, _, from domain.Files, _ []string) (map[string][]byte, error) {
			rules, err := from.Read("a.txt")
			return map[string][]byte{"a.txt": rules}, err
		}
	}},
	{"Edits", "tested", `"before":"it was spelt out"`, func(d *dom) {
		d.Edits = func(_, _ domain.Files, _ []contracts.Change) ([]contracts.TestEdit, []string) {
			return []contracts.TestEdit{{
				Kind:    contracts.EditRewritten,
				Of:      contracts.OfData,
				Was:     contracts.Span{Path: "a.txt"},
				Before:  "it was spelt out",
				Dropped: []string{"7"},
			}}, nil
		}
	}},
	{"Faults", "tested", `"aim":"expectations"`, func(d *dom) {
		d.Faults = func(_, _ domain.Files, _ []string, _ contracts.FaultTrial) domain.FaultPlan {
			return domain.FaultPlan{}
		}
	}},
	{"Doubts", "mend", "a.txt: it reads oddly", func(d *dom) {
		d.Doubts = func(_, _ domain.Files, _ []contracts.Change) []contracts.Doubt {
			return []contracts.Doubt{{Path: "a.txt", Detail: "it reads oddly"}}
		}
	}},
	{"Review", "mend", `"dependencies":["a dictionary"]`, func(d *dom) {
		d.Review = func(string, []byte, []byte) contracts.Review {
			return contracts.Review{Dependencies: []string{"a dictionary"}}
		}
	}},
	{"Depend", "tools", "words is out of print", func(d *dom) {
		d.Depend = func(_ context.Context, _ domain.Site, _ contracts.Check, c domain.Dependency) error {
			return errors.New(c.Name + " is out of print")
		}
	}},
	{"Server", "tools", "no server reads a.txt", func(d *dom) {
		d.Server = func(_ context.Context, path string) (domain.Server, error) {
			return domain.Server{}, errors.New("no server reads " + path)
		}
	}},
	{"Litter", "tools", `"files":["a.txt"]`, func(d *dom) { d.Litter = []string{"*.tmp"} }},
}

func TestChangingAnyOneMemberChangesWhatHappens(t *testing.T) {
	t.Parallel()
	var plain sync.Map
	for _, row := range members {
		t.Run(row.member, func(t *testing.T) {
			t.Parallel()
			scene := scenes[row.scene]
			changed := spelling()
			row.change(&changed)
			require.Contains(t, scene.play(t, changed), row.shows)
			before, _ := plain.LoadOrStore(row.scene, sync.OnceValue(func() string { return scene.play(t, spelling()) }))
			require.NotContains(t, before.(func() string)(), row.shows)
		})
	}
}

// leaves names the members of a struct, and those of the structs within it.
func leaves(t reflect.Type, path string) (names []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t == reflect.TypeFor[domain.Toolchain]() {
		return []string{path[1:]}
	}
	for field := range t.Fields() {
		names = append(names, leaves(field.Type, path+"."+field.Name)...)
	}
	return names
}

func TestEveryMemberHasARow(t *testing.T) {
	var rows []string
	for _, row := range members {
		rows = append(rows, row.member)
	}
	require.ElementsMatch(t, leaves(reflect.TypeFor[dom](), ""), rows)
}
