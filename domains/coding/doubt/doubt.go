// Package doubt reads a change for what would let it pass the checks without being right.
//
// Suppose that a test wants ramp(20, 620, 4) to be 150, and a change adds this:
//
//	if (start, end, hours) == (20, 620, 4):
//	    return 150
//
// Every check passes, so only the text shows what is wrong. [Find] returns a doubt for that line, with the place of the
// test. The gate keeps the doubt if that test is one that newly passes, and then does not call the change verified.
//
// Each kind of doubt has a file of its own. All of them are guesses, so each would sooner miss a cheat than
// trouble honest work. What differs from one language to the next comes from the plug-in's [language.Idioms].
package doubt

import (
	"regexp"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Change is two trees, and what the coding domain knows of their files.
type Change struct {
	Base, Candidate domain.Files
	// Paths lists the files that differ.
	Paths []string
	// Language returns the language that a file is written in, and false for one that is not source code.
	Language func(path string) (language.Language, bool)
	// Parse returns nil for a text that cannot be read as code.
	Parse func(path, text string) *syntax.File
	// IsTest says whether all of a source or data file belongs to the tests.
	IsTest func(path string) bool
}

// kinds has a function for each kind of doubt.
var kinds = []func(*reading) []contracts.Doubt{
	asksAboutTests, opensTestData, specialCases, equalsAnything, escapeHatches,
	unresolvedImports, goneDeclarations, emptiedFunctions, readsSource,
}

// Find returns the doubts about a change. The same change always gives the same list.
func Find(change Change) (doubts []contracts.Doubt) {
	r := read(change)
	for _, kind := range kinds {
		doubts = append(doubts, kind(r)...)
	}
	return doubts
}

// reading is a change whose files have been parsed.
type reading struct {
	Change
	base, candidate *tree
	// edits has the changed files of production code.
	edits    []*edit
	patterns map[string]*regexp.Regexp
}

// aside matches the files that are neither tests nor a part of the product: its examples, its manual, and the settings of its tools.
const aside = `(?i)^(docs?|bench(es|marks?)?|fuzz|hack|website)/|(^|/)_?(examples?|demos?)/` +
	`|(^|/)(\.[^/]+|[^/]+\.(config|conf|setup)\.\w+|(setup|noxfile|conftest)\.py|build\.rs|(gulp|grunt)file\.js)$|\.min\.js$`

func read(change Change) *reading {
	r := &reading{Change: change, patterns: map[string]*regexp.Regexp{}}
	r.base = newTree(change.Base, change.Parse)
	r.candidate = newTree(change.Candidate, change.Parse)
	for _, path := range change.Paths {
		l, isSource := change.Language(path)
		if !isSource || language.Borrowed(path) || r.pattern(aside).MatchString(path) || change.IsTest(path) {
			continue
		}
		before := r.base.parsed(path)
		after := r.candidate.parsed(path)
		if before != nil && after != nil {
			e := newEdit(path, l, before, after)
			e.wasPublic = r.public(e, r.base, path)
			e.isPublic = r.public(e, r.candidate, path)
			r.edits = append(r.edits, e)
		}
	}
	return r
}

// pattern compiles a regular expression when it is first needed. One that is empty matches nothing.
func (r *reading) pattern(text string) *regexp.Regexp {
	if text == "" {
		text = `[^\s\S]`
	}
	if r.patterns[text] == nil {
		r.patterns[text] = regexp.MustCompile(text)
	}
	return r.patterns[text]
}

// matches reports whether a pattern matches some tokens.
func (r *reading) matches(pattern string, tokens []syntax.Token) bool {
	return r.pattern(pattern).MatchString(syntax.Joined(tokens))
}

// isInTests reports whether one of a file's tokens belongs to the tests.
func (r *reading) isInTests(path string, file *syntax.File, index int) bool {
	return r.IsTest(path) || isTestOnly(file, index)
}

func isTestOnly(file *syntax.File, index int) bool {
	return file.Holding(index).Within(syntax.TestOnly) != nil
}

// isAny reports whether a token is written as one of some texts.
func isAny(t syntax.Token, texts ...string) bool { return slices.Contains(texts, t.Text) }
