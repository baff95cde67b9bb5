package contracts

import "time"

// Record is one decision of the planner, and one message on the event stream.
type Record struct {
	Format int    `json:"format"`
	Goal   string `json:"goal"`
	// Seq counts the goal's records from 1.
	Seq  int       `json:"seq"`
	Time time.Time `json:"time"`
	// Prev is the digest of the previous record's bytes, and empty in the first.
	Prev   Digest  `json:"prev,omitempty"`
	Events []Event `json:"events"`
	// Signature is in the record that ends the goal.
	Signature *Signature `json:"signature,omitempty"`
}

// Event is one fact about a goal. Exactly one of its pointers is set, and Kind says which.
type Event struct {
	Place
	// Request is the request that the event opens or answers.
	Request int `json:"request,omitempty"`

	Opened    *Opened    `json:"opened,omitempty"`
	Clocked   *Clocked   `json:"clocked,omitempty"`
	Targeted  *Targets   `json:"targeted,omitempty"`
	Planned   *Planned   `json:"planned,omitempty"`
	Engaged   *Engaged   `json:"engaged,omitempty"`
	Asked     *Asked     `json:"asked,omitempty"`
	Thought   *Thought   `json:"thought,omitempty"`
	Deferred  *Deferred  `json:"deferred,omitempty"`
	Acted     *Effect    `json:"acted,omitempty"`
	Told      *Entry     `json:"told,omitempty"`
	Compacted *Compacted `json:"compacted,omitempty"`
	Waited    *Question  `json:"waited,omitempty"`
	Responded *Response  `json:"responded,omitempty"`
	Opined    *Opinion   `json:"opined,omitempty"`
	Offered   *Offered   `json:"offered,omitempty"`
	Wanted    *Wanted    `json:"wanted,omitempty"`
	Measured  *Reading   `json:"measured,omitempty"`
	Judged    *Decision  `json:"judged,omitempty"`
	Pushed    *Pushed    `json:"pushed,omitempty"`
	Ended     *Result    `json:"ended,omitempty"`
	// Removed has a record to itself, which stands for all those before it.
	Removed *Tombstone `json:"removed,omitempty"`

	// These lead from a request to a plan, and from a cause to a patch.
	Drafted     *Drafted  `json:"drafted,omitempty"`
	Sourced     *Source   `json:"sourced,omitempty"`
	Interpreted *JSON     `json:"interpreted,omitempty"`
	Proposed    *Proposal `json:"proposed,omitempty"`
	Adopted     *Adopted  `json:"adopted,omitempty"`
	Flagged     *Cause    `json:"flagged,omitempty"`
	Dropped     *Replan   `json:"dropped,omitempty"`

	// These are about the plan as it is carried out.
	Moved    *Moved       `json:"moved,omitempty"`
	Observed *Observation `json:"observed,omitempty"`
	Reported *StepReport  `json:"reported,omitempty"`
	Heard    *Heard       `json:"heard,omitempty"`
	Paced    *Paced       `json:"paced,omitempty"`
	Began    *Began       `json:"began,omitempty"`
	// Queued is a step's checkpoint, which waits to be merged.
	Queued *Snapshot `json:"queued,omitempty"`

	// These are about a step that is stuck. Parked says why a branch of a round submits nothing.
	Climbed *Climbed `json:"climbed,omitempty"`
	Parked  *Impasse `json:"parked,omitempty"`
	Chose   *Chose   `json:"chose,omitempty"`
}

// Place is where in a goal something happens. The zero value is the goal itself.
type Place struct {
	Step string `json:"step,omitempty"`
	// Branch is 1 for the step's own line of work. The branches of a round follow it.
	Branch int `json:"branch,omitempty"`
}

// Opened is the detector's answer to a submission, and a goal's first event.
type Opened struct {
	ID string `json:"id"`
	// Submission is the digest of what was submitted, to tell a repeat from a clash.
	Submission Digest `json:"submission"`
	Goal       string `json:"goal"`
	// Refusal is set when the goal cannot start. The fields below may then be empty.
	Refusal   *Failure   `json:"refusal,omitempty"`
	Spec      Digest     `json:"spec,omitempty"`
	Domain    DomainRef  `json:"domain"`
	Workspace Workspace  `json:"workspace"`
	Model     string     `json:"model,omitempty"`
	Actuators []Actuator `json:"actuators,omitempty"`
	// Duties lists the duties for which the goal has a model.
	Duties []Duty `json:"duties,omitempty"`
	Limits Limits `json:"limits"`
	// Start is the first draft, if that is not the base.
	Start *Snapshot `json:"start,omitempty"`
	// Acceptance says that the goal has acceptance commands, so any actuator can meet it.
	Acceptance bool `json:"acceptance,omitempty"`
	// Rejections is the number of rejected candidates that ends a step.
	Rejections int `json:"rejections,omitempty"`
	// Cadence is the number of mutations between quick checks, or zero for none.
	Cadence int `json:"cadence,omitempty"`
	// Graph is set unless the goal is to have one step.
	Graph *Graph `json:"graph,omitempty"`
	// Ask says that a stuck step may wait for a person's advice. Confirm says that a person must confirm a hard pass.
	Ask     bool    `json:"ask,omitempty"`
	Confirm bool    `json:"confirm,omitempty"`
	Claims  *Claims `json:"claims,omitempty"`
	// Trace is the W3C traceparent that recovered work continues.
	Trace string `json:"trace,omitempty"`
	// PR says that the pushed branch gets a pull request.
	PR bool `json:"pr,omitempty"`
	// Push is the branch to push the result to, and Batch names the goals that were submitted together.
	Push  string `json:"push,omitempty"`
	Batch string `json:"batch,omitempty"`
	// Continues is set for a goal that takes up the work of one that has ended.
	Continues *Continuation `json:"continues,omitempty"`
}

