package contracts

// Case puts a tree before the scorer, with the evidence gathered so far.
type Case struct {
	Purpose   Purpose  `json:"purpose"`
	Candidate Snapshot `json:"candidate"`
	// Standing is the scorer's own record of the base and the checkpoint.
	Standing Digest `json:"standing,omitempty"`
	// Evidence is keyed by Measurement.Key.
	Evidence map[string]Digest `json:"evidence,omitempty"`
	Tried    []Attempt         `json:"tried,omitempty"`
	// Adjudicate says that the candidate needs the adjudicator's Opinion before it is accepted.
	Adjudicate bool     `json:"adjudicate,omitempty"`
	Opinion    *Opinion `json:"opinion,omitempty"`
	// Summary is what the actuator says that it did.
	Summary string `json:"summary,omitempty"`
	// Targets is nil for a goal that has settled none. Every failure of the base is then a target, unless
	// the goal is a patch or has acceptance commands.
	Targets *Targets `json:"targets,omitempty"`
	// Approve takes the place of Options.Approve, and Waive adds to Options.AllowTestChange, for this case alone.
	Approve string   `json:"approve,omitempty"`
	Waive   []string `json:"waive,omitempty"`
	// Alone is the standing of the step that is being merged, and Conflicts is what the merge could not join.
	Alone     Digest   `json:"alone,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
}

// Opinion is the adjudicator's word on a candidate. It can veto, and never accept.
type Opinion struct {
	Objection string `json:"objection,omitempty"`
}

// Purpose says why a tree is measured.
type Purpose string

// The purposes.
const (
	ForBaseline Purpose = "baseline" // to learn what is wrong with the base
	ForPreview  Purpose = "preview"  // to tell the actuator how its draft is doing
	ForGate     Purpose = "gate"     // to accept or reject a candidate
	ForStep     Purpose = "step"     // to learn a step's share of what is wrong with the checkpoint
	ForMerge    Purpose = "merge"    // to accept or reject a step's work beside that of the others
)

// Ruling is the scorer's reply: the evidence that it still needs, or a decision.
type Ruling struct {
	Needs []Measurement `json:"needs,omitempty"`
	// Review is the patch on which the scorer needs the adjudicator's opinion.
	Review   Digest    `json:"review,omitempty"`
	Decision *Decision `json:"decision,omitempty"`
}

// Decision is what the gate says of a tree, once it has all the evidence that it needs.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Energy sums up all that is wrong with the tree. Lower is better.
	Energy float64 `json:"energy"`
	Why    string  `json:"why,omitempty"`
	Vetoes []Veto  `json:"vetoes,omitempty"`
	// Approval is set if vetoes about tests are all that keeps the candidate from a hard pass.
	Approval *Approval `json:"approval,omitempty"`
	// Obstacles holds the heaviest targets of a candidate that was rejected.
	Obstacles []Residual `json:"obstacles,omitempty"`
	// Unmeasured is what the checks could not measure on a candidate that was rejected.
	Unmeasured []Unmeasured `json:"unmeasured,omitzero"`
	// Flaky lists the tests that were seen both to pass and to fail on one tree.
	Flaky []string `json:"flaky,omitempty"`
	// Outcome is what a hard pass amounts to. It is NoChange for a base that needs no work.
	Outcome Outcome `json:"outcome,omitempty"`
	// Targets counts the residuals that stand between the tree and a hard pass.
	Targets int    `json:"targets,omitempty"`
	Packet  Digest `json:"packet,omitempty"`
	// Directed says that the packet holds at least one direction.
	Directed bool `json:"directed,omitempty"`
	// Standing is set for each tree that work can go on from, and Account if that is also the goal's checkpoint.
	Standing Digest   `json:"standing,omitempty"`
	Account  *Account `json:"account,omitempty"`
	// Failure is the same for two candidates that were rejected with the same findings.
	Failure Digest `json:"failure,omitempty"`
	Drift   *Drift `json:"drift,omitempty"`
}

// Verdict is the gate's decision in one word.
type Verdict string

// The verdicts. Measured answers a baseline or a preview, which decide nothing.
const (
	Measured  Verdict = "measured"
	Vetoed    Verdict = "vetoed"
	HardPass  Verdict = "hard_pass"
	Descent   Verdict = "descent"
	NoDescent Verdict = "no_descent"
)

// Accepted reports whether the candidate became the checkpoint.
func (v Verdict) Accepted() bool { return v == HardPass || v == Descent }

// Veto is a reason to reject a candidate whatever its energy.
type Veto struct {
	Kind    VetoKind `json:"kind"`
	Subject string   `json:"subject"`
	Detail  string   `json:"detail"`
	// Path and Line say where the subject is, if it has a place.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// VetoKind classifies a veto.
type VetoKind string

// The kinds of veto.
const (
	Regression   VetoKind = "regression"
	TestLost     VetoKind = "test_lost"
	TestChanged  VetoKind = "test_changed"
	TestWeakened VetoKind = "test_weakened"
	Tampering    VetoKind = "tampering"
	Barrier      VetoKind = "barrier"
	Objection    VetoKind = "objection"
)

// Residual is one thing that is wrong with a tree: a diagnostic, or a test that fails.
type Residual struct {
	// ID leaves out line numbers, so moving code creates no new residual.
	ID    string `json:"id"`
	Class string `json:"class"`
	// Sensor is the id of the first check that reported it.
	Sensor    string  `json:"sensor"`
	Subject   string  `json:"subject"`
	Message   string  `json:"message"`
	Magnitude float64 `json:"magnitude"`
	Unit      string  `json:"unit,omitempty"`
	Path      string  `json:"path,omitempty"`
	Line      int     `json:"line,omitempty"`
	Symbol    string  `json:"symbol,omitempty"`
	Tolerated bool    `json:"tolerated,omitempty"`
}

// Direction tells an actuator what to do about one residual or veto.
type Direction struct {
	Subject     string `json:"subject"`
	Instruction string `json:"instruction"`
}

// Packet is a correction packet: what an actuator is told about a tree.
type Packet struct {
	Format  int     `json:"format"`
	Verdict Verdict `json:"verdict"`
	Why     string  `json:"why,omitempty"`
	Energy  float64 `json:"energy"`
	Vetoes  []Veto  `json:"vetoes,omitempty"`
	// Cluster holds the targets that weigh most and belong together, and Others the rest.
	Cluster    []Residual  `json:"cluster,omitempty"`
	Others     []Residual  `json:"others,omitempty"`
	Directions []Direction `json:"directions,omitempty"`
	Tried      []Attempt   `json:"tried,omitempty"`
}

// Attempt is a candidate that the gate rejected.
type Attempt struct {
	// Number counts all the candidates that the gate has judged for the goal, from 1. It is zero for what was no one candidate.
	Number   int      `json:"number,omitempty"`
	Actuator Actuator `json:"actuator"`
	Tree     string   `json:"tree"`
	Verdict  Verdict  `json:"verdict"`
	Energy   float64  `json:"energy"`
	Why      string   `json:"why"`
	// Summary is in the actuator's own words, and is evidence of nothing.
	Summary string `json:"summary,omitempty"`
}

// Account is what the evidence says about the checkpoint, against the base.
type Account struct {
	Findings
	// Components splits the energy by the component that each class of residual belongs to.
	Components map[string]float64 `json:"components,omitempty"`
	Residuals  []Residual         `json:"residuals,omitempty"`
	Directions []Direction        `json:"directions,omitempty"`
}
