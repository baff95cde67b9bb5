package contracts

// Continuation is what a new goal takes over from one that has ended. Both have the same base.
type Continuation struct {
	// Goal is the id of the earlier goal.
	Goal string `json:"goal"`
	// Draft is its last draft, accepted or not. It is nil if that is the base.
	Draft *Snapshot `json:"draft,omitempty"`
	// Transcript is the conversation that led to the draft. It is empty if the earlier goal had several steps, or nothing that read it.
	Transcript []Entry `json:"transcript,omitempty"`
	// Ending says how the earlier goal ended, for whoever takes the work up.
	Ending string `json:"ending,omitempty"`
	// Summary and SummaryBy are those of its result.
	Summary   string   `json:"summary,omitempty"`
	SummaryBy Actuator `json:"summary_by,omitempty"`
	// Targets are the earlier goal's. They hold again unless the new goal asks for More, or names its own.
	Targets *Targets `json:"targets,omitempty"`
	// More is what the user asks for beyond the earlier goal. The new goal's own text holds both.
	More string `json:"more,omitempty"`
}