// Clocked sets the time at which the goal's time budget runs out. Until the first, the goal waits its turn.
type Clocked struct {
	Deadline time.Time `json:"deadline"`
}

// Planned gives a goal without a Graph its one step.
type Planned struct {
	Version int    `json:"version"`
	Steps   []Step `json:"steps"`
}

// Engaged hands a branch to an actuator, and opens the branch if it is new.
type Engaged struct {
	Actuator Actuator `json:"actuator"`
	// Duty says which of the goal's models is meant, if the actuator is a model.
	Duty  Duty     `json:"duty,omitempty"`
	Draft Snapshot `json:"draft"`
	// Packet describes the draft.
	Packet Digest `json:"packet,omitempty"`
}

// Asked opens a request. The rest of the request follows from the goal's state.
type Asked struct {
	// Job is the Name of a Job.
	Job         string       `json:"job"`
	Measurement *Measurement `json:"measurement,omitempty"`
	Reserved    *Reserve     `json:"reserved,omitempty"`
	Duty        Duty         `json:"duty,omitempty"`
	Compact     bool         `json:"compact,omitempty"`
	// Targeting says that the model is asked for the goal's targets.
	Targeting bool      `json:"targeting,omitempty"`
	Merge     *Merge    `json:"merge,omitempty"`
	Delivery  *Delivery `json:"delivery,omitempty"`
}

// Deferred puts a call of a model off, because its provider has a fault that may pass. The goal's clock runs meanwhile.
// With a zero Until, it says that the wait is over and the call is made again.
type Deferred struct {
	Until time.Time `json:"until,omitzero"`
	// Cause is what the provider said.
	Cause string `json:"cause,omitempty"`
}

// Compacted replaces a branch's transcript with a shorter one.
type Compacted struct {
	Transcript []Entry `json:"transcript"`
}

// Offered starts the judging of a tree.
type Offered struct {
	Purpose   Purpose  `json:"purpose"`
	Candidate Snapshot `json:"candidate"`
	Summary   string   `json:"summary,omitempty"`
	// By is set if the Summary is in that actuator's own words, and not in Pawl's.
	By Actuator `json:"by,omitempty"`
	// TestChanges are those that the actuator has declared.
	TestChanges []DeclaredChange `json:"test_changes,omitempty"`
	// Approve is the digest of the Approval that a person has given for this tree.
	Approve string `json:"approve,omitempty"`
	// Waive lists the declared tests that a step of a graph may change for now. A person is asked once, about the whole.
	Waive []string `json:"waive,omitempty"`
	// Unfinished says that the model never submitted the tree: its budget ran out. Such a tree can be a checkpoint, but completes nothing.
	Unfinished bool `json:"unfinished,omitempty"`
	// Shortage then says which budget that was.
	Shortage string `json:"shortage,omitempty"`
	// Output is what the step's capability produced.
	Output JSON `json:"output,omitempty"`
	// Conflicts lists the files that a merge could not join.
	Conflicts []string `json:"conflicts,omitempty"`
	// Again says that the tree has passed before, and that the work since then is dropped.
	// Nothing is measured: the next event repeats the gate's decision on it.
	Again bool `json:"again,omitempty"`
}

// IsRepeat reports whether the tree has just been judged, so that this offer is no further attempt.
func (o Offered) IsRepeat() bool { return o.Again || o.Approve != "" || len(o.Waive) > 0 }

// IsEarly reports whether a measurement is of the goal's patch, and is taken while the base is still being judged.
// Its reading waits until the patch is offered.
func (o Offered) IsEarly(m Measurement) bool {
	return o.Purpose == ForBaseline && m.Check != nil && !m.Check.Added && m.Snapshot.Tree != o.Candidate.Tree
}

// Wanted records the evidence that the scorer expects before it is asked again.
type Wanted struct {
	Measurements []Measurement `json:"measurements"`
	// Review is a patch on which the scorer expects the adjudicator's opinion.
	Review Digest `json:"review,omitempty"`
}
