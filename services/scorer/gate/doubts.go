package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/compare"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// unconfirmedDoubts returns a line for each doubt that withholds verified from a candidate that is about to pass.
// The proof is what it would be verified by, and waived lists the tests whose change or loss the user has accepted.
func unconfirmedDoubts(trees compare.Trees, found proof, waived []contracts.Test) (lines []string) {
	facts := doubtFacts{Trees: trees, proving: slices.Concat(found.fixed, found.witnesses), waived: waived}
	isListed := map[string]bool{}
	for _, doubt := range lists.Only(trees.Diff.Doubts, facts.bearOut) {
		place := doubt.Path
		if doubt.Line > 0 {
			place = fmt.Sprintf("%s:%d", doubt.Path, doubt.Line)
		}
		line := place + ": " + doubt.Detail
		if !isListed[line] {
			lines = append(lines, line)
		}
		isListed[line] = true
	}
	return lines
}

// doubtFacts is what the runs have shown, as far as the conditions of doubts ask for it.
type doubtFacts struct {
	compare.Trees
	// proving lists the fixes and the witnesses. Not every fix is a test.
	proving []string
	waived  []contracts.Test
}

// bearOut reports whether a doubt's condition holds.
func (f doubtFacts) bearOut(doubt contracts.Doubt) bool {
	switch {
	case len(doubt.IfProving) > 0:
		return slices.ContainsFunc(f.proving, func(id string) bool { return f.isOwnTestIn(id, doubt.IfProving) })
	case doubt.IfOnlyProof.Path != "":
		return f.passesIn([]contracts.Span{doubt.IfOnlyProof}) && !f.hasOtherProof()
	case len(doubt.IfMended) > 0:
		return slices.ContainsFunc(f.mended(), func(r survey.Residual) bool { return isQuietedBy(r, doubt) })
	case doubt.UnlessLoaded:
		return !f.Candidate.Reached[doubt.Path]
	default:
		isWaived := slices.ContainsFunc(f.waived, func(t contracts.Test) bool { return liesIn(f.Base, t, doubt.UnlessWaived) })
		return !isWaived && !f.passesIn(doubt.UnlessPassing)
	}
}

// isOwnTestIn reports whether one of the project's own tests lies in some parts of the candidate.
// A held-out test never does, whatever its path: the doubts were raised without it, and must tell nothing of it.
func (f doubtFacts) isOwnTestIn(id string, spans []contracts.Span) bool {
	run := f.Candidate.Run(f.Candidate.Sensors[id])
	return run != nil && !run.Check.Hidden && liesIn(f.Candidate, f.Candidate.Tests[id], spans)
}

func (f doubtFacts) passesIn(spans []contracts.Span) bool {
	for id := range f.Candidate.Tests {
		if len(spans) > 0 && f.Candidate.Passed(id) && f.isOwnTestIn(id, spans) {
			return true
		}
	}
	return false
}

// hasOtherProof reports whether the change has a fix or a witness that is not itself doubted.
func (f doubtFacts) hasOtherProof() bool {
	var doubted []contracts.Span
	for _, doubt := range f.Diff.Doubts {
		if doubt.IfOnlyProof.Path != "" {
			doubted = append(doubted, doubt.IfOnlyProof)
		}
	}
	return !lists.All(f.proving, func(id string) bool { return f.isOwnTestIn(id, doubted) })
}

// mended returns the base's findings that the candidate no longer has, and that the project cares about.
func (f doubtFacts) mended() []survey.Residual {
	isLeft := survey.IDs(f.Candidate.Residuals)
	return lists.Only(f.Original(), func(r survey.Residual) bool { return !r.Test && r.Required && !r.Advice && !isLeft[r.ID] })
}

// isQuietedBy reports whether a finding lay where a doubt's code could have quieted it, or spoke of that code.
func isQuietedBy(r survey.Residual, doubt contracts.Doubt) bool {
	isBreak := func(c rune) bool { return strings.ContainsRune(" \t\n`'\"()[]<>.,:;*&", c) }
	// A compiler that misses a method or a name says which. A plain word of its message could be anything.
	isNamed := r.Missing == doubt.Symbol || slices.ContainsFunc([]string{"`", "'", `"`, "method ", "."}, func(before string) bool {
		return strings.Contains(r.Message, before+doubt.Symbol) && slices.Contains(strings.FieldsFunc(r.Message, isBreak), doubt.Symbol)
	})
	return (doubt.Symbol != "" && isNamed) || slices.ContainsFunc(doubt.IfMended, func(s contracts.Span) bool {
		return s.Path == r.Path && s.Line <= r.Line && r.Line <= s.LastLine
	})
}

// liesIn reports whether a test is declared in one of some spans. A case with no place of its own has that of the test that holds it.
// If the runner gave only a file, the test may be anywhere in that.
func liesIn(s survey.Survey, t contracts.Test, spans []contracts.Span) bool {
	for t.Line == 0 && t.Parent != "" && t.Parent != t.ID && s.Tests[t.Parent].Path != "" {
		t = s.Tests[t.Parent]
	}
	return slices.ContainsFunc(spans, func(span contracts.Span) bool {
		return span.Holds(t) || (span.Path == t.Path && (span.Line == 0 || t.Line == 0))
	})
}
