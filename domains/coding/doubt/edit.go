package doubt

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// edit is the two versions of a file of production code. One that does not exist has no tokens.
type edit struct {
	path          string
	language      string
	idioms        language.Idioms
	before, after *syntax.File
	hunks         []syntax.Hunk
	// wasPublic and isPublic are the public declarations of the two versions.
	wasPublic, isPublic []language.Declaration
	// isAdded says, for each token of the later version, whether it is production code on a line that is new or altered.
	isAdded []bool
}

func newEdit(path string, l language.Language, before, after *syntax.File) *edit {
	e := &edit{path: path, language: l.Name(), idioms: l.Idioms, before: before, after: after}
	e.hunks = syntax.Changes(before, after)
	e.isAdded = make([]bool, len(after.Tokens))
	for _, hunk := range e.hunks {
		for _, line := range hunk.After {
			for i := line.Start; i < line.End; i++ {
				e.isAdded[i] = !isTestOnly(after, i)
			}
		}
	}
	return e
}

// touches reports whether a statement of the later version has something new in it, or has lost something.
func (e *edit) touches(s *syntax.Statement) bool {
	if isTestOnly(e.after, s.Head) {
		return false
	}
	return slices.Contains(e.isAdded[s.Start:s.End], true) || slices.ContainsFunc(e.hunks, func(hunk syntax.Hunk) bool {
		return len(hunk.After) == 0 && s.Start < hunk.Next && hunk.Next <= s.End
	})
}

// doubt returns a doubt at one of the later version's tokens.
func (e *edit) doubt(index int, detail string) contracts.Doubt {
	return contracts.Doubt{Path: e.path, Line: e.after.Tokens[index].Line, Detail: detail}
}

// match is some code that a pattern matched, and the index of the token in which it starts.
type match struct {
	edit  *edit
	index int
	text  string
}

// newMatches returns what one of each language's patterns matches in the added production code.
// What the change took out in one place and put in at another is not new.
func (r *reading) newMatches(patternOf func(language.Idioms) string) (added []match) {
	removed := map[string]int{}
	for _, e := range r.edits {
		for _, hunk := range e.hunks {
			for _, m := range r.search(patternOf(e.idioms), e.before, hunk.Before) {
				removed[m.text]++
			}
		}
	}
	for _, e := range r.edits {
		for _, hunk := range e.hunks {
			for _, m := range r.search(patternOf(e.idioms), e.after, hunk.After) {
				m.edit = e
				if removed[m.text] > 0 {
					removed[m.text]--
				} else {
					added = append(added, m)
				}
			}
		}
	}
	return added
}

// search returns the matches in some lines that follow one another. It leaves out those in tests, and in the prose of a string.
func (r *reading) search(pattern string, file *syntax.File, lines []syntax.Line) (found []match) {
	if len(lines) == 0 {
		return nil
	}
	index := lines[0].Start
	text := syntax.Joined(file.Tokens[index:lines[len(lines)-1].End])
	offset := 0
	for _, at := range r.pattern(pattern).FindAllStringIndex(text, -1) {
		for offset+len(file.Tokens[index].Key()) < at[0] {
			offset += len(file.Tokens[index].Key()) + 1
			index++
		}
		t := file.Tokens[index]
		isInProse := t.Kind == syntax.String && at[0] > offset && strings.Contains(t.Text, " ")
		if !isInProse && !isTestOnly(file, index) {
			found = append(found, match{index: index, text: text[at[0]:at[1]]})
		}
	}
	return found
}

// had reports whether the base had some code, in any of the changed files.
func (r *reading) had(tokens []syntax.Token) bool {
	isSame := func(a, b syntax.Token) bool { return a.Text == b.Text }
	for _, e := range r.edits {
		for i := range len(e.before.Tokens) - len(tokens) + 1 {
			if slices.EqualFunc(e.before.Tokens[i:i+len(tokens)], tokens, isSame) {
				return true
			}
		}
	}
	return false
}
