package detector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/prompt"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const (
	maxGuidance = 32 << 10
	maxLayout   = 100
)

// equip gives a goal its policies and, if anything will read it, its models, prompts and tools.
func (s *Service) equip(ctx context.Context, spec *contracts.Spec, d domain.Domain, files domain.Files) (err error) {
	spec.Policies = s.Operator.Policies
	o := &spec.Options
	if spec.Patch != "" {
		o.Agent = ""
	}
	if s.Trusting {
		// What is left is what a later resume must have too.
		o.AgentEnv = slices.DeleteFunc(o.AgentEnv, func(name string) bool { return os.Getenv(name) == "" || o.Agent == "" })
	}
	spec.Models, err = s.Models(*o, spec.Patch != "")
	if err != nil {
		return err
	}
	if spec.Graph != nil && named(planner(*o)) {
		spec.Models[contracts.Planning], err = s.chain(planner(*o), *o)
		if err != nil {
			return err
		}
	}
	o.Model = ""
	if len(spec.Models[contracts.Acting]) > 0 {
		o.Model = spec.Models[contracts.Acting][0].String()
	}
	if len(spec.Models) == 0 && o.Agent == "" {
		return nil
	}
	libraries, errPrompts := prompt.LoadOver(d.Prompts, o.Bundle)
	spec.Prompts = libraries.Files()
	spec.Notes = append(spec.Notes, libraries.Unused()...)
	spec.Guidance = guidance(files)
	spec.Layout = layout(files)
	if len(spec.Models[contracts.Acting])+len(spec.Models[contracts.Escalating]) > 0 {
		spec.Tools, err = s.tools(ctx, d)
	}
	return errors.Join(errPrompts, err, s.checkAgent(*o))
}

// Models returns the fallback chain of each duty that the options name a model for, and that the goal has.
func (s *Service) Models(o contracts.Options, patch bool) (map[contracts.Duty][]contracts.Endpoint, error) {
	models := map[contracts.Duty][]contracts.Endpoint{}
	acts := !patch && o.Agent == "" && named(o.Model)
	for _, d := range []struct {
		duty  contracts.Duty
		model string
		has   bool
	}{
		{contracts.Acting, o.Model, acts}, {contracts.Planning, o.PlanModel, acts && o.Plan != "single"},
		{contracts.Escalating, o.EscalateModel, acts || o.Agent != ""}, {contracts.Adjudicating, o.AdjudicateModel, acts || o.Agent != "" || patch},
	} {
		if !d.has || !named(d.model) {
			continue
		}
		var err error
		models[d.duty], err = s.chain(d.model, o)
		if err != nil {
			return nil, err
		}
	}
	return models, nil
}

func (s *Service) chain(model string, o contracts.Options) (endpoints []contracts.Endpoint, err error) {
	for _, name := range append([]string{model}, o.FallbackModels...) {
		endpoint, err := s.endpoint(name, o)
		if err != nil {
			return nil, err
		}
		endpoints = append(endpoints, endpoint)
	}
	return endpoints, nil
}

func named(model string) bool { return model != "" && !strings.EqualFold(model, contracts.NoModel) }

func (s *Service) endpoint(name string, o contracts.Options) (contracts.Endpoint, error) {
	family, model, _ := strings.Cut(name, "/")
	if model == "" {
		return contracts.Endpoint{}, fmt.Errorf("model: %q is not of the form PROVIDER/NAME", name)
	}
	row, err := s.Catalog.Provider(family)
	if err != nil {
		return contracts.Endpoint{}, err
	}
	e := contracts.Endpoint{Provider: row.Name, Model: model, BaseURL: cmp.Or(s.Operator.BaseURLs[row.Name], os.Getenv(row.URLVariable), row.BaseURL)}
	// --base-url is the first model's, so no other provider's key goes there.
	all := slices.DeleteFunc([]string{o.Model, o.EscalateModel, o.AdjudicateModel, o.PlanModel}, func(model string) bool { return !named(model) })
	if first, _, _ := strings.Cut(all[0], "/"); strings.EqualFold(first, family) {
		e.BaseURL = cmp.Or(o.BaseURL, e.BaseURL)
	} else if e.BaseURL == "" {
		return e, fmt.Errorf("%s needs its server's address under [base_urls] in config.toml: --base-url is only for %s", row.Name, first)
	}
	if e.BaseURL == "" {
		return e, fmt.Errorf("base_url: %s needs the server's address, as in --base-url http://localhost:11434/v1", row.Name)
	}
	if !s.Trusting && row.KeyOptional && e.BaseURL == row.BaseURL && !s.Operator.Names(row.Name, e.BaseURL) {
		return e, fmt.Errorf("model: the operator has not named a server for %s, under [base_urls] or as a model of their own", row.Name)
	}
	if price, known := s.Operator.Prices[e.String()]; known {
		e.Price = &price
	} else if o.MaxCost > 0 {
		return e, fmt.Errorf("max_cost: the price of %s is unknown. Add it under [prices] in config.toml, or use --max-tokens", e)
	}
	// On a cluster only the planner has the keys.
	if s.Trusting {
		_, err = row.Key()
	}
	return e, errors.Join(err, config.ValidateURL(e.BaseURL))
}

func (s *Service) checkAgent(o contracts.Options) error {
	if o.Agent != "" && o.MaxCost > 0 {
		return errors.New("max_cost: an outside agent's spend is unknown. Use its own limit, --max-rounds or --agent-timeout")
	}
	for _, name := range o.AgentPath {
		if _, err := os.Stat(name); err != nil && s.Trusting && o.Agent != "" {
			return fmt.Errorf("agent_path: %w", err)
		}
	}
	return nil
}

func (s *Service) tools(ctx context.Context, d domain.Domain) (specs []contracts.ToolSpec, err error) {
	tools, err := s.Catalog.For(d).AllTools(ctx)
	for _, t := range tools {
		specs = append(specs, t.Spec())
	}
	return append(specs, tool.Use(),
		tool.Word(contracts.ToolSubmit, "Hand the draft to the checks, once the goal is met.", "summary", "what you changed and why, in a sentence"),
		tool.Word(contracts.ToolGiveUp, "Stop, because the goal cannot be met honestly.", "reason", "what stands in the way"),
	), err
}

func guidance(files domain.Files) string {
	i := slices.IndexFunc(files.Paths, func(name string) bool { return strings.EqualFold(name, "AGENTS.md") })
	if i < 0 {
		return ""
	}
	text := files.Text(files.Paths[i])
	// A link reads as its target's name.
	if files.Has(text) {
		text = files.Text(text)
	}
	return redact.Text(clip.Middle(strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")), maxGuidance))
}

// layout lists the files that are nearest the top.
func layout(files domain.Files) string {
	paths := slices.Clone(files.Paths)
	slices.SortStableFunc(paths, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	if len(paths) > maxLayout {
		paths = append(paths[:maxLayout], fmt.Sprintf("[and %d more]", len(paths)-maxLayout))
	}
	return strings.Join(paths, "\n")
}
