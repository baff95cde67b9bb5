package contracts

import (
	"slices"
	"strings"
)

// Spec is everything that was decided about a goal before work began. The
// detector stores it once and every request carries its digest, so replicas and
// a later resume agree. It holds no secret.
type Spec struct {
	Format    int       `json:"format"`
	Goal      string    `json:"goal"`
	Domain    DomainRef `json:"domain"`
	Workspace Workspace `json:"workspace"`
	// MountAt is the path at which commands see the draft, where the sandbox can choose.
	MountAt string      `json:"mount_at"`
	Options Options     `json:"options"`
	Checks  []Check     `json:"checks"`
	Energy  EnergyModel `json:"energy"`
	Rig     Rig         `json:"rig,omitzero"`
	// Start is the base with a new project's scaffold, if it had nothing to check.
	Start *Snapshot `json:"start,omitempty"`
	// Hidden holds the held-out tests.
	Hidden *Snapshot `json:"hidden,omitempty"`
	// Patch is the diff under judgement, if the goal is one.
	Patch Digest `json:"patch,omitempty"`
	// Patched is the base with that patch. It is set only if it may be measured while the base is.
	Patched *Snapshot `json:"patched,omitempty"`
	// Models holds each duty's model, and then its fallbacks.
	Models map[Duty][]Endpoint `json:"models,omitempty"`
	// Prompts and Policies hold the text of each file, by its name.
	Prompts  map[string]string `json:"prompts,omitempty"`
	Policies map[string]string `json:"policies,omitempty"`
	Tools    []ToolSpec        `json:"tools,omitempty"`
	// Guidance is the workspace's AGENTS.md, and Layout lists its first files.
	Guidance string `json:"guidance,omitempty"`
	Layout   string `json:"layout,omitempty"`
	// Commands holds the shell lines that run the checks by hand.
	Commands string `json:"commands,omitempty"`
	// Notes go into the result, for settings that were not taken as written.
	Notes []string `json:"notes,omitempty"`

	// Sources, Input and PlanFile are copied from the Submission.
	Sources  []Source `json:"sources,omitempty"`
	Input    JSON     `json:"input,omitempty"`
	PlanFile JSON     `json:"plan_file,omitempty"`
	// Graph is set for a goal that is worked on as several steps.
	Graph *Graph `json:"graph,omitempty"`
	// Declared is the domain itself, if that is a declarative one.
	Declared *Declaration `json:"declared,omitempty"`
	// Push is the branch to push the result to, if the submission names one.
	Push string `json:"push,omitempty"`
	// PRBase is set if that branch is to be proposed as a pull request, and is the branch to merge it into.
	PRBase string `json:"pr_base,omitempty"`
	// Continues is copied from the Submission.
	Continues *Continuation `json:"continues,omitempty"`
}

// Declaration is the folder of a declarative domain.
type Declaration struct {
	// Dir is where it was read, and where a later version would be.
	Dir string `json:"dir"`
	// Files holds the text of each one, by its path in the folder.
	Files map[string]string `json:"files"`
}

// Rig is what a workspace declares that its tests need.
type Rig struct {
	Env      map[string]string `json:"env,omitempty"`
	Sidecars []Sidecar         `json:"sidecars,omitempty"`
	// TestFiles are globs of the files that belong to tests, beside those that the domain knows.
	TestFiles []string `json:"test_files,omitempty"`
	// ProductionFiles are globs of the files that do not, whatever the domain or TestFiles says.
	ProductionFiles []string `json:"production_files,omitempty"`
}

// Sidecar is a server that is started fresh for each run of the tests, in their sandbox.
type Sidecar struct {
	Name    string `json:"name"`
	Command string `json:"command"`
	// Ready is a command that succeeds once the server can be used.
	Ready string `json:"ready"`
}

// DomainRef names the domain that gave some data its meaning.
type DomainRef struct {
	ID      string `json:"id"`
	Version int    `json:"version"`
}

