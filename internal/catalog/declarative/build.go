package declarative

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// builder turns a folder's files into a domain, and gathers what is wrong with them.
type builder struct {
	keys
	d      domain.Domain
	hooks  hooks
	unread map[string]string
	faults []error
}

func build(files map[string]string) (domain.Domain, error) {
	k, err := config.Decode[keys]([]byte(files[mainFile]))
	if err != nil {
		return domain.Domain{}, fmt.Errorf("%s: %w", mainFile, err)
	}
	b := &builder{keys: k, unread: maps.Clone(files)}
	b.take(mainFile)
	b.hooks, err = loadHooks(b.take(hooksFile))
	if err != nil {
		return domain.Domain{}, err
	}
	b.d = domain.Domain{ID: k.ID, Version: k.Version, Completion: domain.Completion(strings.ToLower(k.Completion))}
	b.require(contracts.ValidID(k.ID), "id", "must be 1 to 64 letters, digits, - or _")
	b.require(k.Version >= 1, "version", "must be 1 or more")
	b.require(slices.Contains([]domain.Completion{"", domain.CompleteAutomatically, domain.CompleteOnConfirmation}, b.d.Completion), "completion", "must be automatic or human_confirmation")
	for _, part := range []func(){b.detection, b.measuring, b.barrier, b.search, b.tools, b.planning, b.prompts} {
		part()
	}
	for _, name := range slices.Sorted(maps.Keys(b.unread)) {
		b.faults = append(b.faults, fmt.Errorf("%s: nothing reads a file of that name", name))
	}
	return b.d, cmp.Or(errors.Join(b.faults...), b.d.Validate())
}

func (b *builder) require(holds bool, key, rule string) {
	if !holds {
		b.faults = append(b.faults, fmt.Errorf("%s: %s %s", mainFile, key, rule))
	}
}

func (b *builder) take(name string) string {
	text := b.unread[name]
	delete(b.unread, name)
	return text
}

func (b *builder) schema(name string) domain.Schema {
	file := "schemas/" + strings.ToLower(name) + ".json"
	schema := domain.Schema(b.take(file))
	if _, err := schema.Checker(); err != nil {
		b.faults = append(b.faults, fmt.Errorf("%s: it is not a JSON Schema: %w", file, err))
	}
	return schema
}

// globs returns a test for paths, in any letter case.
func (b *builder) globs(key string, globs []string) func(string) bool {
	for _, glob := range globs {
		b.require(doublestar.ValidatePattern(glob), key, fmt.Sprintf("has %q, which is not a glob", glob))
	}
	return func(path string) bool { return matches(globs, path) }
}

func matches(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(path))
	})
}

const maxEvidence = 5

func (b *builder) detection() {
	marks := b.globs("detect.files", b.Detect.Files)
	confidence := cmp.Or(b.Detect.Confidence, 0.85)
	b.require(confidence > 0 && confidence <= 1, "detect.confidence", "must be above 0, and at most 1")
	b.d.Detect = func(files domain.Files) (d domain.Detection) {
		if b.hooks.has("detect") {
			d, err := call[domain.Detection](b.hooks, "detect", files.Paths)
			d.Activated = d.Confidence > 0
			d.Fault = answerOrFailure("", err)
			return d
		}
		for _, path := range files.Paths {
			if len(d.Evidence) < maxEvidence && marks(path) {
				d = domain.Detection{Activated: true, Confidence: confidence, Evidence: append(d.Evidence, path)}
			}
		}
		return d
	}
}

func (b *builder) search() {
	var fixed []contracts.Strategy
	for _, s := range b.Strategies {
		b.require(s.Name != "" && s.Instruction != "", "strategy", "needs a name and an instruction")
		fixed = append(fixed, contracts.Strategy(s))
	}
	b.d.Search.Strategies = func(stuck domain.Stuck) []contracts.Strategy {
		own, _ := call[[]contracts.Strategy](b.hooks, "strategies", stuck) // they are only priors
		return append(own, fixed...)
	}
	b.d.Search.Compare = func(energy float64, branches []contracts.BranchResult) string {
		return answerOrFailure(call[string](b.hooks, "compare", energy, branches))
	}
	if !b.hooks.has("proposed") && !b.hooks.has("realized") && b.Geometry.Bound == 0 {
		return
	}
	b.require(b.hooks.has("proposed") && b.hooks.has("realized") && b.Geometry.Bound > 0, "geometry", "needs a positive bound, and the hooks proposed and realized")
	b.d.Geometry = &domain.Geometry{
		Bound:    b.Geometry.Bound,
		Proposed: func(p domain.Proposed) []float64 { return vectorOrNaN(call[[]float64](b.hooks, "proposed", p)) },
		Realized: func(r []contracts.Residual) []float64 { return vectorOrNaN(call[[]float64](b.hooks, "realized", r)) },
	}
}

