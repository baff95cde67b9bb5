package coding

import (
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

// linesBesideLoss returns the lines around a hunk, unless it has new code in the very place of what it took out.
func linesBesideLoss(was, is *syntax.File, hunk syntax.Hunk) []int {
	removed := withoutFrames(was, productionLines(was, hunk.Before))
	added := withoutFrames(is, productionLines(is, hunk.After))
	start := hunk.Next
	if len(hunk.After) > 0 {
		start = hunk.After[0].Start
	}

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
	usesChanged := func(t syntax.Token) bool { return changed[t.Text] != "" && wasUsed[t.Text] && t.Text != "_" && t.Kind == syntax.Word }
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