// Check is a command and the sensor that reads it, fixed from the base.
type Check struct {
	ID string `json:"id"`
	// Dir is the project's folder in the workspace, "." for the root.
	Dir       string   `json:"dir"`
	Toolchain string   `json:"toolchain,omitempty"`
	Sensor    string   `json:"sensor"`
	Command   []string `json:"command"`
	// Required checks decide the hard pass. The others only count in the energy.
	Required bool `json:"required,omitempty"`
	// Quick checks also run on drafts, at the domain's cadence.
	Quick bool `json:"quick,omitempty"`
	// Tests says that the check runs the project's tests.
	Tests bool `json:"tests,omitempty"`
	// Divisible says that the check keeps to a Scope's Shard.
	Divisible bool `json:"divisible,omitempty"`
	// Separable says that the domain can tell which of the check's units a change cannot reach, and that the check keeps to a Scope's Except.
	Separable bool `json:"separable,omitempty"`
	// FailureClass is charged when the check times out, crashes or fails without saying why.
	FailureClass string `json:"failure_class"`
	// TestClass is charged for each failing test.
	TestClass string `json:"test_class,omitempty"`
	// Reader, if set, reads the check in place of the domain.
	Reader *Reader `json:"reader,omitempty"`
	// Frozen lists the scripts that the command runs. Edited ones are also run as the base has them.
	Frozen []string `json:"frozen,omitempty"`
	// Acceptance says that the check is the user's own measure of the goal.
	Acceptance bool `json:"acceptance,omitempty"`
	// Hidden says that the held-out tests are laid over the tree, and that only pass or fail is told.
	Hidden bool `json:"hidden,omitempty"`
	// Added says that the check came with the scaffold, so the base does not face it.
	Added bool `json:"added,omitempty"`
	// Linter marks a linter, a formatter or a type checker. One that cannot check
	// the base blocks nothing, and neither does one that is not Required.
	Linter bool `json:"linter,omitempty"`
	// Unenforced marks a Required linter that the project itself does not insist on.
	// A goal's fixers mend what it finds on the base, but it rejects nobody's change.
	Unenforced bool `json:"unenforced,omitempty"`
	// Floating marks a linter whose version the project leaves open, so the one at hand may have rules that the
	// project has never met. A new finding under a rule that the base breaks too rejects nothing.
	// The message of each finding starts with its rule and a colon.
	Floating bool `json:"floating,omitempty"`
	// SourceOnly says that the check can run without the project's own build.
	SourceOnly bool `json:"source_only,omitempty"`
	// Reaching marks a check that runs only for a change to code that the other checks leave out. What
	// it finds on the base is tolerated. Among a goal's own checks, it runs for any change in its folder.
	Reaching bool `json:"reaching,omitempty"`
	// Settings holds whatever else the plug-in has read from the base and needs to run the check. Only the plug-in reads it.
	Settings string `json:"settings,omitempty"`
	// Recipe is what pawl.toml says of the check's project, if it says anything.
	Recipe *Recipe `json:"recipe,omitempty"`
}

// ChecksFor returns the goal's checks that run on a tree which differs from the base at the given paths.
func (s Spec) ChecksFor(changed []string) (checks []Check) {
	for _, check := range s.Checks {
		inFolder := func(path string) bool { return check.Dir == "." || strings.HasPrefix(path, check.Dir+"/") }
		if !check.Reaching || slices.ContainsFunc(changed, inFolder) {
			checks = append(checks, check)
		}
	}
	return checks
}

// AcceptanceClass is charged for an acceptance command that fails, and for held-out tests that do.
const AcceptanceClass = "acceptance"

// Reader says how to read the output of a command that no plugin knows.
type Reader struct {
	// Format is junit, sarif, lines or exit.
	Format string `json:"format"`
	// Report is a glob of the files to read, in the check's folder. Without it, the output is read.
	Report string `json:"report,omitempty"`
	// Pattern matches the lines that count.
	Pattern string `json:"pattern,omitempty"`
	// Class is charged for each diagnostic.
	Class string `json:"class,omitempty"`
}

// EnergyModel turns residuals into one number, V = Σ w·r², and bounds the search.
type EnergyModel struct {
	Weights []Weight `json:"weights"`
	// Rho is the least fall in energy that counts as descent.
	Rho float64 `json:"rho"`
	// Tolerance is the most energy that required checks may keep in a hard pass.
	Tolerance float64 `json:"tolerance"`
	// Budget is the number of rejections that ends a step.
	Budget    int   `json:"budget"`
	Stability Claim `json:"stability"`
}

// Weight prices one class of residual.
type Weight struct {
	Class     string  `json:"class"`
	Component string  `json:"component"`
	Weight    float64 `json:"weight"`
	// HardThreshold, when set, is the largest magnitude that a hard pass allows, from any check.
	HardThreshold *float64 `json:"hard_threshold,omitempty"`
}

// Claim states a property, or says why it is not claimed. Exactly one field is set.
type Claim struct {
	Claimed    string `json:"claimed,omitempty"`
	NotClaimed string `json:"not_claimed,omitempty"`
}

// ToolSpec is a tool as the model sees it.
type ToolSpec struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Schema      map[string]any `json:"schema"`
	// Core tools are offered up front. The rest are found by searching.
	Core bool `json:"core,omitempty"`
}

// The tools that are Pawl's own. The planner answers the two that end a turn.
const (
	ToolSubmit = "submit"
	ToolGiveUp = "give_up"
	// ToolUse calls a tool that was not offered up front. Offering it later would spoil the prompt cache.
	ToolUse = "use_tool"
)
