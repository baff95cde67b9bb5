package doubt

import (
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// maxLosses bounds the declarations that are looked into. A person who is told of so many needs no more.
const maxLosses = 30

// loss is a public declaration that a file no longer has.
type loss struct {
	language.Declaration
	edit *edit
}

func fullName(d language.Declaration) string { return strings.TrimPrefix(d.Owner+"."+d.Name, ".") }

// goneDeclarations doubts the loss of a public declaration. Its users may be where no check can see them.
func goneDeclarations(r *reading) (doubts []contracts.Doubt) {
	losses := r.losses()
	for _, l := range lists.First(losses, maxLosses) {
		isOwnerLost := slices.ContainsFunc(losses, func(other loss) bool { return other.Owner == "" && other.Name == l.Owner })
		if isOwnerLost || r.isRenamed(l) || r.isDeclaredElsewhere(l) || r.wasOnlyHelper(l) {
			continue
		}
		doubts = append(doubts, contracts.Doubt{
			Path:         l.edit.path,
			Line:         l.edit.lineInPlaceOf(l.Statement),
			Detail:       "the public declaration " + fullName(l.Declaration) + " is gone",
			UnlessWaived: r.testsOfLoss(l, losses),
		})
	}
	return doubts
}

// chores matches the files that a project's own developers run, and that nobody imports.
const chores = `^(scripts|tasks|ci|release)/`

// public returns the public declarations of one of a tree's files, which is in the language of an edit.
func (r *reading) public(e *edit, t *tree, name string) []language.Declaration {
	if e.idioms.Public == nil || r.pattern(chores).MatchString(name) {
		return nil
	}
	file := t.parsed(name)
	return lists.Without(e.idioms.Public(t.Files, name, file), func(d language.Declaration) bool { return isTestOnly(file, d.Statement.Head) })
}

// losses returns the public declarations whose names the changed files no longer declare as often, and that no new line has
// outside a function. One has the name if it was moved, exported from elsewhere, or is now made by a macro.
func (r *reading) losses() (losses []loss) {
	lost := map[string]int{}
	isInNewLine := map[string]bool{}
	for _, e := range r.edits {
		for _, d := range e.wasPublic {
			lost[d.Name]++
		}
		for _, d := range e.isPublic {
			lost[d.Name]--
		}
		for i, t := range e.after.Tokens {
			if e.isAdded[i] && !isInFunction(e.after, i) {
				isInNewLine[t.Value()] = true
			}
		}
	}
	for _, e := range r.edits {
		isLeft := map[string]bool{}
		for _, d := range e.isPublic {
			isLeft[fullName(d)] = true
		}
		for _, d := range e.wasPublic {
			l := loss{Declaration: d, edit: e}
			if lost[d.Name] > 0 && !isLeft[fullName(d)] && !isInNewLine[d.Name] {
				losses = append(losses, l)
				isLeft[fullName(d)] = true
			}
		}
	}
	return losses
}

// isInFunction reports whether a token is a part of some function other than its name.
func isInFunction(file *syntax.File, index int) bool {
	function := file.Holding(index).Within(syntax.Function)
	return function != nil && function.Name != file.Tokens[index].Text
}

// lineInPlaceOf returns the line of the later version at which a statement of the earlier one would be, or 0 if the file is gone.
func (e *edit) lineInPlaceOf(old *syntax.Statement) int {
	for _, hunk := range e.hunks {
		if len(hunk.Before) == 0 || hunk.Before[len(hunk.Before)-1].End <= old.Head || len(e.after.Tokens) == 0 {
			continue
		}
		if len(hunk.After) > 0 {
			return hunk.After[0].Number
		}
		return e.after.Tokens[min(hunk.Next, len(e.after.Tokens)-1)].Line
	}
	return 0
}

// isRenamed reports whether the change declares something under a new name that is much like what was lost.
func (r *reading) isRenamed(l loss) bool {
	old := l.edit.before.Of(l.Statement)
	for _, e := range r.edits {
		for s := range syntax.Walk(e.after.Statements...) {
			if s.Name == "" || !e.isAdded[s.Head] || len(indexesOf(e.before, s.Name)) > 0 {
				continue
			}
			if plainName(s.Name) == plainName(l.Name) || areAlike(old, e.after.Of(s)) {
				return true
			}
		}
	}
	return false
}

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// areAlike reports whether two declarations share most of their tokens, apart from those that any declaration has.
func areAlike(a, b []syntax.Token) bool {
	isFrame := func(t syntax.Token) bool {
		return t.Opens() || t.Closes() || isAny(t, ",", ";", ":", ".", "=", "=>", "->", "export", "pub", "const", "def", "fn", "func", "function")
	}
	a = lists.Without(a, isFrame)
	b = lists.Without(b, isFrame)
	unmatched := map[string]int{}
	for _, t := range a {
		unmatched[t.Text]++
	}
	shared := 0
	for _, t := range b {
		if unmatched[t.Text] > 0 {
			unmatched[t.Text]--
			shared++
		}
	}
	const leastShare = 0.6
	return float64(2*shared) >= leastShare*float64(len(a)+len(b))
}

// isDeclaredElsewhere reports whether users may still get the name: from a file beside the old one, or from a class that was overridden.
func (r *reading) isDeclaredElsewhere(l loss) bool {
	class := l.Statement.Parent
	inherits := class != nil && r.pattern(`\bclass \S+ (\(|.*\bextends\b)`).MatchString(l.edit.before.Outline(class))
	if inherits && has(l.edit.before.Of(l.Statement), "super", "override") {
		return true
	}
	for u := range r.candidate.uses(l.Name) {
		s := u.file.Holding(u.index)
		if s == nil || r.isInTests(u.path, u.file, u.index) {
			continue
		}
		isSame := func(d language.Declaration) bool { return d.Name == l.Name && d.Owner == l.Owner }
		isBeside := path.Dir(u.path) == path.Dir(l.edit.path) && path.Ext(u.path) == path.Ext(l.edit.path)
		if s.Name == l.Name && (inherits || (isBeside && slices.ContainsFunc(r.public(l.edit, r.candidate, u.path), isSame))) {
			return true
		}
	}
	return false
}

// wasOnlyHelper reports whether the declaration served production code that is still there, and that now does without it.
func (r *reading) wasOnlyHelper(l loss) bool {
	for u := range r.candidate.uses(l.Name) {
		if !r.isInTests(u.path, u.file, u.index) && l.Owner == "" {
			return false
		}
	}
	for _, e := range r.edits {
		for _, index := range indexesOf(e.before, l.Name) {
			user := declarationAt(e.before, index)
			if user == nil || user.Name == "" || user.Name == l.Name || isTestOnly(e.before, index) {
				continue
			}
			for s := range syntax.Walk(e.after.Statements...) {
				if s.Name == user.Name && !has(e.after.Of(s), l.Name) {
					return true
				}
			}
		}
	}
	return false
}

// testsOfLoss returns the base's tests that use a declaration, or another lost one that used it.
func (r *reading) testsOfLoss(l loss, losses []loss) []contracts.Span {
	tests := r.testsUsing(r.base, l.edit, l.Name)
	for _, other := range lists.First(losses, maxLosses) {
		if other.Name != l.Name && has(other.edit.before.Of(other.Statement), l.Name) {
			tests = append(tests, r.testsUsing(r.base, other.edit, other.Name)...)
		}
	}
	return tests
}
