package research

import (
	"maps"
	"slices"
	"strconv"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// The kinds of mark, which is how a check tells the audit what the text holds. A mark's Name is a key, and its Value depends on its kind.
const (
	// markUse is one use of a key, and markDefined says that the key resolves. Their Value is the key's class.
	markUse     = "use"
	markDefined = "defined"
	// markEntry is an entry of the bibliography. Its Value is a digest of the entry's text.
	markEntry = "entry"
	// markPlace is where a use stands. Its Value is the key's class and the letters around the use.
	markPlace = "place"
	// markLength has no Name. Its Value is the number of letters in the document.
	markLength = "length"
)

// keyClasses are the two kinds of key. Each is known by the class of the residual for one that does not resolve.
var keyClasses = []string{missingCitation, brokenReference}

// keySet holds some keys by their class, and then by their name.
type keySet map[string]map[string]bool

func newKeySet() keySet { return keySet{missingCitation: {}, brokenReference: {}} }

// marks returns what the audit needs to know of a document, given the keys that resolve.
func (s source) marks(defined keySet) []contracts.Mark {
	marks := lists.Plus(s.entries, contracts.Mark{Kind: markLength, Value: strconv.Itoa(s.letters)})
	for _, class := range keyClasses {
		for _, u := range s.uses[class] {
			if u.shown {
				marks = append(marks,
					contracts.Mark{Kind: markUse, Name: u.key, Value: class},
					contracts.Mark{Kind: markPlace, Name: u.key, Value: class + " " + u.place},
				)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(defined[class])) {
			marks = append(marks, contracts.Mark{Kind: markDefined, Name: name, Value: class})
		}
	}
	return marks
}

// countMarks returns how many marks of a kind each key of a class has.
func countMarks(marks []contracts.Mark, kind, class string) map[string]int {
	counts := map[string]int{}
	for _, m := range marks {
		if m.Kind == kind && m.Value == class {
			counts[m.Name]++
		}
	}
	return counts
}

// countLetters returns the length of all of a tree's documents together.
func countLetters(marks []contracts.Mark) (letters int) {
	for _, m := range marks {
		if m.Kind == markLength {
			letters += number(m.Value)
		}
	}
	return letters
}
