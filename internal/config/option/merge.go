package option

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Defaults returns the options of a goal for which nothing is set.
func Defaults() (o Options) {
	for _, row := range Table {
		row.Value.setDefault(&o)
	}
	return o
}

// Over returns upper with what it leaves unset taken from lower.
func Over(upper, lower Options) Options {
	if upper.Model != "" {
		// A model takes the place of an agent, and an address that was set for one provider is not another's.
		lower.Agent = ""
		if lower.Model != "" && !strings.EqualFold(ProviderOf(upper.Model), ProviderOf(lower.Model)) {
			lower.BaseURL = ""
		}
	}
	for _, row := range Table {
		row.Value.merge(&upper, lower, row.Key())
	}
	return upper
}

// Validate returns an error that names each option with a value that it cannot have.
func Validate(o Options) error {
	var faults []error
	for _, row := range Table {
		faults = append(faults, row.named(row.Value.check(o)))
	}
	for _, key := range o.Off {
		if !slices.ContainsFunc(Table, func(row Option) bool { return row.IsSwitch() && row.Key() == key }) {
			faults = append(faults, fmt.Errorf("off: %q is not the key of a switch", key))
		}
	}
	return errors.Join(faults...)
}

// named starts an error with the option's key.
func (o Option) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", o.Key(), err)
}

// Within returns some options without those that go beyond the operator's, and describes each that it drops.
func Within(asked, operator Options) (kept Options, dropped []string) {
	kept = asked
	for _, row := range Table {
		if excess := row.Value.excess(asked, operator, row.Key(), row.Client); excess != "" {
			row.Value.unset(&kept)
			dropped = append(dropped, row.Key()+": "+excess)
		}
	}
	return kept, dropped
}

// Permit keeps a client on a bus from loosening what the operator has set, and from
// sending the operator's key or the workspace's code somewhere else.
func Permit(asked, operator Options) error {
	if _, dropped := Within(asked, operator); len(dropped) > 0 {
		return errors.New(strings.Join(dropped, "; "))
	}
	// A client may add an adjudicator, but not replace the operator's, even by way of a fallback.
	keepsJudge := cmp.Or(asked.AdjudicateModel, operator.AdjudicateModel) == operator.AdjudicateModel
	if NamesModel(operator.AdjudicateModel) && (!keepsJudge || !isAmong(asked.FallbackModels, operator.FallbackModels)) {
		return errors.New("adjudicate_model: the operator has set it, and the models that it falls back to")
	}
	return nil
}

// NamesModel reports whether the value of an option for a model names one. Nothing does not, and neither does "none".
func NamesModel(value string) bool {
	return value != "" && !strings.EqualFold(value, contracts.NoModel)
}

// ProviderOf returns the first part of PROVIDER/NAME.
func ProviderOf(model string) string {
	provider, _, _ := strings.Cut(model, "/")
	return provider
}
