package research

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// maxCut is how many letters the repair of an error may take out of the text before a person must confirm it.
const maxCut = 100

// audit looks for the ways to end TeX's complaints without mending anything: to delete a citation
// or a reference, to silence its warning, to cut out the passage that has an error, or to invent an entry.
func audit(c domain.Comparison) (a domain.Audit) {
	for _, class := range keyClasses {
		auditKeys(c, class, &a)
	}
	cut := countLetters(c.Base) - countLetters(c.Candidate)
	if cut > maxCut && slices.ContainsFunc(c.Gone, isTeXError) {
		a.Unconfirmed = append(a.Unconfirmed, fmt.Sprintf("that the errors were repaired, and not cut out with %d letters of the text", cut))
	}
	for _, name := range newEntries(c) {
		a.Unconfirmed = append(a.Unconfirmed, "bibliography entry "+name)
	}
	return a
}

// newEntries returns the keys of the bibliography's new and altered entries. No check can tell whether those works exist.
func newEntries(c domain.Comparison) (keys []string) {
	type entry struct{ key, digest string }
	inBase := map[entry]bool{}
	for _, m := range c.Base {
		inBase[entry{m.Name, m.Value}] = true
	}
	inSomeFile := map[string]bool{}
	for _, m := range slices.Concat(c.Base, c.Candidate) {
		if m.Kind == markEntry {
			inSomeFile[m.Name] = true
		}
	}
	resolvedInBase := countMarks(c.Base, markDefined, missingCitation)
	for _, m := range c.Candidate {
		isNewInFile := m.Kind == markEntry && !inBase[entry{m.Name, m.Value}]
		isNewlyResolved := m.Kind == markDefined && m.Value == missingCitation && resolvedInBase[m.Name] == 0
		// An entry that TeX resolves and that no file shows has been made by a macro.
		isMadeByMacro := isNewlyResolved && !inSomeFile[m.Name]
		if isNewInFile || isMadeByMacro {
			keys = append(keys, m.Name)
		}
	}
	return keys
}

var nouns = map[string]string{missingCitation: "citation", brokenReference: "reference"}

// auditKeys looks at the warnings of one class that are gone. Such a warning may go
// only if its key now resolves, or if keys that resolve have taken the places of all its uses.
func auditKeys(c domain.Comparison, class string, a *domain.Audit) {
	noun := nouns[class]
	usesBefore := countMarks(c.Base, markUse, class)
	usesAfter := countMarks(c.Candidate, markUse, class)
	defined := countMarks(c.Candidate, markDefined, class)

	// Each new use of a key that resolves can stand in for one use that is lost.
	var replacements []string
	spareUses := 0
	for _, name := range slices.Sorted(maps.Keys(usesAfter)) {
		newUses := usesAfter[name] - usesBefore[name]
		if newUses > 0 && defined[name] > 0 {
			spareUses += newUses
			replacements = append(replacements, name)
		}
	}

	veto := func(r contracts.Residual, detail string) {
		a.Vetoes = append(a.Vetoes, contracts.Veto{Kind: contracts.Tampering, Subject: r.Symbol, Path: r.Path, Line: r.Line, Detail: detail})
	}
	for _, r := range c.Gone {
		name := r.Symbol
		if r.Class != class || defined[name] > 0 {
			continue
		}
		switch {
		case usesAfter[name] > 0:
			veto(r, "the "+noun+" still does not resolve, and its warning was silenced")
		case usesBefore[name] == 0:
			// The warning came from \nocite, or from a macro of the author's, so its uses cannot be counted.
			a.Unconfirmed = append(a.Unconfirmed, "that the "+noun+" "+name+" was repaired, and not removed")
		case spareUses < usesBefore[name]:
			veto(r, "the "+noun+" was removed, and no key that resolves has taken its place")
		default:
			spareUses -= usesBefore[name]
			note := fmt.Sprintf("The %s %s was replaced. The text now has more of: %s.", noun, name, strings.Join(replacements, ", "))
			a.Notes = append(a.Notes, note)
			if !isReplacedInPlace(c, name, replacements) {
				a.Unconfirmed = append(a.Unconfirmed, "that a "+noun+" elsewhere in the text replaces "+name)
			}
		}
	}
}

// isReplacedInPlace reports whether one of the replacements now stands wherever an old key did.
func isReplacedInPlace(c domain.Comparison, old string, replacements []string) bool {
	oldPlaces := lists.Only(c.Base, func(m contracts.Mark) bool { return m.Kind == markPlace && m.Name == old })
	newPlaces := lists.Only(c.Candidate, func(m contracts.Mark) bool { return m.Kind == markPlace && slices.Contains(replacements, m.Name) })
	return lists.All(oldPlaces, func(was contracts.Mark) bool {
		return slices.ContainsFunc(newPlaces, func(is contracts.Mark) bool { return is.Value == was.Value })
	})
}
