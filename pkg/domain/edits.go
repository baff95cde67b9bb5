package domain

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// FaultPlan is the faults of one trial.
type FaultPlan struct {
	// Faults has the most telling first.
	Faults []Fault
	// Exempt lists the subjects for which the trial can show nothing.
	Exempt []string
}

// Fault is a way to make the candidate wrong on purpose, which a good test notices.
type Fault struct {
	// Detail and For are those of contracts.TriedFault.
	Detail string
	For    []string
	// Files holds the new contents of the files that it alters.
	Files map[string][]byte
}

// EditOfText returns the edit of a file of the tests' data, which it compares line by line. The caller sets the Users.
func EditOfText(path, before, after string) contracts.TestEdit {
	const maxText = 2 << 10
	excerpt := syntax.ExcerptOf(before, after)
	e := contracts.TestEdit{
		Kind:   contracts.EditRewritten,
		Of:     contracts.OfData,
		Was:    contracts.Span{Path: path},
		Is:     contracts.Span{Path: path, Line: excerpt.Line, LastLine: excerpt.Line},
		Before: clip.Middle(excerpt.Before, maxText),
		After:  clip.Middle(excerpt.After, maxText),
		// Only the lines that differ count, so that others may change in a rebase.
		Print: contracts.DigestOf([]byte(contracts.JSONOf([]any{path, excerpt.Removed, excerpt.Added}))),
	}
	if len(excerpt.Removed)+len(excerpt.Added) == 0 || strings.Contains(before+after, "\x00") {
		// The file is not text, or differs only in its spacing.
		e.Before = "a file with the digest " + contracts.DigestOf([]byte(before)).Hex()[:12]
		e.After = "a file with the digest " + contracts.DigestOf([]byte(after)).Hex()[:12]
		e.Print = contracts.DigestOf([]byte(path + e.Before + e.After))
		return e
	}
	if len(excerpt.Removed) == 0 {
		e.Kind = contracts.EditExtended
	}
	if after != "" {
		kept := numbersIn(after)
		had := numbersIn(strings.Join(excerpt.Removed, "\n"))
		e.Dropped = lists.First(lists.Without(had, func(n string) bool { return slices.Contains(kept, n) }), maxDropped)
	}
	return e
}

const maxDropped = 20

// numbersIn returns what is most likely to be an input or an expected value in a text of any kind. A version such as 1.2.3 is not.
func numbersIn(text string) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r != '.' && r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return lists.SortedSet(lists.Only(words, func(word string) bool {
		_, err := strconv.ParseFloat(word, 64)
		return err == nil && unicode.IsDigit(rune(word[0]))
	}))
}
