// Package tool is the contract of the tools that a model may call on its draft.
// A tool only does its work. Whether it may is decided around it, in toolexec.
package tool

import (
	"context"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Entry is what a tool declares of itself.
type Entry struct {
	Name, Description string
	Effect            Effect
	Risk              Risk
	// Core tools are offered up front. The rest are found through tool_search.
	Core bool
	// Plain promises that the tool runs no command, and changes no file but the Paths of its Footprint: none, if it
	// only Reads. Its calls then need no look at the rest of the draft.
	Plain bool
}

// Effect is the most that a tool does.
type Effect string

// The effects.
const (
	Reads   Effect = "reads"   // whatever it changes in the draft is dropped
	Writes  Effect = "writes"  // it changes the draft, and nothing else
	Outside Effect = "outside" // it acts beyond the draft, so a call whose result was lost is not repeated unasked
)

// Risk says whether a person must approve each call.
type Risk string

// The risks.
const (
	Low  Risk = "low"
	High Risk = "high"
)

// Tool is one tool. Make it with New.
type Tool struct {
	Entry
	Schema map[string]any
	// Prepare validates a call's arguments, and does nothing yet.
	Prepare func(arguments []byte) (Call, error)
}

// Spec returns the tool as the model sees it.
func (t Tool) Spec() contracts.ToolSpec {
	return contracts.ToolSpec{Name: t.Name, Description: t.Description, Schema: t.Schema, Core: t.Core}
}

// Call is a call that is ready to run.
type Call struct {
	Footprint
	// Run's error is shown to the model, and the draft stays as it was.
	Run func(context.Context, Draft) (Result, error)
}

// Footprint is what a call will touch, as far as its arguments tell. A tool
// declares it by giving its arguments a method Footprint() Footprint.
type Footprint struct {
	// Paths must lie in the draft.
	Paths []string
	// Commands are shell text, which the policies judge before the call.
	Commands []string
}

// Draft is what a tool works on.
type Draft struct {
	domain.Site
	Spec   contracts.Spec
	Domain domain.Domain
	// Measure runs one of the goal's checks on the draft.
	Measure func(context.Context, contracts.Check) (contracts.Report, error)
	// Output returns all of an earlier call's text, by the id that the model was given.
	Output func(ctx context.Context, id string) (string, error)
}

// Result is what a call did.
type Result struct {
	// Text is for the model, and Summary is one line for people.
	Text, Summary string
	// Shown, if set, lowers how many bytes of Text the model gets at once. The rest is stored.
	Shown int
	// Failed marks a call that ran and went badly. Its changes are kept.
	Failed bool
	// Wrote lists files that belong in the draft even if git would ignore them.
	Wrote []string
	// Ask puts Text to a person, whose answer the model gets instead.
	Ask bool
}
