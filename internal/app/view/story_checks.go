package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var headings = map[contracts.Purpose]string{
	contracts.ForBaseline: "Measuring the workspace",
	contracts.ForPreview:  "Quick checks on the draft",
	contracts.ForGate:     "Judging the candidate",
	contracts.ForMerge:    "Judging it beside the other steps",
}

// isEmptyBaseline reports whether the offered tree is the baseline of a plan with no files. Measuring that is not worth telling.
func (s *story) isEmptyBaseline() bool {
	return s.offered.Purpose == contracts.ForBaseline && s.result.Workspace.Snapshot.Tree == snapshot.EmptyTree && s.graph
}

// heading says why the offered tree is being measured.
func (s *story) heading() string {
	switch {
	case s.isEmptyBaseline():
		return ""
	case s.offered.Purpose == contracts.ForBaseline && s.result.Targets != nil:
		// The base is only judged again, against the targets.
		return ""
	case s.offered.Unfinished:
		return s.paint(strong, "Out of budget: judging the draft as it stands")
	case s.offered.Approve != "":
		return s.paint(strong, "Judging it with the changes to tests approved")
	default:
		return s.paint(strong, headings[s.offered.Purpose])
	}
}

// awaited returns what a request waits for.
func (s *story) awaited(asked contracts.Asked) wait {
	m := asked.Measurement
	switch {
	case asked.Targeting:
		return wait{name: "the model to choose the targets"}
	case asked.Job == contracts.Think.Name:
		return wait{name: "the model"}
	case asked.Job == contracts.Act.Name:
		return wait{name: "the draft"}
	case m == nil || m.Check == nil:
		return wait{}
	case s.offered.IsEarly(*m):
		return wait{name: oneLine(CheckName(*m)) + " (with the change)", isEarly: true}
	default:
		return wait{
			name:         oneLine(CheckName(*m)) + Variant(*m, s.offered),
			isTrial:      IsTrial(*m, s.offered),
			countsTests:  m.Check.Tests && m.Check.Reader == nil,
			plantsFaults: m.Faults != nil,
		}
	}
}

// CheckName returns the id of a measurement's check, with its shard if it has one.
func CheckName(m contracts.Measurement) string {
	if m.Shard.Of > 0 {
		return fmt.Sprintf("%s %d/%d", m.Check.ID, m.Shard.Index+1, m.Shard.Of)
	}
	return m.Check.ID
}

var aimWords = map[contracts.FaultAim]string{
	contracts.AtOldTests:     "with planted faults that the old tests may catch",
	contracts.AtNewAPI:       "with planted faults in the new code",
	contracts.AtExpectations: "with wrong expected values",
	contracts.AtAssertions:   "to see that the assertions run",
}

// Variant says, in brackets, how a measurement differs from a plain one of the tree that was offered.
func Variant(m contracts.Measurement, offered contracts.Offered) string {
	words := trialWords(m, offered)
	if len(m.Cover) > 0 {
		words = append(words, "to see which changed lines run")
	}
	if len(m.Except) > 0 {
		words = append(words, "as far as the change can reach")
	}
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}

// IsTrial reports whether a measurement is a repeat, or of another tree than was offered. A failure can then be the good news.
func IsTrial(m contracts.Measurement, offered contracts.Offered) bool {
	return len(trialWords(m, offered)) > 0
}

func trialWords(m contracts.Measurement, offered contracts.Offered) (words []string) {
	onBase := m.Snapshot.Tree != offered.Candidate.Tree
	switch {
	case m.Graft != nil && m.Graft.Part == contracts.PartSettings && onBase:
		words = append(words, "new settings", "old code")
	case m.Graft != nil && m.Graft.Part == contracts.PartSettings:
		words = append(words, "old settings", "new code")
	case m.Graft != nil && m.Graft.Part == contracts.PartRules:
		words = append(words, "old rules", "new code")
	case m.Graft != nil && onBase:
		words = append(words, "new tests", "old code")
	case m.Graft != nil:
		words = append(words, "old tests", "new code")
	case onBase && offered.Purpose == contracts.ForGate:
		words = append(words, "old code")
	}
	if m.Times > 0 {
		words = append(words, "repeated")
	}
	if m.Plant {
		words = append(words, "with a planted failure")
	}
	if m.Faults != nil {
		words = append(words, aimWords[m.Faults.Aim])
	}
	return words
}

// measured tells what a check found.
func (s *story) measured(check wait, r contracts.Reading) string {
	if check.name == "" || check.isEarly {
		return ""
	}
	if check.plantsFaults {
		// The counts are of trees that were made wrong on purpose, and would only alarm.
		r = contracts.Reading{Took: r.Took, Cached: r.Cached}
	}
	var found []string
	if r.Diagnostics > 0 {
		found = append(found, Count(r.Diagnostics, "finding"))
	}
	if r.Tests != (contracts.Counts{}) {
		found = append(found, Tally(r.Tests))
	} else if r.Blocked > 0 {
		found = append(found, Count(r.Blocked, "unit")+" blocked")
	}
	if len(found) == 0 && check.isTrial && check.countsTests && !check.plantsFaults {
		found = append(found, "no tests to run")
	}
	mark := s.paint(good, "ok  ")
	switch {
	case check.isTrial:
		mark = "    "
	case r.Diagnostics+r.Tests.Failed > 0:
		mark = s.paint(bad, "FAIL")
	case r.Blocked > 0:
		mark = s.paint(doubtful, "part")
	}
	timing := Took(time.Duration(r.Took))
	if r.Cached {
		timing = "as before"
	}
	summary := strings.TrimSpace(strings.Join(found, "; ") + " " + s.paint(faint, "("+timing+")"))
	return fmt.Sprintf("  %s %-9s %s", mark, check.name, summary)
}

func (s *story) judged(d contracts.Decision) string {
	energy := s.result.Energy
	// A decision on one step or one branch need not be on the goal's own curve.
	endsCurve := d.Account != nil && len(energy.Curve) > 0 && energy.After == d.Energy
	switch {
	case s.offered.Purpose == contracts.ForPreview || s.isEmptyBaseline():
		return ""
	case d.Verdict == contracts.Measured:
		return fmt.Sprintf("  energy %s, %s", number(d.Energy), Count(d.Targets, "target"))
	case d.Approval != nil && len(s.offered.TestChanges) > 0:
		return fmt.Sprintf("  %s: %s", s.paint(doubtful, "needs approval"), reason(d.Why))
	case !d.Verdict.Accepted():
		return fmt.Sprintf("  %s: %s", s.paint(bad, "rejected"), reason(d.Why))
	case endsCurve:
		return fmt.Sprintf("  %s: energy %s", s.paint(good, "accepted"), curve(energy.Curve))
	default:
		return fmt.Sprintf("  %s: energy %s", s.paint(good, "accepted"), number(d.Energy))
	}
}
