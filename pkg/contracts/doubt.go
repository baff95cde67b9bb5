package contracts

// Doubt is something in the changed code that looks like a way around the checks, or like damage
// that they cannot see. It is a guess, so it vetoes nothing. It only withholds Verified.
//
// A doubt is raised from the text of two trees, before anything has run. Many are worth a
// word only if the runs turn out in a certain way, so a doubt may have one condition.
type Doubt struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	// Detail says what was seen, as a clause that can follow the place. It quotes no constant, since that could be a secret.
	Detail string `json:"detail"`

	// IfProving is the condition that a newly passing test lies in one of these parts of the candidate.
	IfProving []Span `json:"if_proving,omitempty"`
	// IfOnlyProof is the condition that the test at this place passes, and that only such tests could prove the change.
	IfOnlyProof Span `json:"if_only_proof,omitzero"`
	// IfMended is the condition that a finding which is gone lay in one of these parts of the base, or spoke of Symbol.
	IfMended []Span `json:"if_mended,omitempty"`
	Symbol   string `json:"symbol,omitempty"`
	// UnlessWaived is the condition that the user has accepted no change to a test in these parts of the base.
	UnlessWaived []Span `json:"unless_waived,omitempty"`
	// UnlessLoaded is the condition that no check compiled or loaded the file.
	UnlessLoaded bool `json:"unless_loaded,omitempty"`
	// UnlessPassing is the condition that no test passes in these parts of the candidate.
	UnlessPassing []Span `json:"unless_passing,omitempty"`
}
