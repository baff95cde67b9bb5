// Package probe writes calls into JavaScript or TypeScript, by which a run shows which lines it reached.
//
// The calls are part of the source, so they survive any compiler or bundler, and need no source map. They add no line.
// Asked for its second line, [Set] turns the first of these functions into the second, where P stands for a probe:
//
//	function sign(n) {          function sign(n) {
//	  if (n < 0) return -1;       P(0);if (n < 0) {P(1);return -1;}
//	  return 1;                   return 1;
//	}                           }
//
// The file is divided into units, each of which runs as a whole: a statement without the blocks in it, the head of a
// function, the expression that is an arrow function's body, or the value of a field. Types and imports are in no unit.
//
// The package reads tokens, and is no compiler. If it misreads a file, that file's tests fail, and the caller must then believe nothing.
package probe

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/syntax"
)

// call is a probe. It passes any type check, needs no recent syntax, and does nothing where the hook is absent.
const call = "void (Object(globalThis).__pawlRan||Number)(%d)"

// Probed is a file with probes.
type Probed struct {
	Source string
	// Lines has, for each of the lines asked for that can run, the probes of which any shows that it did.
	Lines map[int][]int
	// Loaded is the probe at the end of the file, which has the highest number.
	Loaded int
	// AtLoad holds the probes that lie outside every function. They are reached once, by whichever test loads the file.
	AtLoad map[int]bool
}

// unit is code that runs as a whole.
type unit struct {
	// order is the unit's place among all, in which one comes before those within it.
	order int
	// The probe goes at the offset start, between before and after. If closing is set, that goes at the offset end.
	start, end             int
	before, after, closing string
	isAtLoad               bool
}

// reader divides a file into units.
type reader struct {
	file *syntax.File
	// hasTypes and hasMarkup say that the file may have TypeScript's types, and JSX.
	hasTypes, hasMarkup bool
	// owners has the unit of each token, or nil.
	owners []*unit
	units  int
	// functions counts those around the token that is being read, and depth counts all that is being read around it.
	functions, depth int
}

// maxDepth bounds the nesting that is read. What lies deeper is in no unit.
const maxDepth = 500

// Set returns a file with probes for some of its lines. They are numbered from first on.
func Set(name string, file *syntax.File, lines []int, first int) Probed {
	extension := path.Ext(name)
	r := &reader{file: file, owners: make([]*unit, len(file.Tokens))}
	r.hasTypes = strings.Contains(extension, "ts")
	r.hasMarkup = !r.hasTypes || extension == ".tsx"
	start := 0
	for strings.HasPrefix(file.Source, "#!") && start < len(file.Tokens) && file.Tokens[start].Line == 1 {
		start++
	}
	r.statements(start, len(file.Tokens))

	probed := Probed{Lines: map[int][]int{}, AtLoad: map[int]bool{}}
	deciding := r.unitsByLine()
	numbers := map[*unit]int{}
	for _, line := range lines {
		for _, u := range deciding[line] {
			if _, isNumbered := numbers[u]; !isNumbered {
				numbers[u] = first + len(numbers)
			}
			probed.Lines[line] = append(probed.Lines[line], numbers[u])
			probed.AtLoad[numbers[u]] = u.isAtLoad
		}
	}
	probed.Loaded = first + len(numbers)
	probed.Source = withProbes(file.Source, numbers) + "\n" + fmt.Sprintf(call, probed.Loaded) + ";\n"
	return probed
}

// unitsByLine returns the units that decide whether each line ran: those that begin on it, or else the first that goes on there.
func (r *reader) unitsByLine() map[int][]*unit {
	beginning := map[int][]*unit{}
	continuing := map[int]*unit{}
	hasBegun := map[*unit]bool{}
	for i, u := range r.owners {
		if u == nil {
			continue
		}
		t := r.file.Tokens[i]
		if !hasBegun[u] {
			hasBegun[u] = true
			beginning[t.Line] = append(beginning[t.Line], u)
		}
		for line := t.Line; line <= t.LastLine(); line++ {
			continuing[line] = cmp.Or(continuing[line], u)
		}
	}
	for line, u := range continuing {
		if beginning[line] == nil {
			beginning[line] = []*unit{u}
		}
	}
	return beginning
}

// insertion is a text that goes in at an offset. Of several at one offset, that of the lowest rank comes first.
type insertion struct {
	offset, rank int
	text         string
}

func withProbes(source string, numbers map[*unit]int) string {
	var insertions []insertion
	for u, number := range numbers {
		insertions = append(insertions, insertion{offset: u.start, rank: u.order, text: u.before + fmt.Sprintf(call, number) + u.after})
		if u.closing != "" {
			insertions = append(insertions, insertion{offset: u.end, rank: -u.order, text: u.closing})
		}
	}
	slices.SortFunc(insertions, func(a, b insertion) int { return cmp.Or(a.offset-b.offset, a.rank-b.rank) })
	var text strings.Builder
	done := 0
	for _, in := range insertions {
		text.WriteString(source[done:in.offset] + in.text)
		done = in.offset
	}
	return text.String() + source[done:]
}

// token returns the token at an index, which is the zero value outside the file.
func (r *reader) token(index int) syntax.Token {
	if index < 0 || index >= len(r.file.Tokens) {
		return syntax.Token{}
	}
	return r.file.Tokens[index]
}

// is reports whether the token at an index has one of some texts.
func (r *reader) is(index int, texts ...string) bool {
	return slices.Contains(texts, r.token(index).Text)
}

// past returns the index after a token, or after its partner if it opens a bracket.
func (r *reader) past(index int) int {
	if index >= len(r.file.Tokens) {
		return index + 1
	}
	return max(index, r.file.Partner(index)) + 1
}

// newUnit returns a unit whose probe is a statement before the token at an index.
func (r *reader) newUnit(index int) *unit {
	r.units++
	return &unit{order: r.units, start: r.token(index).Start, after: ";", isAtLoad: r.functions == 0}
}

// wrap makes the probe of a unit a part of the expression between two indexes.
func (r *reader) wrap(u *unit, start, end int) {
	if end <= start {
		r.transfer(0, len(r.owners), u, nil)
		return
	}
	u.start = r.token(start).Start
	u.end = r.token(end - 1).End
	u.before = "("
	u.after = ","
	u.closing = ")"
}

// own gives a unit the tokens between two indexes.
func (r *reader) own(start, end int, u *unit) {
	for i := start; i < min(end, len(r.owners)); i++ {
		r.owners[i] = u
	}
}

// transfer gives those of the tokens between two indexes that one unit has to another.
func (r *reader) transfer(start, end int, from, to *unit) {
	for i := start; i < min(end, len(r.owners)); i++ {
		if r.owners[i] == from {
			r.owners[i] = to
		}
	}
}
