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
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/tool"
)

// builder turns a folder's files into a domain, and gathers what is wrong with them.
type builder struct {
	keys
	// d is the domain so far.
	d     domain.Domain
	hooks hooks
	// unread holds the files that nothing has taken yet. One that is left at the end is a mistake, such as a misspelt name.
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
	b.addIdentity()
	b.addDetection()
	b.addMeasuring()
	b.addBarrier()
	b.addSearch()
	b.addGeometry()
	b.addTools()
	b.addPlanning()
	b.addPrompts()
	for _, name := range slices.Sorted(maps.Keys(b.unread)) {
		b.faults = append(b.faults, fmt.Errorf("%s: nothing reads a file of that name", name))
	}
	if err := errors.Join(b.faults...); err != nil {
		return b.d, err
	}
	return b.d, b.d.Validate()
}

// require notes a fault of a key in domain.toml, unless its rule holds.
func (b *builder) require(holds bool, key, rule string) {
	if !holds {
		b.faults = append(b.faults, fmt.Errorf("%s: %s %s", mainFile, key, rule))
	}
}

// take returns a file's text, or "" if there is none, and counts the file as read.
func (b *builder) take(name string) string {
	text := b.unread[name]
	delete(b.unread, name)
	return text
}

// schema takes the schema of some name, which is empty if the folder has none.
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

func (b *builder) addIdentity() {
	completion := domain.Completion(strings.ToLower(b.Completion))
	b.d = domain.Domain{ID: b.ID, Version: b.Version, Completion: completion}
	b.require(contracts.ValidID(b.ID), "id", "must be 1 to 64 letters, digits, - or _")
	b.require(b.Version >= 1, "version", "must be 1 or more")
	completions := []domain.Completion{"", domain.CompleteAutomatically, domain.CompleteOnConfirmation}
	b.require(slices.Contains(completions, completion), "completion", "must be automatic or human_confirmation")
}

// maxEvidence bounds the files that are named as the reason for a detection.
const maxEvidence = 5

func (b *builder) addDetection() {
	isMarker := b.globs("detect.files", b.Detect.Files)
	confidence := cmp.Or(b.Detect.Confidence, 0.85)
	b.require(confidence > 0 && confidence <= 1, "detect.confidence", "must be above 0, and at most 1")
	if b.hooks.has("detect") {
		b.d.Detect = b.detectByHook
		return
	}
	b.d.Detect = func(files domain.Files) domain.Detection {
		markers := lists.Only(files.Paths, isMarker)
		if len(markers) == 0 {
			return domain.Detection{}
		}
		return domain.Detection{Activated: true, Confidence: confidence, Evidence: lists.First(markers, maxEvidence)}
	}
}

func (b *builder) detectByHook(files domain.Files) domain.Detection {
	detection, err := call[domain.Detection](b.hooks, "detect", files.Paths)
	detection.Activated = detection.Confidence > 0
	detection.Fault = answerOrFailure("", err)
	return detection
}

func (b *builder) addSearch() {
	var fixed []contracts.Strategy
	for _, s := range b.Strategies {
		b.require(s.Name != "" && s.Instruction != "", "strategy", "needs a name and an instruction")
		fixed = append(fixed, contracts.Strategy(s))
	}
	b.d.Search.Strategies = func(stuck domain.Stuck) []contracts.Strategy {
		// Strategies are only suggestions, so a hook that fails just adds none.
		own, _ := call[[]contracts.Strategy](b.hooks, "strategies", stuck)
		return append(own, fixed...)
	}
	b.d.Search.Compare = func(energy float64, branches []contracts.BranchResult) string {
		return answerOrFailure(call[string](b.hooks, "compare", energy, branches))
	}
}

func (b *builder) addGeometry() {
	hasProposed := b.hooks.has("proposed")
	hasRealized := b.hooks.has("realized")
	if !hasProposed && !hasRealized && b.Geometry.Bound == 0 {
		return
	}
	b.require(hasProposed && hasRealized && b.Geometry.Bound > 0, "geometry", "needs a positive bound, and the hooks proposed and realized")
	b.d.Geometry = &domain.Geometry{
		Bound:    b.Geometry.Bound,
		Proposed: func(p domain.Proposed) []float64 { return vectorOrNaN(call[[]float64](b.hooks, "proposed", p)) },
		Realized: func(r []contracts.Residual) []float64 { return vectorOrNaN(call[[]float64](b.hooks, "realized", r)) },
	}
}

func (b *builder) addTools() {
	for _, k := range b.Tools {
		b.require(k.Command != "" && k.Description != "", "tool", "needs a name, a description and a command")
		entry := tool.Entry{Name: k.Name, Description: k.Description, Effect: tool.Reads, Risk: tool.Low, Core: true}
		if k.Writes {
			entry.Effect = tool.Writes
		}
		if k.HighRisk {
			entry.Risk = tool.High
		}
		schema := b.schema(k.Name + ".arguments")
		if schema == "" {
			schema = `{"type":"object","properties":{}}`
		}
		t, err := tool.WithSchema(entry, []byte(schema), k.run)
		b.faults = append(b.faults, err)
		b.d.Tools = append(b.d.Tools, t)
	}
}

// run gives the command its arguments on standard input, so that they stay data.
func (k toolKeys) run(ctx context.Context, d tool.Draft, arguments contracts.JSON) (tool.Result, error) {
	out, err := d.Run(ctx, domain.Command{Argv: []string{"sh", "-c", k.Command}, Stdin: strings.NewReader(string(arguments))})
	return tool.Result{Text: out.Stdout + out.Stderr, Summary: k.Name, Failed: out.ExitCode != 0}, err
}

func (b *builder) addPrompts() {
	b.d.Prompts = map[string]string{}
	for file := range b.unread {
		if name, is := strings.CutPrefix(file, "prompts/"); is {
			b.d.Prompts[name] = b.take(file)
		}
	}
	_, err := prompt.Parse(b.d.Prompts)
	b.faults = append(b.faults, err)
}
