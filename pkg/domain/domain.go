// Package domain is the contract between Pawl's services and a kind of work, such as source code or a manuscript.
//
// The services know no domain by name. All that they know of one comes from a [Domain], a struct of functions that main lists.
// A domain that works on files answers four questions:
//
//   - Is this workspace mine? That is Detect.
//   - Which checks does it have, and what do they find? That is the [Suite]. Its commands run at a [Site], in the sandbox.
//   - How much does each finding weigh? That is Energy. Each thing that is wrong is a residual, and the energy is their sum.
//   - What should a model do about a finding? That is Direct.
//
// The gate does the judging, and is the same for every domain. A domain whose work is done by people has no checks, only [Planning].
//
// A member that "must be pure" may be called again when a goal is replayed. It must give the same answer for the same
// arguments, and change nothing. The example is a whole domain, and package domaintest checks that one keeps the contract.
package domain

import (
	"context"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Domain says how one kind of work is recognised, planned, measured and corrected.
// Members that are not marked optional are required. A domain that has Planning and
// leaves Suite empty measures no files: it has no workspace, and needs no Energy or Direct.
type Domain struct {
	// ID and Version are stamped on goals and results. Raise Version when old
	// specs or evidence would be misread: a goal of another version is refused.
	ID      string
	Version int

	// Detect says whether a workspace is this domain's.
	Detect func(Files) Detection
	// Energy lists the classes of residual with their weights. Any other class is an error.
	Energy contracts.EnergyModel
	// Suite chooses the checks and runs them.
	Suite Suite
	// HardGate adds to what a pass needs. Optional.
	HardGate HardGate
	// Barrier forbids some changes, whatever the checks say of them.
	Barrier Barrier

	// Direct says what to do about a residual. "" is an honest answer: a step
	// with no direction ends rather than retry blindly. It must be pure.
	Direct func(contracts.Residual) string

	// Packet folds a tree's targets into one correction, in place of Direct and of the
	// gate's own choice of where to start. Nil says that there is no direction. Optional and pure.
	Packet func(targets []contracts.Residual) *Correction
	// Audit judges a candidate by what the checks saw on it and on the base. Optional and pure.
	Audit func(Comparison) Audit
	// Search offers other ways to go on when a step is stuck. Optional.
	Search Search
	// Geometry records how far each candidate's effect is from its intent. Optional.
	Geometry *Geometry
	// Scoped returns the domain as it measures one step of a graph. Of what it
	// returns, Energy, HardGate, Barrier and Tools are used. Optional and pure.
	Scoped func(Scope, Domain) Domain

	// Planning says how a request becomes a plan. Without it, StockPlanning serves.
	Planning *Planning
	// Completion says what ends a goal that has passed. The zero value is CompleteAutomatically.
	Completion Completion

	// Tools join the build's own, for this domain's goals. Optional.
	Tools []Tool
	// Prompts holds sections that are laid over the stock ones, by their file names. Optional.
	Prompts map[string]string

	// Toolchains are the tools that checks name. Optional.
	Toolchains []Toolchain
	// Fix runs safe fixers on the files of the target residuals, and names those
	// that changed something. Optional.
	Fix func(ctx context.Context, site Site, checks []contracts.Check, targets []contracts.Residual) ([]string, error)
	// Graft returns what to write into one tree to give it another's tests or
	// rules. A nil content removes its file. Changed lists where they differ. Optional.
	Graft func(part contracts.Part, into, from Files, changed []string) (map[string][]byte, error)
	// Review compares two versions of a file. One that is absent is nil. Optional.
	Review func(path string, before, after []byte) contracts.Review
	// Edits says what a change did to each part of the tests, and names the files that it has read.
	// The others are compared by their lines. Optional.
	Edits func(base, candidate Files, changes []contracts.Change) (edits []contracts.TestEdit, read []string)
	// Faults returns the faults for a trial. They must be the same every time. Optional.
	Faults func(base, candidate Files, changed []string, trial contracts.FaultTrial) FaultPlan
	// Doubts returns what looks wrong in the changed code, and no check would find. Optional.
	Doubts func(base, candidate Files, changes []contracts.Change) []contracts.Doubt
	// Depend changes a dependency of the project that a check belongs to. Optional.
	Depend func(ctx context.Context, site Site, project contracts.Check, change Dependency) error
	// Server returns the language server for a file, or says why there is none. Optional.
	Server func(ctx context.Context, path string) (Server, error)
	// Litter holds gitignore patterns for what tools leave about. Unless such a
	// file is tracked, it gets into no snapshot. Optional.
	Litter []string
}

// Files is a tree as a domain may read it, without running anything.
type Files struct {
	// Paths is sorted, and uses slashes.
	Paths []string
	// Read returns nil, and no error, for a file that is not there.
	Read func(path string) ([]byte, error)
	// Containing returns the paths of the text files that hold some text.
	Containing func(text string) ([]string, error)
	// ID returns a short text that changes with a file's content, without reading it. It is "" for a file that is not there.
	ID func(path string) string
}

// Has reports whether the tree has a file.
func (f Files) Has(path string) bool {
	_, found := slices.BinarySearch(f.Paths, path)
	return found
}

// Text returns a file's content without a byte-order mark, or "" if it cannot be read.
func (f Files) Text(path string) string {
	if !f.Has(path) {
		return ""
	}
	content, _ := f.Read(path) // A check will meet the same fault, and say so.
	return strings.TrimPrefix(string(content), "\ufeff")
}

// Detection is a domain's claim to a workspace. The highest confidence wins.
type Detection struct {
	Activated  bool     `json:"activated"`
	Confidence float64  `json:"confidence"`
	Evidence   []string `json:"evidence"`
	// Fault says why the domain cannot tell. A goal that names no domain is then refused.
	Fault string `json:"fault,omitempty"`
}

// Suite is a domain's checks.
type Suite struct {
	// Checks returns a tree's checks, or an error that says how to get some.
	// Language narrows them, unless it is empty.
	Checks func(files Files, language string) ([]contracts.Check, error)
	// Configure returns the checks with those of one project made to follow a recipe from pawl.toml. Optional.
	Configure func(files Files, checks []contracts.Check, recipe contracts.Recipe) ([]contracts.Check, error)
	// Reach returns more checks, for the changed files that the given ones leave out. Optional.
	Reach func(base, candidate Files, checks []contracts.Check, changed []string) []contracts.Check
	// Apart returns the units of a Separable check whose results cannot depend on the changed files. Optional.
	Apart func(base Files, check contracts.Check, changed []string) []string
	// Scaffold returns the files of a new project, for a tree with no checks. Optional.
	Scaffold func(language string) map[string]string
	// Measure runs a check, or the part of it that the scope names, and plants a failing test if the scope asks for one.
	// With an Interruption it returns what was read until then. Any other error is the environment's, and ends the goal.
	Measure func(ctx context.Context, site Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error)
	// Repeater builds a scope's tests once, and returns a function that runs them afresh each time, and reports
	// only their ids and statuses. With nil, each repeat is a Measure. Optional.
	Repeater func(ctx context.Context, site Site, check contracts.Check, scope contracts.Scope) (Repeat, error)
	// RanNoTest says whether a command's output is that of a test runner which ran nothing. Optional.
	RanNoTest func(output string) bool
	// ByHand returns the shell text that a person would type in a check's folder to run it, or "" if there is none.
	// A model is shown that. Without it, the model is shown the check's command. Optional.
	ByHand func(contracts.Check) string
	// Cadence is the most mutations of a draft between quick checks: 1 to MaxCadence.
	Cadence int
	// Risky says that a change to a file calls for the quick checks at once. Optional.
	Risky func(path string) bool
}

// Repeat is one more run of some tests.
type Repeat func(context.Context) (contracts.Report, error)

// MaxCadence is the longest that a draft may go unmeasured.
const MaxCadence = 4

// HardGate is what a hard pass needs beyond the gate's own rules. It is optional.
type HardGate struct {
	// Sensors names the checks that a workspace may not make advisory.
	Sensors []string
	// Predicates see all of a candidate's residuals, and return why it does not
	// pass, or "". They must be pure.
	Predicates []func([]contracts.Residual) string
}

// Barrier is what no candidate may do. Exactly one field is set.
type Barrier struct {
	Channels []Channel
	// NotClaimed says why the domain has no barrier.
	NotClaimed string
}

// Channel looks at one changed file, and returns its objection or nil.
type Channel func(path string, before, after []byte) *contracts.Breach

// Ref returns the domain's id and version, which are stamped on everything that only this domain can read.
func (d Domain) Ref() contracts.DomainRef { return contracts.DomainRef{ID: d.ID, Version: d.Version} }

// Measures reports whether the domain works on files that it checks.
func (d Domain) Measures() bool {
	return d.Planning == nil || d.Suite.Checks != nil || d.Suite.Measure != nil
}

// Plans returns the domain's Planning, or the stock one.
func (d Domain) Plans() Planning {
	if d.Planning == nil {
		return StockPlanning()
	}
	return *d.Planning
}

// Tool is a tool.Tool. That package builds on this one, so its type cannot be named here.
type Tool interface{ Spec() contracts.ToolSpec }

// Scope is a step of a graph: its id, and its write scope, which is empty for all files.
type Scope struct {
	Label string   `json:"label"`
	Paths []string `json:"paths"`
}

// Within returns the domain as it measures one step of a graph.
func (d Domain) Within(step contracts.StepScope) Domain {
	if d.Scoped == nil {
		return d
	}
	scoped := d.Scoped(Scope{Label: step.Step, Paths: step.Writes}, d)
	d.Energy = scoped.Energy
	d.HardGate = scoped.HardGate
	d.Barrier = scoped.Barrier
	d.Tools = scoped.Tools
	return d
}
