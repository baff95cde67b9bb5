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
	if s.isEmptyBaseline() {
		return ""
	}
	return s.paint(strong, headings[s.offered.Purpose])
}

// awaited names what a request waits for, or returns "" for one that is not worth naming.
func (s *story) awaited(asked contracts.Asked) string {
	m := asked.Measurement
	switch {
	case asked.Job == contracts.Think.Name:
		return "the model"
	case asked.Job == contracts.Act.Name:
		return "the draft"
	case m == nil || m.Check == nil:
		return ""
	default:
		return oneLine(CheckName(*m)) + Variant(*m, s.offered)
	}
}

// CheckName returns the id of a measurement's check, with its shard if it has one.
func CheckName(m contracts.Measurement) string {
	if m.Shard.Of > 0 {
		return fmt.Sprintf("%s %d/%d", m.Check.ID, m.Shard.Index+1, m.Shard.Of)
	}
	return m.Check.ID
}

// Variant says, in brackets, how a measurement differs from a plain one of the tree that was offered.
func Variant(m contracts.Measurement, offered contracts.Offered) string {
	onBase := m.Snapshot.Tree != offered.Candidate.Tree
	var words []string
	switch {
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
	if len(words) == 0 {
		return ""
	}
	return " (" + strings.Join(words, ", ") + ")"
}

// measured tells what a check found. The check's name is that of awaited.
func (s *story) measured(check string, r contracts.Reading) string {
	if check == "" {
		return ""
	}
	var found []string
	if r.Diagnostics > 0 {
		found = append(found, count(r.Diagnostics, "finding"))
	}
	if r.Tests != (contracts.Counts{}) {
		found = append(found, Tally(r.Tests))
	} else if r.Blocked > 0 {
		found = append(found, count(r.Blocked, "unit")+" blocked")
	}
	mark := s.paint(good, "ok  ")
	switch {
	case strings.HasSuffix(check, ")"):
		// The check has a variant, and on those trees a failure can be the good news.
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
	return fmt.Sprintf("  %s %-9s %s", mark, check, summary)
}

func (s *story) judged(d contracts.Decision) string {
	energy := s.result.Energy
	// A decision on one step or one branch need not be on the goal's own curve.
	endsCurve := d.Account != nil && len(energy.Curve) > 0 && energy.After == d.Energy
	switch {
	case s.offered.Purpose == contracts.ForPreview || s.isEmptyBaseline():
		return ""
	case d.Verdict == contracts.Measured:
		return fmt.Sprintf("  energy %s, %s", number(d.Energy), count(d.Targets, "target"))
	case !d.Verdict.Accepted():
		return fmt.Sprintf("  %s: %s", s.paint(bad, "rejected"), reason(d.Why))
	case endsCurve:
		return fmt.Sprintf("  %s: energy %s", s.paint(good, "accepted"), curve(energy.Curve))
	default:
		return fmt.Sprintf("  %s: energy %s", s.paint(good, "accepted"), number(d.Energy))
	}
}
