package detector

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const maxSources = 20

// addMaterial gives a spec what the goal is planned from, and decides whether it gets a graph of steps.
func addMaterial(p *Plan, submission contracts.Submission) (err error) {
	p.Spec.Sources, err = cleanSources(submission.Sources)
	if err != nil {
		return err
	}
	if err := checkInput(submission.Input, p.Spec.Goal, p.Domain); err != nil {
		return err
	}
	p.Spec.Input = submission.Input
	p.Spec.PlanFile = submission.PlanFile
	p.Spec.Graph, err = chooseGraph(p.Spec, p.Domain)
	return err
}

// cleanSources returns the sources as they are stored and quoted: redacted, and with plain line ends.
func cleanSources(sources []contracts.Source) (clean []contracts.Source, err error) {
	size := 0
	for _, source := range sources {
		name := source.Name
		text := redact.Text(strings.ReplaceAll(strings.TrimPrefix(source.Text, "\ufeff"), "\r\n", "\n"))
		size += len(text)
		switch {
		case !isSourceName(name):
			return nil, fmt.Errorf("sources: %q cannot name one. Names that start with answer- or event:, and request, are Pawl's own", name)
		case slices.ContainsFunc(clean, func(s contracts.Source) bool { return s.Name == name }):
			return nil, fmt.Errorf("sources: two are called %s", name)
		case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
			return nil, fmt.Errorf("sources: %s is not text. Save it as text or Markdown, in UTF-8", name)
		case size > contracts.MaxSourceBytes || len(clean) == maxSources:
			const kib = contracts.MaxSourceBytes >> 10
			return nil, fmt.Errorf("sources: with %s they are over the limit of %d, or of %d KiB in all", name, maxSources, kib)
		}
		clean = append(clean, contracts.Source{Name: name, Text: text})
	}
	return clean, nil
}

func isSourceName(name string) bool {
	isPawls := name == contracts.RequestSource || strings.HasPrefix(name, "answer-") || strings.HasPrefix(name, "event:")
	return name != "" && len(name) <= 200 && !isPawls
}

// checkInput holds the submission's input, with the goal as its request, to the domain's schema.
func checkInput(input contracts.JSON, goal string, d domain.Domain) error {
	fields := map[string]contracts.JSON{}
	var unreadable error
	if input != "" {
		unreadable = input.Decode(&fields)
	}
	if len(input) > contracts.MaxFactBytes || unreadable != nil || fields[contracts.RequestSource] != "" {
		return fmt.Errorf("input: it must be an object of at most %d KiB, with no request: the goal is that", contracts.MaxFactBytes>>10)
	}
	fields[contracts.RequestSource] = contracts.JSONOf(goal)
	if err := d.Plans().Schemas.Input.Check(contracts.JSONOf(fields)); err != nil {
		return fmt.Errorf("input: the goal does not fit the schema of the domain %s: %w", d.ID, err)
	}
	return nil
}

// chooseGraph returns nil for a goal that gets one step.
func chooseGraph(spec contracts.Spec, d domain.Domain) (*contracts.Graph, error) {
	graph := contracts.Graph{Written: spec.PlanFile != "", Review: spec.Options.Review, Unmeasured: !d.Measures()}
	needsGraph := graph != contracts.Graph{}
	isLarge := d.Plans().Large
	kind := spec.Options.Plan
	switch {
	case spec.Patch != "" && graph.Unmeasured:
		return nil, fmt.Errorf("domain: %s measures no files, so it cannot judge a patch", d.ID)
	case spec.Patch != "":
		return nil, nil
	case kind == "single" && needsGraph:
		return nil, errors.New("plan: single makes one step, which does not go with a plan file, a review, or a domain that measures no files")
	case kind == "graph" || needsGraph:
		return &graph, nil
	case spec.Continues != nil:
		// The work goes on in the conversation that it began in.
		return nil, nil
	case kind == "auto" && option.NamesModel(graphModel(spec.Options)) && isLarge != nil && isLarge(spec.Goal):
		return &contracts.Graph{Optional: true}, nil
	default:
		return nil, nil
	}
}

// checkPlanFile refuses a user's plan before any work. It needs the whole spec, so it comes last.
func checkPlanFile(p Plan) error {
	if p.Spec.PlanFile == "" || p.Spec.Graph == nil {
		return nil
	}
	rules := plan.Rules{Spec: p.Spec, Domain: p.Domain}
	if _, err := rules.First(p.Spec.PlanFile, contracts.World{Domain: p.Spec.Domain}); err != nil {
		return fmt.Errorf("plan_file: it is not a valid plan:\n%w", err)
	}
	return nil
}
