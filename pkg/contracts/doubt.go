package contracts

// Doubt is something in the changed code that looks like a way around the checks, or like damage
// that they cannot see. It is a guess, so it vetoes nothing. It only withholds Verified.
type Doubt struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	// Detail says what was seen, as a clause that can follow the place.
	Detail string `json:"detail"`
}
