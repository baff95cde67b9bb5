package domaintest_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/local"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/testkit/fakemodel"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
	"github.com/pawl-dev/pawl/providers"
	"github.com/pawl-dev/pawl/tools/files"
	"github.com/pawl-dev/pawl/tools/lsp"
	"github.com/pawl-dev/pawl/tools/work"
)

// spelling is a small domain: each "teh" in a .txt file is a residual.
func spelling() domain.Domain {
	planning := domain.StockPlanning()
	planning.Capabilities = []domain.Capability{{ID: "proofread", Mode: contracts.Automatic}}
	return domain.Domain{
		ID: "spelling", Version: 1,
		Detect: func(domain.Files) domain.Detection { return domain.Detection{Activated: true, Confidence: 0.5} },
		Energy: contracts.EnergyModel{
			Weights:   []contracts.Weight{{Class: "typo", Component: "words", Weight: 1}},
			Rho:       0.5,
			Budget:    4,
			Stability: contracts.Claim{NotClaimed: "a toy"},
		},
		Suite:   domain.Suite{Cadence: 4, Checks: spellingChecks("spell"), Measure: counting("teh")},
		Barrier: domain.Barrier{NotClaimed: "a toy"},
		Direct:  func(contracts.Residual) string { return "Spell it." },
		Search: domain.Search{Strategies: func(domain.Stuck) []contracts.Strategy {
			return []contracts.Strategy{{Name: "a", Instruction: "Read it."}, {Name: "b", Instruction: "Skim it."}}
		}},
		Geometry: &domain.Geometry{
			Bound:    1,
			Proposed: func(domain.Proposed) []float64 { return []float64{0} },
			Realized: func(r []contracts.Residual) []float64 { return []float64{float64(len(r))} },
		},
		Toolchains: []domain.Toolchain{{ID: "speller", Locate: needsNothing}},
		Planning:   &planning,
	}
}

func needsNothing(context.Context, domain.Project) (domain.Installation, error) {
	return domain.Installation{}, nil
}

func spellingChecks(id string) func(domain.Files, string) ([]contracts.Check, error) {
	return func(files domain.Files, _ string) ([]contracts.Check, error) {
		if !files.Has("a.txt") {
			return nil, nil
		}
		return []contracts.Check{{
			ID:           id,
			Dir:          ".",
			Sensor:       "spell",
			Toolchain:    "speller",
			Required:     true,
			Quick:        true,
			Tests:        files.Has("test"),
			Separable:    true,
			FailureClass: "typo",
			TestClass:    "typo",
		}}, nil
	}
}

func counting(word string) func(context.Context, domain.Site, contracts.Check, contracts.Scope) (contracts.Report, error) {
	return func(_ context.Context, site domain.Site, _ contracts.Check, _ contracts.Scope) (contracts.Report, error) {
		report := contracts.Report{Units: []contracts.Unit{{ID: "all", Files: site.Paths}}}
		for _, name := range site.Paths {
			text, err := site.Files.ReadFile(name)
			if err != nil {
				return report, err
			}
			for range strings.Count(string(text), word) {
				typo := contracts.Diagnostic{Class: "typo", Unit: "all", Path: name, Message: word + " is misspelt"}
				report.Diagnostics = append(report.Diagnostics, typo)
			}
		}
		if slices.Contains(site.Paths, "test") {
			status := contracts.Passed
			if len(report.Diagnostics) > 0 {
				status = contracts.Failed
			}
			report.Tests = []contracts.Test{{ID: "clean", Unit: "all", Path: "test", Line: 1, Status: status}}
		}
		return report, nil
	}
}

// scene is a goal, with a model that always plays the same part in it.
type scene struct {
	// patched, if set, makes the goal judge the patch that leads to these files.
	patched fixture.Files
	files   fixture.Files
	goal    contracts.Submission
	parts   []fakemodel.Part
	// event is sent if the goal comes to wait.
	event contracts.JSON
}

var (
	typos  = fixture.Files{"a.txt": "teh teh\n"}
	submit = fakemodel.Call("submit", "summary", "done", "output", map[string]int{"words": 2})
	giveUp = fakemodel.Call("give_up", "reason", "enough")
)

func write(text string) fakemodel.Turn {
	return fakemodel.Call("write_file", "path", "a.txt", "content", text)
}

func use(name, arguments string) fakemodel.Turn {
	return fakemodel.Raw("use_tool", fmt.Sprintf(`{"name": %q, "arguments": %s}`, name, arguments))
}

func acting(turns ...fakemodel.Turn) fakemodel.Part {
	return fakemodel.On("", append(turns, giveUp)...)
}

func proposing(name, arguments string) fakemodel.Part {
	return fakemodel.On(`"name":"`+name+`"`, fakemodel.Raw(name, arguments), giveUp)
}

