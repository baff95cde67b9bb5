package coding

import (
	"bytes"
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/usage"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// changedLines returns the lines of a file's new version that have new or altered production code, and the lines that
// are as they were and that a test must run to meet some other change: code was taken out next to them, or they use a
// name that is now imported from another place. An absent version is nil.
//
// Comments, layout, imports and tests are not production code. Neither is a line that only opens or closes a block.
func (ls languages) changedLines(name string, before, after []byte) (lines, beside []int) {
	l, isSource := ls.ofSource(name)
	if after == nil || !isSource || usage.SeemsTests(l, name, after) || bytes.Equal(before, after) {
		return nil, nil
	}
	was := ls.parse(name, string(before))
	is := ls.parse(name, string(after))
	if was == nil || is == nil {
		// The first line stands for a change whose place is unknown, so that the file is not taken for one with only new comments.
		return nil, []int{1}
	}

	for _, hunk := range syntax.Changes(was, is) {
		removed := productionLines(was, hunk.Before)
		added := productionLines(is, hunk.After)
		if slices.Equal(meaningOf(was, removed), meaningOf(is, added)) {
			continue
		}
		lines = append(lines, numbersOf(withoutFrames(is, added))...)
		beside = append(beside, linesBesideLoss(was, is, hunk)...)
		beside = append(beside, linesAboveLostCase(was, is, hunk)...)
	}
	lines = withoutSignatures(is, lines)
	beside = append(beside, usesOfChangedImports(was, is)...)
	beside = append(beside, newImportsForEffect(was, is)...)
	isChanged := setOf(lines)
	return lines, lists.Without(lists.SortedSet(beside), func(line int) bool { return isChanged[line] })
}

func numbersOf(lines []syntax.Line) (numbers []int) {
	for _, line := range lines {
		numbers = append(numbers, line.Number)
	}
	return numbers
}

func setOf(lines []int) map[int]bool {
	set := map[int]bool{}
	for _, line := range lines {
		set[line] = true
	}
	return set
}

// productionLines leaves out the lines that have only imports, tests or documentation.
func productionLines(file *syntax.File, lines []syntax.Line) []syntax.Line {
	return lists.Only(lines, func(line syntax.Line) bool {
		for index := line.Start; index < line.End; index++ {
			if isProduction(file, file.Holding(index)) {
				return true
			}
		}
		return false
	})
}

func isProduction(file *syntax.File, s *syntax.Statement) bool {
	return s != nil && s.Within(syntax.Import) == nil && s.Within(syntax.TestOnly) == nil && !isDocstring(file, s)
}

// isDocstring reports whether a statement is only a string. In a language with braces, that can be a block's value.
func isDocstring(file *syntax.File, s *syntax.Statement) bool {
	isString := func(t syntax.Token) bool { return t.Kind == syntax.String }
	return file.Grammar.Ending == syntax.AtDedent && lists.All(file.Of(s), isString)
}

// placedToken is a token with the depth of its statement, in a language where indentation gives that.
type placedToken struct {
	key   string
	depth int
}

// meaningOf returns what some lines say, in a form that does not depend on where a formatter breaks them.
func meaningOf(file *syntax.File, lines []syntax.Line) (meaning []placedToken) {
	for _, line := range lines {
		for index := line.Start; index < line.End; index++ {
			if isTrailingComma(file, index) {
				continue
			}
			token := placedToken{key: file.Tokens[index].Key()}
			if file.Grammar.Ending == syntax.AtDedent {
				token.depth = nestingOf(file.Holding(index))
			}
			meaning = append(meaning, token)
		}
	}
	return meaning
}

// isTrailingComma reports whether a token is a comma that is there only because the closing bracket is on the next line.
func isTrailingComma(file *syntax.File, index int) bool {
	if file.Tokens[index].Text != "," || index+1 == len(file.Tokens) {
		return false
	}
	next := file.Tokens[index+1]
	return next.Closes() && next.First
}

func nestingOf(s *syntax.Statement) (depth int) {
	for ; s != nil; s = s.Parent {
		depth++
	}
	return depth
}

// frameTokens do nothing on a line by themselves.
var frameTokens = []string{"{", "}", "(", ")", "[", "]", ",", ";", ":", "else", "try", "finally"}

// withoutFrames leaves out the lines that only open or close something, such as "} else {".
func withoutFrames(file *syntax.File, lines []syntax.Line) []syntax.Line {
	isFrame := func(t syntax.Token) bool { return slices.Contains(frameTokens, t.Text) }
	return lists.Without(lines, func(line syntax.Line) bool { return lists.All(file.Tokens[line.Start:line.End], isFrame) })
}

// withoutSignatures leaves out the signature of each function whose first statement has changed as well. Every call runs
// that statement, so it speaks for the signature, which some languages never run and others run merely by loading the file.
func withoutSignatures(file *syntax.File, lines []int) []int {
	isChanged := setOf(lines)
	isSignature := map[int]bool{}
	for function := range syntax.Walk(file.Statements...) {
		if !function.Is(syntax.Function) {
			continue
		}
		first, hasCode := lists.Find(function.Body, func(s *syntax.Statement) bool { return isProduction(file, s) })
		if !hasCode || !isChanged[first.Line] {
			continue
		}
		for line := file.Tokens[function.Head].Line; line < first.Line; line++ {
			isSignature[line] = true
		}
	}
	return lists.Without(lines, func(line int) bool { return isSignature[line] })
}
