package detector

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/provider"
)

// addModels gives a spec the models of its duties, and leaves in its options only the model and the agent that will really work.
func (s *Service) addModels(spec *contracts.Spec) (err error) {
	o := &spec.Options
	if spec.Patch != "" {
		o.Agent = ""
	}
	if s.Local {
		// A goal is resumed only in a shell that has every variable in AgentEnv. So drop those that the agent is not getting even now.
		o.AgentEnv = lists.Only(o.AgentEnv, func(name string) bool { return o.Agent != "" && os.Getenv(name) != "" })
	}
	spec.Models, err = s.Models(*o, spec.Patch != "")
	if err != nil {
		return err
	}
	if planModel := graphModel(*o); spec.Graph != nil && option.NamesModel(planModel) {
		spec.Models[contracts.Planning], err = s.chain(planModel, *o)
		if err != nil {
			return err
		}
	}
	o.Model = ""
	if acting := spec.Models[contracts.Acting]; len(acting) > 0 {
		o.Model = acting[0].String()
	}
	return nil
}

// graphModel returns the model that would split a goal into steps. The acting model does so by default, but not where an agent acts.
func graphModel(o contracts.Options) string {
	if o.Agent != "" {
		return o.PlanModel
	}
	return cmp.Or(o.PlanModel, o.Model)
}

// Models returns, for each duty, the model that has it and then its fallbacks. A duty is one use of a model, such as acting.
// It is left out if the options give it no model or "none", or if this goal has no use for it, as a patch has none for acting.
func (s *Service) Models(o contracts.Options, isPatch bool) (map[contracts.Duty][]contracts.Endpoint, error) {
	modelActs := !isPatch && o.Agent == "" && option.NamesModel(o.Model)
	someoneActs := modelActs || o.Agent != ""
	duties := []struct {
		duty    contracts.Duty
		model   string
		applies bool
	}{
		{contracts.Acting, o.Model, modelActs},
		{contracts.Planning, o.PlanModel, modelActs && o.Plan != "single"},
		{contracts.Escalating, o.EscalateModel, someoneActs},
		{contracts.Adjudicating, o.AdjudicateModel, someoneActs || isPatch},
	}
	models := map[contracts.Duty][]contracts.Endpoint{}
	for _, d := range duties {
		if !d.applies || !option.NamesModel(d.model) {
			continue
		}
		chain, err := s.chain(d.model, o)
		if err != nil {
			return nil, err
		}
		models[d.duty] = chain
	}
	return models, nil
}

// chain returns a model, and then its fallbacks.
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

// endpoint returns where a model is served and what it costs, or says why it cannot be called.
func (s *Service) endpoint(name string, o contracts.Options) (e contracts.Endpoint, err error) {
	providerName, model, _ := strings.Cut(name, "/")
	if model == "" {
		return e, fmt.Errorf("model: %q is not of the form PROVIDER/NAME", name)
	}
	served, err := s.Catalog.Provider(providerName)
	if err != nil {
		return e, err
	}
	address, err := s.addressOf(served, o)
	if err != nil {
		return e, err
	}
	e = contracts.Endpoint{Provider: served.Name, Model: model, BaseURL: address}
	if known, isKnown := served.Model(model); isKnown {
		e.Price = known.Price
	}
	if price, isKnown := s.Operator.Prices[e.String()]; isKnown {
		e.Price = &price
	}
	if e.Price == nil && o.MaxCost > 0 {
		return e, fmt.Errorf("max_cost: the price of %s is unknown. Add it under [prices] in config.toml, or use --max-tokens", e)
	}
	// On a cluster only the planner has the keys.
	if s.Local {
		_, err = served.Key()
	}
	if badURL := option.ValidURL(address); badURL != nil {
		err = errors.Join(err, fmt.Errorf("base_url: %w", badURL))
	}
	return e, err
}

// addressOf returns where a provider is called. The option base_url serves one provider alone, so that no other's key goes there.
// That is the provider of the acting model or, if there is none, of the first model in the list below.
func (s *Service) addressOf(served provider.Provider, o contracts.Options) (string, error) {
	address := cmp.Or(s.Operator.BaseURLs[served.Name], os.Getenv(served.URLVariable), served.BaseURL)
	firstModel, _ := lists.Find([]string{o.Model, o.EscalateModel, o.AdjudicateModel, o.PlanModel}, option.NamesModel)
	firstProvider := option.ProviderOf(firstModel)
	isFirst := strings.EqualFold(firstProvider, served.Name)
	if isFirst {
		address = cmp.Or(o.BaseURL, address)
	}
	// A server that needs no key is by default on the operator's own machine, which a client must not reach unasked.
	isOnOperatorsMachine := served.KeyOptional && address == served.BaseURL
	operatorOffersIt := s.Local || s.Operator.Names(served.Name, address)
	switch {
	case address == "" && isFirst:
		return "", fmt.Errorf("base_url: %s needs the server's address, as in --base-url http://localhost:11434/v1", served.Name)
	case address == "":
		return "", fmt.Errorf("%s needs its server's address under [base_urls] in config.toml: --base-url is only for %s",
			served.Name, firstProvider)
	case isOnOperatorsMachine && !operatorOffersIt:
		return "", fmt.Errorf("model: the operator has not named a server for %s, under [base_urls] or as a model of their own", served.Name)
	default:
		return address, nil
	}
}
