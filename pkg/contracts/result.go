package contracts

import "time"

// Result is what became of a goal. Its lists are never null.
type Result struct {
	Format        int     `json:"format"`
	ID            string  `json:"id"`
	Goal          string  `json:"goal"`
	Domain        string  `json:"domain"`
	DomainVersion int     `json:"domain_version"`
	Outcome       Outcome `json:"outcome"`
	Reason        Reason  `json:"reason"`
	// Detail explains the outcome to a person, with the remedy if there is one.
	Detail string `json:"detail,omitempty"`
	// Summary is the actuator's own explanation of its last candidate, and is evidence of nothing.
	Summary string `json:"summary"`
	// SummaryBy is set if the Summary is in that actuator's own words, and not in Pawl's.
	SummaryBy Actuator `json:"summary_by,omitempty"`
	// BranchSummaries holds those of the branches whose round has yet to end, by STEP/BRANCH. The winner's becomes the Summary.
	BranchSummaries map[string]string `json:"branch_summaries,omitempty"`
	Findings
	// Obstacles are the heaviest targets of the last candidate, if that was rejected.
	Obstacles []Residual `json:"obstacles,omitempty"`
	// Vetoes are those of the last candidate judged.
	Vetoes []Veto `json:"vetoes"`
	// Approval, if set, is all that the last candidate needs in order to pass.
	Approval *Approval `json:"approval"`
	// Question is what a goal that is Waiting waits for, and Responses say what became of earlier ones.
	Question  *Question `json:"question,omitempty"`
	Responses []string  `json:"responses,omitempty"`
	// Remarks hold the latest of what people have written: their answers, their reasons, and their notes on steps.
	Remarks     []Remark     `json:"remarks,omitempty"`
	Model       string       `json:"model,omitempty"`
	Usage       Usage        `json:"usage"`
	Certificate *Certificate `json:"certificate"`
	Workspace   Workspace    `json:"workspace"`
	// Delivered is the measured tree that the patch leads to. Without it there is no patch.
	Delivered *Snapshot `json:"delivered,omitempty"`
	// Draft is the tree that was last worked on, if the goal has ended and that is neither the base nor Delivered. Nothing has accepted it.
	Draft *Snapshot `json:"draft,omitempty"`
	// Attempts counts the candidates that the gate has judged.
	Attempts int `json:"attempts,omitempty"`
	// Targets is set once it is settled which of the base's failures the goal is about.
	Targets *Targets `json:"targets,omitempty"`
	// Limits are the goal's budgets.
	Limits Limits `json:"limits,omitzero"`
	// Continues is the id of the goal whose work this one took up.
	Continues string `json:"continues,omitempty"`
	// Outage is set while the goal waits for a model's provider to recover.
	Outage  *Deferred `json:"outage,omitempty"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Spec is the digest of the settings, checks, policies and prompts that the goal ran under.
	Spec Digest `json:"spec,omitempty"`
	// World is the plan and its state, if the goal has a graph. Until is when its next timer fires.
	World *World    `json:"world,omitempty"`
	Until time.Time `json:"until,omitzero"`
	// Searches holds the latest rounds of branches.
	Searches []Search `json:"searches,omitempty"`
	// Drift is that of the last candidate judged, if the domain has a geometry.
	Drift  *Drift  `json:"drift,omitempty"`
	Claims *Claims `json:"claims,omitempty"`
	// Head is the digest of the goal's latest record.
	Head      Digest     `json:"head,omitempty"`
	Signature *Signature `json:"signature,omitempty"`
	Batch     string     `json:"batch,omitempty"`
	// Trace is the id of the goal's trace.
	Trace  string  `json:"trace,omitempty"`
	Pushed *Pushed `json:"pushed,omitempty"`
	// Removed is when the goal's records were replaced by a tombstone.
	Removed time.Time `json:"removed,omitzero"`
}

// CanBeApproved reports whether the goal has ended with changes to tests that a person can accept.
func (r Result) CanBeApproved() bool { return r.Approval != nil && !r.Ended.IsZero() }

// Findings are the figures of a result. All of them come from evidence.
type Findings struct {
	Energy    Energy     `json:"energy"`
	Tests     TestCounts `json:"tests"`
	Fixed     []string   `json:"fixed"`
	Witnesses []string   `json:"witnesses"`
	Flaky     []string   `json:"flaky"`
	Tolerated []string   `json:"tolerated"`
	Waivers   []string   `json:"waivers"`
	Files     []string   `json:"files"`
	// Frozen lists the scripts that checks run as the base has them.
	Frozen       []string `json:"frozen"`
	Dependencies []string `json:"dependencies"`
	Notes        []string `json:"notes"`
	// Unconfirmed lists what the change asserts and no check can confirm. With any, the outcome is not Verified.
	Unconfirmed []string `json:"unconfirmed,omitempty"`
	// Unmeasured lists what the checks could not show to be sound or broken. Results that were stored without the key stay without it.
	Unmeasured []Unmeasured `json:"unmeasured,omitzero"`
	// Coverage says which of the changed lines passing tests ran. It is nil if that was not measured.
	Coverage *Coverage `json:"coverage"`
	// Tolerances sums up Tolerated, with the checks and the causes.
	Tolerances []Tolerance `json:"tolerances,omitempty"`
	// Omitted counts, by the list's name, the entries that did not fit in a message.
	Omitted map[string]int `json:"omitted,omitempty"`
	Sandbox string         `json:"sandbox"`
}

// Energy is the energy of the base and of the checkpoint. Both count the faults that were hidden on the base and have since come to light.
type Energy struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	// Curve holds the base's energy and then each checkpoint's.
	Curve []float64 `json:"curve,omitempty"`
}

// TestCounts tallies the tests of the base and of the checkpoint.
type TestCounts struct {
	Before Counts `json:"before"`
	After  Counts `json:"after"`
}

// Certificate says what is still wrong when a goal ends short of a hard pass.
type Certificate struct {
	Residuals []Residual `json:"residuals"`
	// Components splits the energy by the component that each class of residual belongs to.
	Components map[string]float64 `json:"components"`
	Budgets    Budgets            `json:"budgets"`
	Attempts   []Attempt          `json:"attempts"`
	Directions []Direction        `json:"directions"`
	Head       Digest             `json:"head,omitempty"`
}

// Budgets sets what a goal spent beside what it was allowed.
type Budgets struct {
	Rejections Spent `json:"rejections"`
	Turns      Spent `json:"turns"`
	Tokens     Spent `json:"tokens"`
	Seconds    Spent `json:"seconds"`
}

// Spent is how much of one budget was used.
type Spent struct {
	Used  int64 `json:"used"`
	Limit int64 `json:"limit"`
}

// Outcome is where a goal stands.
type Outcome string

// The outcomes. Running and Waiting are not ends.
const (
	Running   Outcome = "running"
	Verified  Outcome = "verified"
	Unproven  Outcome = "unproven"
	NoChange  Outcome = "no_change"
	Partial   Outcome = "partial"
	Rejected  Outcome = "rejected"
	Errored   Outcome = "error"
	Waiting   Outcome = "waiting"
	Cancelled Outcome = "cancelled"
)

// ExitCode returns the status that a command exits with. With requireProof only
// Verified gives 0.
func (o Outcome) ExitCode(requireProof bool) int {
	switch o {
	case Verified:
		return 0
	case Unproven, NoChange:
		if requireProof {
			return 1
		}
		return 0
	case Partial, Rejected:
		return 1
	case Waiting:
		return 4
	case Cancelled:
		return 130
	default:
		return 3
	}
}

// Reason says why a goal ended short of a hard pass.
type Reason string

// The reasons.
const (
	ReasonVetoed      Reason = "vetoed"
	ReasonNoDescent   Reason = "no_descent"
	ReasonBudget      Reason = "budget"
	ReasonGaveUp      Reason = "gave_up"
	ReasonNoDirection Reason = "no_direction"
	ReasonNeedsModel  Reason = "needs_model"
	ReasonEnvironment Reason = "environment"
	ReasonProvider    Reason = "provider"
	ReasonInvalidGoal Reason = "invalid_goal"
)
