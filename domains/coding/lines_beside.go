package coding

import (
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// linesBesideLoss returns the lines around a hunk, unless it has new code in the very place of what it took out.
func linesBesideLoss(was, is *syntax.File, hunk syntax.Hunk) []int {
	removed := withoutFrames(was, productionLines(was, hunk.Before))
	added := withoutFrames(is, productionLines(is, hunk.After))
	start := startOf(hunk)
	if len(removed) == 0 && len(added) > 0 {
		return nil
	}
	if len(removed) == 0 {
		// Only brackets have moved, which puts the statements around them into other blocks.
		depth := max(nestingOf(is.Holding(start-1)), nestingOf(is.Holding(hunk.Next)))
		return linesAround(is, start, hunk.Next, depth)
	}
	depth := nestingOf(was.Holding(removed[0].Start))
	if len(added) > 0 && nestingOf(is.Holding(added[0].Start)) == depth {
		return nil
	}
	return linesAround(is, start, hunk.Next, depth)
}

// startOf returns the index of the token at which a hunk stands in the later version.
func startOf(hunk syntax.Hunk) int {
	if len(hunk.After) > 0 {
		return hunk.After[0].Start
	}
	return hunk.Next
}

// linesAboveLostCase returns the line that opens a switch or a match, if a hunk drops one of its cases or alters what one
// matches. The test of such a change may well end up in another case.
func linesAboveLostCase(was, is *syntax.File, hunk syntax.Hunk) []int {
	kept := casesOn(is, hunk.After)
	isKept := func(pattern string) bool { return slices.Contains(kept, pattern) }
	start := startOf(hunk)
	if start == len(is.Tokens) || lists.All(casesOn(was, hunk.Before), isKept) {
		return nil
	}
	bracket := is.Enclosing(start)
	if is.Tokens[start].Closes() {
		bracket = is.Partner(start)
	}
	if bracket < 0 || !isProduction(is, is.Holding(bracket)) {
		return nil
	}
	return []int{is.Tokens[bracket].Line}
}

// casesOn returns what each case on some lines matches.
func casesOn(file *syntax.File, lines []syntax.Line) (patterns []string) {
	for _, line := range lines {
		tokens := file.Tokens[line.Start:line.End]
		arrow := slices.IndexFunc(tokens, func(t syntax.Token) bool { return t.Text == "=>" })
		switch {
		case tokens[0].Text == "case":
			patterns = append(patterns, syntax.Joined(tokens))
		case arrow > 0 && file.Grammar.Ending == syntax.AtBrace:
			patterns = append(patterns, syntax.Joined(tokens[:arrow]))
		}
	}
	return patterns
}

// newImportsForEffect returns the lines that newly import something under no name, as Go's _ "image/png" does.
func newImportsForEffect(was, is *syntax.File) (lines []int) {
	isOld := map[string]bool{}
	for _, t := range importsForEffect(was) {
		isOld[t.Value()] = true
	}
	for _, t := range importsForEffect(is) {
		if !isOld[t.Value()] {
			lines = append(lines, t.Line)
		}
	}
	return lines
}

func importsForEffect(file *syntax.File) (sources []syntax.Token) {
	for _, s := range lists.Only(file.Statements, func(s *syntax.Statement) bool { return s.Is(syntax.Import) }) {
		tokens := file.Of(s)
		for i, t := range tokens[1:] {
			if t.Kind == syntax.String && tokens[i].Text == "_" {
				sources = append(sources, t)
			}
		}
	}
	return sources
}

// linesAround returns the first lines of the statements, at some depth, before the token at start and from the token at end.
// Where a block has no statement on either side, the statement that holds the block stands for them.
func linesAround(file *syntax.File, start, end, depth int) (lines []int) {
	previous := holderAtDepth(file, start-1, depth)
	next := holderAtDepth(file, end, depth)
	for _, s := range []*syntax.Statement{previous, next} {
		if isProduction(file, s) && nestingOf(s) == depth {
			lines = append(lines, s.Line)
		}
	}
	if len(lines) == 0 && isProduction(file, previous) {
		return []int{previous.Line}
	}
	return lines
}

// holderAtDepth returns the innermost statement that has a token and lies no deeper than some depth, or nil.
func holderAtDepth(file *syntax.File, index, depth int) *syntax.Statement {
	s := file.Holding(index)
	for nestingOf(s) > depth {
		s = s.Parent
	}
	return s
}

// usesOfChangedImports returns the lines that use a name which the file now imports, and did not import from the same place.
func usesOfChangedImports(was, is *syntax.File) (lines []int) {
	oldSources := importedNames(was)
	changed := importedNames(is)
	maps.DeleteFunc(changed, func(name, source string) bool { return oldSources[name] == source })
	if len(changed) == 0 {
		return nil
	}
	// A name that the old version never used has only new uses, and those are changed lines already.
	wasUsed := map[string]bool{}
	for _, t := range was.Tokens {
		wasUsed[t.Text] = true
	}
	usesChanged := func(t syntax.Token) bool {
		return changed[t.Text] != "" && wasUsed[t.Text] && t.Text != "_" && t.Kind == syntax.Word
	}
	for _, line := range productionLines(is, is.Lines()) {
		if slices.ContainsFunc(is.Tokens[line.Start:line.End], usesChanged) {
			lines = append(lines, line.Number)
		}
	}
	return lines
}

// importedNames maps each name that a file's production code imports to the place that it comes from.
func importedNames(file *syntax.File) map[string]string {
	sources := map[string]string{}
	if file.Grammar.Bindings == nil {
		return sources
	}
	for s := range syntax.Walk(file.Statements...) {
		if s.Is(syntax.Import) && s.Within(syntax.TestOnly) == nil {
			maps.Copy(sources, file.Grammar.Bindings(file.Of(s)))
		}
	}
	return sources
}
