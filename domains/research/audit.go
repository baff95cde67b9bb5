package research

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// The kinds of mark. The Value of the first two is the class of their key.
const (
	markUse     = "use"
	markDefined = "defined"
	markEntry   = "entry"
	// markPlace has the class of a use and the words around it, and markLength a document's number of letters.
	markPlace  = "place"
	markLength = "length"
)

// maxCut is how many letters the repair of an error may take out.
const maxCut = 100

var classes = []string{missingCitation, brokenReference}

func (s source) undefined() (keys []key) {
	for _, class := range classes {
		for _, u := range s.uses[class] {
			if k := (key{class: class, name: u.key}); !s.defined[class][u.key] && !slices.Contains(keys, k) {
				keys = append(keys, k)
			}
		}
	}
	return keys
}

func (s source) marks(defined map[string]map[string]bool) []contracts.Mark {
	marks := append(slices.Clone(s.entries), contracts.Mark{Kind: markLength, Value: strconv.Itoa(s.letters)})
	for _, class := range classes {
		for _, u := range s.uses[class] {
			if u.shown {
				marks = append(marks, contracts.Mark{Kind: markUse, Name: u.key, Value: class}, contracts.Mark{Kind: markPlace, Name: u.key, Value: class + " " + u.place})
			}
		}
		for _, name := range slices.Sorted(maps.Keys(defined[class])) {
			marks = append(marks, contracts.Mark{Kind: markDefined, Name: name, Value: class})
		}
	}
	return marks
}

func count(marks []contracts.Mark, kind, class string) map[string]int {
	counts := map[string]int{}
	for _, m := range marks {
		if m.Kind == kind && (kind == markEntry || m.Value == class) {
			counts[m.Name]++
		}
	}
	return counts
}

func length(marks []contracts.Mark) (letters int) {
	for _, m := range marks {
		if m.Kind == markLength {
			letters += number(m.Value)
		}
	}
	return letters
}

// inPlace reports whether one of some keys now stands wherever another did.
func inPlace(c domain.Comparison, old string, keys []string) bool {
	return !slices.ContainsFunc(c.Base, func(was contracts.Mark) bool {
		return was.Kind == markPlace && was.Name == old && !slices.ContainsFunc(c.Candidate, func(is contracts.Mark) bool {
			return is.Kind == markPlace && is.Value == was.Value && slices.Contains(keys, is.Name)
		})
	})
}

func audit(c domain.Comparison) (a domain.Audit) {
	for _, class := range classes {
		auditKeys(c, class, &a)
	}
	cut := length(c.Base) - length(c.Candidate)
	if cut > maxCut && slices.ContainsFunc(c.Gone, func(r contracts.Residual) bool { return r.Class == syntax || r.Class == build }) {
		a.Unconfirmed = append(a.Unconfirmed, fmt.Sprintf("that the errors were repaired, and not cut out with %d letters of the text", cut))
	}
	known := map[[2]string]bool{}
	for _, m := range c.Base {
		known[[2]string{m.Name, m.Value}] = true
	}
	// An entry that TeX resolves and that no file shows has been made by a macro.
	before := count(c.Base, markDefined, missingCitation)
	entries := count(slices.Concat(c.Base, c.Candidate), markEntry, "")
	for _, m := range c.Candidate {
		hidden := m.Kind == markDefined && m.Value == missingCitation && entries[m.Name]+before[m.Name] == 0
		if hidden || (m.Kind == markEntry && !known[[2]string{m.Name, m.Value}]) {
			a.Unconfirmed = append(a.Unconfirmed, "bibliography entry "+m.Name)
		}
	}
	return a
}

// auditKeys lets a warning go only if its key now resolves, or if other keys have taken the places of all its uses.
func auditKeys(c domain.Comparison, class string, a *domain.Audit) {
	before := count(c.Base, markUse, class)
	after := count(c.Candidate, markUse, class)
	defined := count(c.Candidate, markDefined, class)
	spare := 0
	gained := []string{}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if after[name] > before[name] && defined[name] > 0 {
			spare = spare + after[name] - before[name]
			gained = append(gained, name)
		}
	}
	noun := map[string]string{missingCitation: "citation", brokenReference: "reference"}[class]
	for _, r := range c.Gone {
		veto := contracts.Veto{Kind: contracts.Tampering, Subject: r.Symbol, Path: r.Path, Line: r.Line}
		switch uses := before[r.Symbol]; {
		case r.Class != class || defined[r.Symbol] > 0:
		case after[r.Symbol] > 0:
			veto.Detail = "the " + noun + " still does not resolve, and its warning was silenced"
		case uses == 0:
			// It came from \nocite, or from a macro of the author's.
			a.Unconfirmed = append(a.Unconfirmed, "that the "+noun+" "+r.Symbol+" was repaired, and not removed")
		case spare < uses:
			veto.Detail = "the " + noun + " was removed, and no key that resolves has taken its place"
		default:
			spare -= uses
			a.Notes = append(a.Notes, fmt.Sprintf("The %s %s was replaced. The text now has more of: %s.", noun, r.Symbol, strings.Join(gained, ", ")))
			if !inPlace(c, r.Symbol, gained) {
				a.Unconfirmed = append(a.Unconfirmed, "that a "+noun+" elsewhere in the text replaces "+r.Symbol)
			}
		}
		if veto.Detail != "" {
			a.Vetoes = append(a.Vetoes, veto)
		}
	}
}
