// Package survey puts the evidence of several checks on one tree together, and keeps
// the surveys that the gate must remember from one decision to the next.
//
// A survey is built by adding each check's evidence:
//
//	var s survey.Survey
//	s.Add(vet, vetEvidence)
//	s.Add(tests, testEvidence)
//
// Each distinct diagnostic or failing test becomes one Residual, however many checks report it.
// A Scale weighs the residuals into the tree's energy.
package survey

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// MaxMessage is the room for the message of a residual or a veto, in bytes.
const MaxMessage = 4 << 10

// Survey is all that the checks found on one tree. The zero value has no checks.
type Survey struct {
	Checks    []Run                     `json:"checks"`
	Residuals []Residual                `json:"residuals"`
	Tests     map[string]contracts.Test `json:"tests"`
	// Sensors names the check that ran each test.
	Sensors map[string]string `json:"sensors"`
	Sandbox string            `json:"sandbox"`
	Marks   []contracts.Mark  `json:"marks,omitempty"`

	// The rest is not stored, since it matters only for the tree that is being judged.

	// Unresolved says why the tree's dependencies cannot be had, if they cannot.
	Unresolved string `json:"-"`
	// Notes tells of the checks that were passed over.
	Notes []string `json:"-"`
	// Reached holds the files that some check compiled or loaded.
	Reached map[string]bool `json:"-"`
	// places finds a residual by its id while the survey is being built.
	places map[string]int
}

// Add takes in one check's evidence.
func (s *Survey) Add(check contracts.Check, e contracts.Evidence) {
	s.Checks = append(s.Checks, runOf(check, e))
	s.Sandbox = e.Sandbox
	s.Marks = append(s.Marks, e.Marks...)
	s.Unresolved = cmp.Or(s.Unresolved, e.Unresolved)
	if s.Reached == nil {
		s.Reached = map[string]bool{}
	}
	for _, path := range e.Reached {
		s.Reached[path] = true
	}
	if e.Unavailable != "" {
		s.Notes = append(s.Notes, check.ID+" was passed over: "+e.Unavailable+".")
	}
	s.addDiagnostics(check, e.Diagnostics)
	s.addTests(check, e.Tests)

	switch {
	case e.Unresolved != "":
		s.chargeCheck(check, "the dependencies cannot be had: "+e.Unresolved)
	case e.Unbuilt != "":
		s.chargeCheck(check, "the project does not build: "+e.Unbuilt)
	case e.Interrupted != "":
		s.chargeCheck(check, "the check "+e.Interrupted)
	case e.Dark && len(e.Diagnostics) == 0:
		s.chargeCheck(check, "the check could not list its units")
	}
}

func (s *Survey) addDiagnostics(check contracts.Check, diagnostics []contracts.Diagnostic) {
	// An id holds no line number, so those that are otherwise alike are numbered.
	alike := map[string]int{}
	for _, d := range diagnostics {
		id := strings.Join([]string{d.Class, d.Unit, cmp.Or(d.Symbol, d.Path, check.ID), d.Message}, "|")
		alike[id]++
		reporter := check
		reporter.Unenforced = check.Unenforced || d.Unenforced
		charged := s.charge(reporter, Residual{Residual: contracts.Residual{
			ID:        fmt.Sprintf("%s#%d", id, alike[id]),
			Class:     d.Class,
			Subject:   cmp.Or(d.Path, d.Unit, check.ID),
			Message:   strings.TrimSpace(d.Message + "\n" + d.Detail),
			Magnitude: d.Magnitude,
			Unit:      d.Unit,
			Path:      d.Path,
			Line:      d.Line,
			Symbol:    d.Symbol,
		}})
		charged.Missing = d.Missing
	}
}

// precedence orders the results that two checks give for one test: a failure stands, and else a pass.
var precedence = map[contracts.Status]int{contracts.Blocked: 1, contracts.Skipped: 2, contracts.Passed: 3, contracts.Failed: 4}

// addTests charges a failing test unless one of its own cases is charged.
func (s *Survey) addTests(check contracts.Check, tests []contracts.Test) {
	if s.Tests == nil {
		s.Tests = map[string]contracts.Test{}
		s.Sensors = map[string]string{}
	}
	hasFailingCase := map[string]bool{}
	for _, t := range tests {
		if t.Status == contracts.Failed {
			hasFailingCase[t.Parent] = true
		}
		if s.Sensors[t.ID] == check.ID || precedence[t.Status] > precedence[s.Tests[t.ID].Status] {
			s.Tests[t.ID] = t
			s.Sensors[t.ID] = check.ID
		}
	}
	for _, t := range tests {
		if t.Status != contracts.Failed || hasFailingCase[t.ID] {
			continue
		}
		s.charge(check, Residual{Test: true, Residual: contracts.Residual{
			ID:      t.ID,
			Class:   check.TestClass,
			Subject: t.ID,
			Message: cmp.Or(t.Output, s.Tests[t.Parent].Output, "the test failed"),
			Unit:    t.Unit,
			Path:    t.Path,
			Line:    t.Line,
			Symbol:  t.Symbol,
		}})
	}
}

