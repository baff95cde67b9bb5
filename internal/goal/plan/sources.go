package plan

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Sources returns all that a plan may quote.
func (r Rules) Sources() []contracts.Source {
	return slices.Concat([]contracts.Source{{Name: contracts.RequestSource, Text: r.Spec.Goal}}, r.Spec.Sources, r.Later)
}

// SourceOf lets a plan quote what an event says.
func SourceOf(o contracts.Observation) contracts.Source {
	var event any
	var texts []string
	_ = o.Event.Decode(&event) // it is valid
	visit(event, func(value any) {
		if text, is := value.(string); is {
			texts = append(texts, text)
		}
	})
	return contracts.Source{Name: "event:" + o.ID, Text: strings.Join(texts, "\n")}
}

// visit shows every value within one, in a fixed order.
func visit(value any, show func(any)) {
	show(value)
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			visit(item, show)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			visit(value[key], show)
		}
	}
}

func (r Rules) checkQuote(ref contracts.SourceRef) error {
	var names []string
	for _, source := range r.Sources() {
		names = append(names, source.Name)
		switch {
		case source.Name != ref.Source:
		case strings.TrimSpace(ref.Quote) == "":
			return errors.New("a quote is empty")
		case strings.Contains(source.Text, ref.Quote):
			return nil
		default:
			return fmt.Errorf("the quote %q does not occur in the source %s. Copy a passage exactly, line breaks included", clip.Middle(ref.Quote, 200), source.Name)
		}
	}
	return fmt.Errorf("there is no source %q. Use one of: %s", ref.Source, strings.Join(names, ", "))
}

// Quotes returns the source references anywhere in a value.
func Quotes(j contracts.JSON) (refs []contracts.SourceRef) {
	var value any
	_ = j.Decode(&value) // it is valid
	visit(value, func(value any) {
		object, _ := value.(map[string]any)
		source, named := object["source"].(string)
		if quote, quotes := object["quote"].(string); named && quotes {
			refs = append(refs, contracts.SourceRef{Source: source, Quote: quote})
		}
	})
	return refs
}

// InterpretationSchema returns the schema of the model's reading of the sources.
func InterpretationSchema(p domain.Planning) domain.Schema {
	return cmp.Or(p.Schemas.Interpretation, domain.SchemaFor[domain.Brief]())
}

// Interpretation returns what is wrong with one.
func (r Rules) Interpretation(j contracts.JSON) error {
	var f Findings
	err := InterpretationSchema(r.Domain.Plans()).Check(j)
	f.need(err == nil, "the interpretation does not fit the domain's schema: %v", err)
	f.need(size(j) <= contracts.MaxInterpretation, "the interpretation is over the limit of %d KiB", contracts.MaxInterpretation>>10)
	for _, ref := range Quotes(j) {
		err := r.checkQuote(ref)
		f.need(err == nil, "%v", err)
	}
	return f.err()
}
