// Package tool is the contract of the tools that a model may call on its draft, which is its own checkout of the workspace.
//
// A tool is an [Entry] and a function. The function's last parameter is a struct, whose fields are the tool's arguments:
//
//	type arguments struct {
//		Path string `json:"path" jsonschema:"the file to measure"`
//	}
//
//	entry := tool.Entry{Name: "file_size", Description: "Say how large a file is.", Effect: tool.Reads, Risk: tool.Low}
//	size := tool.New(entry, func(ctx context.Context, d tool.Draft, a arguments) (tool.Result, error) { ... })
//
// A tool only does its work. Whether a call is allowed is decided before it runs, from the entry and the call's [Footprint].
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
	// Reads says that the tool only looks. Whatever it changes in the draft is dropped.
	Reads Effect = "reads"
	// Writes says that it changes the draft, and nothing else.
	Writes Effect = "writes"
	// Outside says that it acts beyond the draft. So a call whose result was lost is not repeated unasked.
	Outside Effect = "outside"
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
	// Paths must lie in the draft. An argument that is one of them and is absolute is made relative before the tool sees it.
	Paths []string
	// Beside lets the Paths be absolute ones outside the draft, which the tool gives to Draft.ReadBeside.
	Beside bool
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
	// ReadBeside returns a file of at most limit bytes that the model's commands see and the draft lacks:
	// an ignored one, or one at an absolute path, such as a library's.
	ReadBeside func(ctx context.Context, path string, limit int) ([]byte, error)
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
