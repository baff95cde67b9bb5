package survey

import (
	"cmp"
	"math"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// FullDepth is the depth of a unit that a check got all the way through.
const FullDepth = math.MaxInt

// Run is how far one check got. Its fields are those of the check's evidence.
type Run struct {
	Check       contracts.Check  `json:"check"`
	Units       []contracts.Unit `json:"units"`
	Dark        bool             `json:"dark,omitempty"`
	Interrupted bool             `json:"interrupted,omitempty"`
	Toolchain   string           `json:"toolchain"`
	Rewritten   []string         `json:"rewritten,omitempty"`
	// Unavailable says why the check was passed over.
	Unavailable string               `json:"unavailable,omitempty"`
	Traced      bool                 `json:"traced,omitempty"`
	Omitted     []contracts.Omission `json:"omitted,omitempty"`
	Seconds     int                  `json:"seconds,omitempty"`
	// Spared counts the units of a base that ran only with the patch, since it cannot reach them.
	Spared int `json:"spared,omitempty"`
}

func runOf(check contracts.Check, e contracts.Evidence) Run {
	return Run{
		Check:       check,
		Units:       e.Units,
		Dark:        e.Dark,
		Interrupted: e.Interrupted != "",
		Toolchain:   e.Toolchain,
		Rewritten:   e.Rewritten,
		Unavailable: e.Unavailable,
		Traced:      e.Traced,
		Omitted:     e.Omitted,
		Seconds:     e.Seconds,
	}
}

// IsProjects tells the project's own checks from the user's measures of the goal.
func (r *Run) IsProjects() bool { return !r.Check.Hidden && !r.Check.Acceptance }

// Stopped reports whether the check did not run to its end.
func (r *Run) Stopped() bool { return r.Dark || r.Interrupted }

// Unit returns one of the units that the check covers, and whether it covers that one.
func (r *Run) Unit(id string) (contracts.Unit, bool) {
	return lists.Find(r.Units, func(u contracts.Unit) bool { return u.ID == id })
}

// Depth returns the stage at which the check stopped in a unit, or FullDepth. It is zero
// for a check that could not list its units. A nil run, and a unit that the run does not know, hid nothing.
func (r *Run) Depth(id string) int {
	if r == nil {
		return FullDepth
	}
	if r.Dark {
		return 0
	}
	unit, _ := r.Unit(id)
	return cmp.Or(unit.BlockedAt, FullDepth)
}

// Enforced reports whether what a check finds can reject a change.
func Enforced(check contracts.Check) bool { return check.Required && !check.Unenforced }

// onlyAdvises reports whether a check is a linter that the project does not insist on.
func onlyAdvises(check contracts.Check) bool {
	return (check.Linter || check.Unenforced) && !Enforced(check)
}
