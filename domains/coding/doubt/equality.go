package doubt

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// These match the end of an expression whose value does not depend on what is compared.
const (
	alwaysTrue  = `^(true|True)$|(\|\||\bor) (true|True)$|^(true|True) (\|\||or) `
	alwaysFalse = `^(false|False)$|(&&|\band) (false|False)$`
)

// equalsAnything doubts a new equality that always holds, since any assertion that uses it passes.
func equalsAnything(r *reading) (doubts []contracts.Doubt) {
	for _, e := range r.edits {
		for s := range syntax.Walk(e.after.Statements...) {
			if !e.touches(s) {
				continue
			}
			head := e.after.Outline(s)
			isAlwaysEqual := r.pattern(e.idioms.Equality).MatchString(head) && r.onlyAnswers(e.after, s, alwaysTrue)
			isNeverUnequal := r.pattern(e.idioms.Inequality).MatchString(head) && r.onlyAnswers(e.after, s, alwaysFalse)
			if (isAlwaysEqual || isNeverUnequal) && !r.had(e.after.Of(s)) {
				doubts = append(doubts, e.doubt(s.Head, "a new equality is always true"))
			}
		}
	}
	return doubts
}

// onlyAnswers reports whether every result of a function matches a pattern.
func (r *reading) onlyAnswers(file *syntax.File, function *syntax.Statement, pattern string) bool {
	answers := resultsOf(file, function)
	return len(answers) > 0 && lists.All(answers, func(answer []syntax.Token) bool { return r.matches(pattern, answer) })
}

// resultsOf returns the expressions that a function may give as its result.
func resultsOf(file *syntax.File, function *syntax.Statement) (results [][]syntax.Token) {
	c := cursor{file}
	for i := function.Head; i < function.End; i++ {
		if file.Tokens[i].Text == "return" {
			results = append(results, c.upTo(i+1, ";"))
		}
	}
	// Python's way to decline a comparison is no answer.
	results = lists.Without(results, func(result []syntax.Token) bool { return syntax.Joined(result) == "NotImplemented" })
	switch {
	case len(function.Body) == 0:
		// A lambda's result follows its last arrow or colon.
		for i, t := range slices.Backward(file.Of(function)) {
			if isAny(t, "=>", ":") {
				return append(results, c.expression(function.Start+i+1))
			}
		}
	case file.Grammar.Ending == syntax.AtBrace:
		last := file.Of(function.Body[len(function.Body)-1])
		if last[0].Text != "return" {
			results = append(results, last)
		}
	case !isAny(file.Tokens[function.Body[len(function.Body)-1].Head], "return"):
		// The function may run off its end, which gives another answer.
		return nil
	}
	return results
}
