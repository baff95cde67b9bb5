package doubt

import (
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// emptiedFunctions doubts each public function that did something, and now does nothing or only fails. It is as good as gone.
func emptiedFunctions(r *reading) (doubts []contracts.Doubt) {
	for _, e := range r.edits {
		worked := r.workingNames(e, e.before, e.wasPublic)
		works := r.workingNames(e, e.after, e.isPublic)
		for _, d := range e.isPublic {
			name := fullName(d)
			isAbstract := has(e.after.Tokens[d.Statement.Start:d.Statement.Head], "abstractmethod", "overload")
			if worked[name] && !works[name] && !isAbstract {
				doubt := e.doubt(d.Statement.Head, "the body of the public function "+name+" is gone")
				doubt.UnlessWaived = r.testsUsing(r.base, e, d.Name)
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}

// workingNames returns the set of a file's public names, without those of hollow functions.
// A name may be declared several times, as with overloads, and then one working body is enough.
func (r *reading) workingNames(e *edit, file *syntax.File, public []language.Declaration) map[string]bool {
	names := map[string]bool{}
	for _, d := range public {
		s := d.Statement
		hasBlock := len(s.Body) > 0 || file.Tokens[s.End-1].Text == "}"
		isHollow := s.Is(syntax.Function) && hasBlock && (len(stepsOf(file, s)) == 0 || r.onlyFails(e, file, s))
		if !isHollow {
			names[fullName(d)] = true
		}
	}
	return names
}
