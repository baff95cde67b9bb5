package provider

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Model is what is known of one of a provider's models. The zero value stands for an unknown model,
// which is sent only what every server takes and what the user has asked for.
type Model struct {
	// Name is what --model has after the slash.
	Name string
	// Price is nil if it is not known.
	Price     *contracts.Price
	Surcharge Surcharge
	// Window is the most tokens of input that the model takes, and MaxOutput the most that it writes in one reply.
	Window, MaxOutput int64

	// Thinks says that the model can reason before it replies.
	Thinks bool
	// Efforts are the levels of effort that it takes, from the lowest up. If there are none, the user's level is passed on as it is.
	Efforts []string
	// DefaultEffort is asked for when the user names no level. If it is empty, the server chooses.
	DefaultEffort string
	// ThinksByBudget says that the model takes a number of tokens to think in, and no level.
	ThinksByBudget bool
	// FixedTemperature says that the model refuses to be given a temperature.
	FixedTemperature bool
}

// Surcharge is how much dearer a call is whose input is long. The zero value is no surcharge.
type Surcharge struct {
	// Above is the number of input tokens past which it applies.
	Above int64
	// Input and Output are the factors on the prices. The one for input covers the cache's prices too.
	Input, Output float64
}

// The levels of effort, from the lowest up.
const (
	EffortNone   = "none"
	EffortLow    = "low"
	EffortMedium = "medium"
	EffortHigh   = "high"
	EffortXHigh  = "xhigh"
	EffortMax    = "max"
)

var efforts = []string{EffortNone, EffortLow, EffortMedium, EffortHigh, EffortXHigh, EffortMax}

// IsKnown reports whether the model is in its provider's table.
func (m Model) IsKnown() bool { return m.Name != "" }

// Effort returns the level to send when the user has asked for the given one, or for none in particular.
// That is the highest level of the model's that is not above it, or else the model's lowest. An empty result is not to be sent.
func (m Model) Effort(asked string) string {
	switch {
	case m.IsKnown() && !m.Thinks:
		return ""
	case asked == "":
		return m.DefaultEffort
	case len(m.Efforts) == 0:
		return asked
	}
	nearest := m.Efforts[0]
	for _, level := range m.Efforts {
		if slices.Index(efforts, level) <= slices.Index(efforts, asked) {
			nearest = level
		}
	}
	return nearest
}

// Model returns what is known of one of the provider's models. A dated snapshot counts as the model that it is a snapshot of.
func (p Provider) Model(name string) (model Model, isKnown bool) {
	name = strings.TrimPrefix(name, "models/")
	for _, candidate := range []string{name, snapshotDate.ReplaceAllString(name, "")} {
		if i := slices.IndexFunc(p.Models, func(m Model) bool { return m.Name == candidate }); i >= 0 {
			return p.Models[i], true
		}
	}
	return Model{}, false
}

var snapshotDate = regexp.MustCompile(`-20\d\d-?\d\d-?\d\d$`)