func (b *builder) tools() {
	for _, k := range b.Tools {
		b.require(k.Command != "" && k.Description != "", "tool", "needs a name, a description and a command")
		entry := tool.Entry{Name: k.Name, Description: k.Description, Effect: tool.Reads, Risk: tool.Low, Core: true}
		if k.Writes {
			entry.Effect = tool.Writes
		}
		if k.HighRisk {
			entry.Risk = tool.High
		}
		t, err := tool.WithSchema(entry, []byte(cmp.Or(b.schema(k.Name+".arguments"), `{"type":"object","properties":{}}`)), k.run)
		b.faults = append(b.faults, err)
		b.d.Tools = append(b.d.Tools, t)
	}
}

// run gives the command its arguments on standard input, so that they stay data.
func (k toolKeys) run(ctx context.Context, d tool.Draft, arguments contracts.JSON) (tool.Result, error) {
	out, err := d.Run(ctx, domain.Command{Argv: []string{"sh", "-c", k.Command}, Stdin: strings.NewReader(string(arguments))})
	return tool.Result{Text: out.Stdout + out.Stderr, Summary: k.Name, Failed: out.ExitCode != 0}, err
}

func (b *builder) mode(key, written string) contracts.ReplanMode {
	mode := cmp.Or(contracts.ReplanMode(strings.ToLower(written)), contracts.Automatic)
	b.require(mode.Valid(), key, "must be automatic, confirm or suggest")
	return mode
}

func (b *builder) planning() {
	p := domain.StockPlanning()
	k := b.Planning
	p.Schemas = domain.Schemas{
		Input: b.schema("input"), Interpretation: b.schema("interpretation"), StepData: b.schema("step"),
		Facts: b.schema("facts"), Events: cmp.Or(b.schema("events"), p.Schemas.Events),
	}
	if len(b.Checks) == 0 {
		b.require(k.Instructions != "", "check", "is missing. A domain needs a [[check]], or else instructions under [planning] if it measures no files")
	}
	p.Interpretation = k.Interpretation
	p.Instructions = cmp.Or(k.Instructions, p.Instructions)
	p.Objectives = k.Objectives
	p.Replanning.Instructions = k.Replanning
	p.Replanning.Mode = b.mode("planning.mode", k.Mode)
	p.Large = func(goal string) bool { large, _ := call[bool](b.hooks, "large", goal); return large }
	p.Validate = func(plan contracts.Plan) []string {
		findings, err := call[[]string](b.hooks, "validate_plan", plan)
		if err != nil {
			return []string{err.Error()}
		}
		return findings
	}
	b.require(p.Schemas.Facts == "" || b.hooks.has("reconcile"), "planning", "has a schema for facts, and no reconcile hook to make them")
	if b.hooks.has("reconcile") {
		p.Replanning.Reconcile = func(plan contracts.Plan, world contracts.World) (contracts.JSON, error) {
			return call[contracts.JSON](b.hooks, "reconcile", plan, world)
		}
	}
	for _, c := range b.Capabilities {
		p.Capabilities = append(p.Capabilities, domain.Capability{
			ID: c.ID, Description: c.Description, Tools: c.Tools, HighRisk: c.HighRisk, Mode: b.mode("capability.mode", c.Mode),
			Input: b.schema(c.ID + ".input"), Output: b.schema(c.ID + ".output"),
		})
	}
	b.d.Planning = &p
}

func (b *builder) prompts() {
	b.d.Prompts = map[string]string{}
	for file := range b.unread {
		if name, is := strings.CutPrefix(file, "prompts/"); is {
			b.d.Prompts[name] = b.take(file)
		}
	}
	_, err := prompt.Parse(b.d.Prompts)
	b.faults = append(b.faults, err)
}
