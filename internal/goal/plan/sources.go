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
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Sources returns all that a plan may quote.
func (r Rules) Sources() []contracts.Source {
	return slices.Concat([]contracts.Source{{Name: contracts.RequestSource, Text: r.Spec.Goal}}, r.Spec.Sources, r.Later)
}

// SourceOf returns all the text in an event as a source, so that a plan can quote it.
func SourceOf(o contracts.Observation) contracts.Source {
	var event any
	var texts []string
	// A contracts.JSON is always valid.
	_ = o.Event.Decode(&event)
	visit(event, func(value any) {
		if text, is := value.(string); is {
			texts = append(texts, text)
		}
	})
	return contracts.Source{Name: "event:" + o.ID, Text: strings.Join(texts, "\n")}
}

// visit calls show for a decoded JSON value and for every value within it, in a fixed order.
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

// checkQuote returns an error unless the passage is in its source, letter for letter.
func (r Rules) checkQuote(ref contracts.SourceRef) error {
	sources := r.Sources()
	source, found := lists.Find(sources, func(s contracts.Source) bool { return s.Name == ref.Source })
	switch {
	case !found:
		var names []string
		for _, s := range sources {
			names = append(names, s.Name)
		}
		return fmt.Errorf("there is no source %q. Use one of: %s", ref.Source, strings.Join(names, ", "))
	case strings.TrimSpace(ref.Quote) == "":
		return errors.New("a quote is empty")
	case !strings.Contains(source.Text, ref.Quote):
		return fmt.Errorf("the quote %q does not occur in the source %s. Copy a passage exactly, line breaks included",
			clip.Middle(ref.Quote, 200), source.Name)
	default:
		return nil
	}
}

// Quotes returns the source references anywhere in a value.
func Quotes(j contracts.JSON) (refs []contracts.SourceRef) {
	var value any
	// A contracts.JSON is always valid.
	_ = j.Decode(&value)
	visit(value, func(value any) {
		object, _ := value.(map[string]any)
		source, hasSource := object["source"].(string)
		quote, hasQuote := object["quote"].(string)
		if hasSource && hasQuote {
			refs = append(refs, contracts.SourceRef{Source: source, Quote: quote})
		}
	})
	return refs
}

// InterpretationSchema returns the schema of the model's reading of the sources.
func InterpretationSchema(p domain.Planning) domain.Schema {
	return cmp.Or(p.Schemas.Interpretation, domain.SchemaFor[domain.Brief]())
}

// Interpretation checks the model's reading of the sources, and returns its Findings or nil.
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
