package detector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const maxSources = 20

// chooseGraph decides whether the goal gets one step or a graph of them.
func chooseGraph(spec contracts.Spec, d domain.Domain) (*contracts.Graph, error) {
	o := spec.Options
	graph := &contracts.Graph{Written: spec.PlanFile != "", Review: o.Review, Unmeasured: !d.Measures()}
	switch large := d.Plans().Large; {
	case spec.Patch != "" && graph.Unmeasured:
		return nil, fmt.Errorf("domain: %s measures no files, so it cannot judge a patch", d.ID)
	case spec.Patch != "":
		return nil, nil
	case o.Plan == "single" && *graph != contracts.Graph{}:
		return nil, errors.New("plan: single makes one step, which does not go with a plan file, a review, or a domain that measures no files")
	case o.Plan == "graph" || *graph != contracts.Graph{}:
		return graph, nil
	case o.Plan == "auto" && named(planner(o)) && large != nil && large(spec.Goal):
		return &contracts.Graph{Optional: true}, nil
	default:
		return nil, nil
	}
}

// planner returns the model that makes a graph.
func planner(o contracts.Options) string {
	if o.Agent != "" {
		return o.PlanModel
	}
	return cmp.Or(o.PlanModel, o.Model)
}

// takeSources stores the sources as they are quoted: redacted, and with plain line ends.
func takeSources(sources []contracts.Source) (taken []contracts.Source, err error) {
	size := 0
	for _, source := range sources {
		text := redact.Text(strings.ReplaceAll(strings.TrimPrefix(source.Text, "\ufeff"), "\r\n", "\n"))
		size += len(text)
		switch {
		case source.Name == "" || len(source.Name) > 200 || source.Name == contracts.RequestSource || strings.HasPrefix(source.Name, "answer-") || strings.HasPrefix(source.Name, "event:"):
			return nil, fmt.Errorf("sources: %q cannot name one. Names that start with answer- or event:, and request, are Pawl's own", source.Name)
		case slices.ContainsFunc(taken, func(s contracts.Source) bool { return s.Name == source.Name }):
			return nil, fmt.Errorf("sources: two are called %s", source.Name)
		case !utf8.ValidString(text) || strings.Contains(text, "\x00"):
			return nil, fmt.Errorf("sources: %s is not text. Save it as text or Markdown, in UTF-8", source.Name)
		case size > contracts.MaxSourceBytes || len(taken) == maxSources:
			return nil, fmt.Errorf("sources: with %s they are over the limit of %d, or of %d KiB in all", source.Name, maxSources, contracts.MaxSourceBytes>>10)
		}
		taken = append(taken, contracts.Source{Name: source.Name, Text: text})
	}
	return taken, nil
}

// takeInput returns the domain's input: the submission's, with the goal as its request.
func takeInput(given contracts.JSON, goal string, d domain.Domain) (contracts.JSON, error) {
	fields := map[string]contracts.JSON{}
	if len(given) > contracts.MaxFactBytes || (given != "" && given.Decode(&fields) != nil) || fields[contracts.RequestSource] != "" {
		return "", fmt.Errorf("input: it must be an object of at most %d KiB, with no request: the goal is that", contracts.MaxFactBytes>>10)
	}
	fields[contracts.RequestSource] = contracts.JSONOf(goal)
	if err := d.Plans().Schemas.Input.Check(contracts.JSONOf(fields)); err != nil {
		return "", fmt.Errorf("input: the goal does not fit the schema of the domain %s: %w", d.ID, err)
	}
	return given, nil
}

// checkWritten refuses a plan file before any work.
func checkWritten(p Plan) error {
	if p.Spec.PlanFile == "" || p.Spec.Graph == nil {
		return nil
	}
	if _, err := (plan.Rules{Spec: p.Spec, Domain: p.Domain}).First(p.Spec.PlanFile, contracts.World{Domain: p.Spec.Domain}); err != nil {
		return fmt.Errorf("plan_file: it is not a valid plan:\n%w", err)
	}
	return nil
}

// energy returns the domain's model, with weights for what the runtime itself charges.
func energy(d domain.Domain) contracts.EnergyModel {
	model := d.Energy
	if !d.Measures() {
		model = contracts.EnergyModel{Rho: 0.5, Budget: 4, Stability: contracts.Claim{NotClaimed: "the domain measures no files"}}
	}
	return catalog.Weighing(model,
		contracts.Weight{Component: "log", Class: contracts.AcceptanceClass, Weight: 4},
		contracts.Weight{Component: "sheaf", Class: contracts.InconsistencyClass, Weight: 2},
	)
}

func claims(p Plan) *contracts.Claims {
	c := &contracts.Claims{Stability: p.Spec.Energy.Stability, Barrier: contracts.Claim{NotClaimed: p.Domain.Barrier.NotClaimed}}
	if c.Barrier.NotClaimed == "" {
		c.Barrier.Claimed = "each changed file passes the domain's barrier"
	}
	return c
}