var scenes = map[string]*scene{
	"mend": {
		files: typos,
		parts: []fakemodel.Part{proposing("interpret", `{"title": "t", "tasks": []}`), acting(write("the the\n"), submit)},
	},
	"tested": {files: typos.With(fixture.Files{"test": ""}), parts: []fakemodel.Part{acting(write("the the\n"), submit)}},
	"patch":  {files: typos, patched: fixture.Files{"a.txt": "the the\n"}},
	"half":   {files: typos, parts: []fakemodel.Part{acting(write("the teh\n"), submit)}},
	"stuck":  {files: typos, parts: []fakemodel.Part{fakemodel.On("one submission", giveUp), acting(submit, submit)}},
	"empty":  {files: fixture.Files{"readme": "x"}, parts: []fakemodel.Part{acting(submit)}},
	"accept": {
		files: fixture.Files{"a.txt": "the\n"},
		goal:  contracts.Submission{Accept: []string{"echo nothing to do"}},
		parts: []fakemodel.Part{acting()},
	},
	"advisory": {files: typos.With(fixture.Files{"pawl.toml": `advisory = ["spell"]`}), parts: []fakemodel.Part{acting(submit)}},
	"recipe": {
		files: typos.With(fixture.Files{"pawl.toml": "[[project]]\ntags = [\"british\"]"}),
		parts: []fakemodel.Part{acting(write("the the\n"), submit)},
	},
	// A typo that an advisory check finds does not stand in the way, unless it is over a hard threshold.
	"edited": {
		files: fixture.Files{"a.txt": "the\n", "pawl.toml": `advisory = ["spell"]`},
		parts: []fakemodel.Part{acting(write("teh\n"), submit)},
	},
	"tools": {files: typos, parts: []fakemodel.Part{acting(
		use("count", "{}"), use("change_dependency", `{"name": "words"}`), use("lsp_query", `{"operation": "diagnostics", "path": "a.txt"}`),
		fakemodel.Call("run", "command", "echo $DICTIONARY; echo x > a.tmp; echo the > a.txt"), submit,
	)}},
	"graph": {
		files: typos, goal: contracts.Submission{Options: contracts.Options{Plan: "graph"}}, event: `{"type":"late"}`,
		parts: []fakemodel.Part{
			proposing("interpret", `{"title": "t", "tasks": []}`),
			proposing("propose_plan", `{"steps": [{"id": "fix", "capability": "proofread", "input": {}, "writes": ["a.txt"]}, `+
				`{"id": "sign", "executor": "human", "after": ["fix"]}]}`),
			proposing("assess", `{"replan": true, "affected": ["sign"]}`), proposing("propose_patch", `{"remove": ["sign"]}`),
			acting(fakemodel.Call("read_file", "path", "a.txt"), write("the the\n"), submit),
		},
	},
}

// play returns all that the runtime did and recorded: the log, the result, and what the model was sent.
func (s scene) play(t *testing.T, d domain.Domain) string {
	t.Helper()
	other := spelling()
	other.ID = "other"
	other.Detect = func(domain.Files) domain.Detection { return domain.Detection{Activated: true, Confidence: 0.3} }
	built := catalog.Catalog{
		Domains:   []domain.Domain{d, other},
		Tools:     slices.Concat(files.Tools(), work.Tools(), lsp.Tools()),
		Providers: providers.Table(),
	}
	require.NoError(t, built.Validate())
	dirs := config.Dirs{Home: t.TempDir(), Cache: t.TempDir()}
	c, err := local.Open(t.Context(), stack.Stack{Catalog: built, Dirs: dirs}, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	model := fakemodel.Cast(t, s.parts...)
	goal := s.goal
	goal.ID = "goal"
	goal.Goal = "mend it"
	if s.patched == nil {
		goal.Model = "openai-compatible/scripted"
		goal.BaseURL = model.URL
	} else {
		goal.Patch, err = c.Blobs.Put(t.Context(), []byte(fixture.Patch(t, s.files, s.patched)))
		require.NoError(t, err)
	}
	goal.Workspace, err = c.Snapshots.Capture(t.Context(), fixture.Dir(t, s.files), snapshot.Selection{})
	require.NoError(t, err)
	_, err = c.Submit(t.Context(), goal)
	require.NoError(t, err)

	var trace strings.Builder
	how := goals.Attention{Observe: func(record journal.Sealed) { trace.Write(record.Bytes) }}
	result, err := c.Attend(t.Context(), goal.ID, how)
	if result.Outcome == contracts.Waiting && result.Question == nil {
		how.News = goals.Observing(contracts.DomainEvent{Goal: goal.ID, Event: s.event})
		result, err = c.Attend(t.Context(), goal.ID, how)
	}
	for _, request := range model.Requests() {
		fmt.Fprintln(&trace, string(request.Tools), request.Messages)
	}
	return fmt.Sprintf("%s\n%s\nends %s/%s, with %v", &trace, contracts.JSONOf(result), result.Outcome, result.Reason, err)
}

var countTool = tool.New(tool.Entry{Name: "count", Effect: tool.Reads, Risk: tool.Low}, countWords)

func countWords(context.Context, tool.Draft, struct{}) (tool.Result, error) {
	return tool.Result{Text: "two words in all"}, nil
}
