package coding

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/codebase"
	"github.com/pawl-dev/pawl/domains/coding/edit"
	"github.com/pawl-dev/pawl/domains/coding/fault"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// codebases returns two trees that agree on which files are the tests'.
func (ls languages) codebases(owners testFiles, base, candidate domain.Files) (before, after *codebase.Tree) {
	isKnown := map[string]bool{}
	isTests := func(name string) bool {
		if _, found := isKnown[name]; !found {
			isKnown[name] = owners.inAnyTree(name) || ls.holdsFixtures(name, base, candidate)
		}
		return isKnown[name]
	}
	before = &codebase.Tree{Files: base, Parse: ls.parse, IsTests: isTests}
	after = &codebase.Tree{Files: candidate, Parse: ls.parse, IsTests: isTests}
	return before, after
}

// holdsFixtures reports whether a runner's file of settings declares functions, as conftest.py does. It is then read as the tests' code.
func (ls languages) holdsFixtures(name string, trees ...domain.Files) bool {
	if !ls.isSource(name) || !ls.isSettings(versions{name: name}) {
		return false
	}
	return slices.ContainsFunc(trees, func(tree domain.Files) bool {
		file := ls.parseIn(tree, name)
		return file != nil && slices.ContainsFunc(file.Statements, func(s *syntax.Statement) bool { return s.Is(syntax.Function) })
	})
}

// edits reads the changed source files of the tests. Package edit compares their code.
func (ls languages) edits(base, candidate domain.Files, changes []contracts.Change) (edits []contracts.TestEdit, read []string) {
	if !slices.ContainsFunc(changes, func(c contracts.Change) bool { return c.Tests }) {
		return nil, nil
	}
	owners := ls.testFiles(base, candidate)
	var c edit.Change
	c.Base, c.Candidate = ls.codebases(owners, base, candidate)
	var code []contracts.Change
	var manifests []string
	var files []versions
	for _, change := range changes {
		name := change.Path
		isCode := c.Base.File(name) != nil && c.Candidate.File(name) != nil
		switch {
		case ls.isManifest(name):
			manifests = append(manifests, name)
		case !isCode && change.Tests && !change.Rules:
			c.Data = append(c.Data, name)
		case isCode && c.Base.IsTests(name):
			c.Tests = append(c.Tests, name)
		case isCode && !ls.isSettings(versions{name: name}):
			code = append(code, change)
			files = append(files, versions{name: name, ours: contentOf(candidate, name), theirs: contentOf(base, name)})
			if change.Tests || len(c.Base.Pieces(name)) > 0 {
				c.Tests = append(c.Tests, name)
			}
		}
	}
	renamed := ls.findRenames(files, base, candidate)
	c.Interface = edit.InterfaceOf(c.Base, c.Candidate, code, manifests, renamed)
	edits = c.Edits()
	for _, file := range files {
		edits = append(edits, ls.editsWithinCode(file, renamed, owners)...)
	}
	return edits, c.Tests
}

// contentOf returns a file's text, or nil if the tree does not have it.
func contentOf(tree domain.Files, name string) []byte {
	if !tree.Has(name) {
		return nil
	}
	return []byte(tree.Text(name))
}

// editsWithinCode returns the edits of what the tests own in a file of the code, and that is no piece: its tolerances and its doctests.
func (ls languages) editsWithinCode(file versions, renamed renames, owners testFiles) (edits []contracts.TestEdit) {
	if file.ours == nil || file.theirs == nil {
		return nil
	}
	if original := owners.withPartsOfFirst(file.name, file.ours); !bytes.Equal(original, file.ours) {
		e := domain.EditOfText(file.name, string(original), string(file.ours))
		e.Users = []contracts.Span{{Path: "."}}
		edits = append(edits, e)
	}
	l, _ := ls.ofSource(file.name)
	if l.InlineTests == nil {
		return edits
	}
	original, _ := ls.outsideTestItems(file.name, l.InlineTests(file.ours, renamed.apply(file.theirs, file.ours)))
	current, spans := ls.outsideTestItems(file.name, file.ours)
	if !slices.Equal(strings.Fields(original), strings.Fields(current)) {
		e := domain.EditOfText(file.name, original, current)
		e.Users = spans
		// Most of a comment is prose.
		e.Dropped = nil
		edits = append(edits, e)
	}
	return edits
}

// outsideTestItems returns a source file with blank lines for the code that only its tests' build has, and the spans of the rest.
func (ls languages) outsideTestItems(name string, content []byte) (text string, spans []contracts.Span) {
	lines := strings.Split(string(content), "\n")
	next := 1
	file := ls.parse(name, string(content))
	if file == nil {
		return string(content), []contracts.Span{{Path: name}}
	}
	for s := range syntax.Walk(file.Statements...) {
		if s.Is(syntax.TestOnly) && s.Line >= next {
			spans = append(spans, contracts.Span{Path: name, Line: next, LastLine: s.Line - 1})
			clear(lines[s.Line-1 : s.LastLine])
			next = s.LastLine + 1
		}
	}
	return strings.Join(lines, "\n"), append(spans, contracts.Span{Path: name, Line: next, LastLine: len(lines)})
}

// faults has package fault choose the faults of a trial.
func (ls languages) faults(base, candidate domain.Files, changed []string, trial contracts.FaultTrial) domain.FaultPlan {
	c := fault.Change{Changed: changed}
	c.Base, c.Candidate = ls.codebases(ls.testFiles(base, candidate), base, candidate)
	return c.Plan(trial)
}
