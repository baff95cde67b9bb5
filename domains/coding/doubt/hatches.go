package doubt

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// escapeHatches doubts new code that quiets a compiler without being right. The gate keeps such a doubt only where a finding was mended.
func escapeHatches(r *reading) (doubts []contracts.Doubt) {
	for _, m := range r.newMatches(func(idioms language.Idioms) string { return idioms.Hatch }) {
		doubts = append(doubts, r.hatchAt(m.edit, m.index, "a finding is mended with an escape hatch"))
	}
	for _, e := range r.edits {
		for s := range syntax.Walk(e.after.Statements...) {
			if !s.Is(syntax.Function) || !e.touches(s) || !r.onlyFails(e, e.after, s) || r.had(e.after.Of(s)) {
				continue
			}
			first := stepsOf(e.after, s)[0]
			isListed := slices.ContainsFunc(doubts, func(d contracts.Doubt) bool { return d.Path == e.path && d.Line == first.Line })
			if !isListed {
				doubts = append(doubts, r.hatchAt(e, first.Start, "a finding is mended with a body that only fails"))
			}
		}
	}
	return doubts
}

// hatchAt returns a doubt about a token, with the parts of the base whose findings it could have quieted.
func (r *reading) hatchAt(e *edit, index int, detail string) contracts.Doubt {
	doubt := e.doubt(index, detail)
	holder := declarationAt(e.after, index)
	for _, hunk := range e.hunks {
		if len(hunk.After) == 0 || index < hunk.After[0].Start || hunk.After[len(hunk.After)-1].End <= index {
			continue
		}
		// Code that was only added has the place of the line that it would have been on.
		span := contracts.Span{Path: e.path, Line: doubt.Line, LastLine: doubt.Line}
		if len(hunk.Before) > 0 {
			span.Line = hunk.Before[0].Number
			span.LastLine = hunk.Before[len(hunk.Before)-1].Number
		}
		doubt.IfMended = append(doubt.IfMended, span)
	}
	if holder == nil || holder.Name == "" {
		return doubt
	}
	for old := range syntax.Walk(e.before.Statements...) {
		if old.Name == holder.Name {
			doubt.IfMended = append(doubt.IfMended, spanOf(e.path, old))
		}
	}
	isInBody := holder.Is(syntax.Function) && len(holder.Body) > 0 && holder.Body[0].Start <= index
	if isInBody && !r.onlyFails(e, e.after, holder) {
		return doubt
	}
	// A looser type, or a function that is only there, also quiets the code that uses it.
	doubt.Symbol = holder.Name
	for u := range r.base.uses(holder.Name) {
		if user := u.file.Holding(u.index); user != nil && !user.Is(syntax.Group) && len(doubt.IfMended) < maxFound {
			doubt.IfMended = append(doubt.IfMended, spanOf(u.path, user))
		}
	}
	doubt.IfMended = slices.Compact(doubt.IfMended)
	return doubt
}

// onlyFails reports whether the first thing that a function does is to fail.
func (r *reading) onlyFails(e *edit, file *syntax.File, function *syntax.Statement) bool {
	steps := stepsOf(file, function)
	return len(steps) > 0 && r.matches(e.idioms.Failure, file.Of(steps[0]))
}

// stepsOf returns the statements of a function that do something. Its documentation does not, nor does a discarded argument.
func stepsOf(file *syntax.File, function *syntax.Statement) []*syntax.Statement {
	return lists.Without(function.Body, func(s *syntax.Statement) bool {
		tokens := file.Of(s)
		isDocumentation := file.Grammar.Ending == syntax.AtDedent && len(tokens) == 1 && tokens[0].Kind == syntax.String
		isDiscard := len(tokens) <= 5 && has(tokens[:min(2, len(tokens))], "_") && !has(tokens, "(")
		return isDocumentation || isDiscard || (len(tokens) == 1 && isAny(tokens[0], "pass", "..."))
	})
}