// chargeCheck records a failure of the check as a whole.
func (s *Survey) chargeCheck(check contracts.Check, message string) {
	s.charge(check, Residual{Residual: contracts.Residual{
		ID:      check.FailureClass + "|" + check.ID,
		Class:   check.FailureClass,
		Subject: check.ID,
		Message: message,
	}})
}

// charge records that a check reports a residual, and returns the survey's one copy of that residual.
func (s *Survey) charge(check contracts.Check, r Residual) *Residual {
	if s.places == nil {
		s.places = map[string]int{}
	}
	if _, isKnown := s.places[r.ID]; !isKnown {
		r.Sensor = check.ID
		r.Magnitude = cmp.Or(r.Magnitude, 1)
		r.Message = clip.Middle(r.Message, MaxMessage)
		r.Advice = true
		s.places[r.ID] = len(s.Residuals)
		s.Residuals = append(s.Residuals, r)
	}
	charged := &s.Residuals[s.places[r.ID]]
	charged.Checks = append(charged.Checks, check.ID)
	charged.Required = charged.Required || check.Required
	charged.Advice = charged.Advice && onlyAdvises(check)
	return charged
}

// ChargeSilentBlocks keeps a tree that could not be checked from having no energy. Call it once every check is in.
func (s *Survey) ChargeSilentBlocks() {
	if slices.ContainsFunc(s.Residuals, func(r Residual) bool { return r.Required }) {
		return
	}
	for _, run := range s.Checks {
		blocked, hasBlocked := lists.Find(run.Units, func(u contracts.Unit) bool { return u.BlockedAt > 0 })
		if hasBlocked && run.Check.Tests && !run.Check.Reaching {
			s.chargeCheck(run.Check, "the check did not reach "+blocked.ID+", and gave no reason")
		}
	}
}

// InheritBlocked lists as blocked the tests that another tree has in units that this one could not list.
func (s *Survey) InheritBlocked(other Survey) {
	isUnlisted := map[Owner]bool{}
	for _, run := range s.Checks {
		for _, unit := range run.Units {
			isUnlisted[Owner{run.Check.ID, unit.ID}] = unit.Unlisted
		}
	}
	for id, t := range other.Tests {
		if s.Has(id) || t.Status == contracts.Skipped || !isUnlisted[other.OwnerOf(t)] {
			continue
		}
		t.Status = contracts.Blocked
		t.Output = ""
		s.Tests[id] = t
		s.Sensors[id] = other.Sensors[id]
	}
}

// With returns a copy of the survey that has one more check.
func (s Survey) With(check contracts.Check, e contracts.Evidence) Survey {
	s.Checks = slices.Clone(s.Checks)
	s.Marks = slices.Clone(s.Marks)
	s.Notes = slices.Clone(s.Notes)
	s.Tests = maps.Clone(s.Tests)
	s.Sensors = maps.Clone(s.Sensors)
	s.Reached = maps.Clone(s.Reached)
	s.Residuals = slices.Clone(s.Residuals)
	s.places = map[string]int{}
	for i, r := range s.Residuals {
		s.places[r.ID] = i
		s.Residuals[i].Checks = slices.Clip(r.Checks)
	}
	s.Add(check, e)
	return s
}

// Run returns how far a check got, or nil if the survey lacks that check.
func (s Survey) Run(check string) *Run {
	i := slices.IndexFunc(s.Checks, func(r Run) bool { return r.Check.ID == check })
	if i < 0 {
		return nil
	}
	return &s.Checks[i]
}

// FaultOf returns what best explains why a check did not get through a unit, or through the whole project if unit is "".
func (s Survey) FaultOf(check, unit string) (best Residual, found bool) {
	bestScore := 0
	for _, r := range s.Residuals {
		if !slices.Contains(r.Checks, check) {
			continue
		}
		// A unit can be stopped by a fault in another that it depends on, but not by another's failing test.
		score := 0
		if r.Unit == unit {
			score += 2
		}
		if !r.Test {
			score++
		}
		if score > bestScore {
			best = r
			bestScore = score
		}
	}
	return best, bestScore > 0
}
