package contracts

import "strings"

// TestEdit is what a change did to one part of the tests.
type TestEdit struct {
	Kind EditKind `json:"kind"`
	Of   TestPart `json:"of"`
	// Was is where the base has the part, and Is where the candidate has it. Either is zero if its tree does not.
	Was Span `json:"was,omitzero"`
	Is  Span `json:"is,omitzero"`
	// Users are the places of the base's tests that the edit can act on.
	Users []Span `json:"users,omitempty"`
	// Before and After are the lines that differ, for a person to read. Print is the same only for the very same edit.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	Print  Digest `json:"print"`
	// Dropped lists the part's constant inputs and expected values that the tests no longer have.
	Dropped []string `json:"dropped,omitempty"`
}

// TestPart is a kind of part that tests are made of.
type TestPart string

// The parts. Only the first two are read as code.
const (
	OfTest TestPart = "test"
	// OfHelper is any other code of the tests, such as a table, a fake or a hook.
	OfHelper TestPart = "helper"
	// OfData is their inputs and expected output, and the tests that cannot be read as code.
	OfData TestPart = "data"
	// OfSettings is the settings of a runner or a checker, or a frozen script.
	OfSettings TestPart = "settings"
)

// IsCode reports whether the part was read as code.
func (p TestPart) IsCode() bool { return p == OfTest || p == OfHelper }

// Span is some lines of a file. With no lines, it is all of a file or of a folder.
type Span struct {
	Path     string `json:"path"`
	Line     int    `json:"line,omitempty"`
	LastLine int    `json:"last_line,omitempty"`
	// Title is the name of the test that the span is, if it is one.
	Title string `json:"title,omitempty"`
}

// Holds reports whether a test may be declared within the span. One whose line is not known may be anywhere in its file.
func (s Span) Holds(t Test) bool {
	switch {
	case s.Path == "":
		return false
	case s.Line == 0:
		return s.Path == "." || t.Path == s.Path || strings.HasPrefix(t.Path, s.Path+"/")
	case t.Path != s.Path:
		return false
	default:
		// A runner that gives no lines has its tests found by their titles, and two tests may share one.
		hasTitle := s.Title != "" && strings.HasSuffix(t.ID, " "+s.Title)
		return hasTitle || t.Line == 0 || (s.Line <= t.Line && t.Line <= s.LastLine)
	}
}

// EditKind says how far an edit goes.
type EditKind string

// The kinds of edit, from the least to the most.
const (
	// EditMoved code is the same, in another place or under another name.
	EditMoved EditKind = "moved"
	// EditExtended code has all that it had, and more assertions, rows or last steps. Such data has only gained lines.
	EditExtended EditKind = "extended"
	// EditEnabled code is no longer skipped or expected to fail.
	EditEnabled EditKind = "enabled"
	// EditFollowed code has all that it had, with the names, arguments, fields, imports or awaits that a changed interface calls for.
	EditFollowed EditKind = "followed"
	// EditRewritten code differs in any other way. So does a part that is gone, and a new one that may act on the old tests.
	EditRewritten EditKind = "rewritten"
)
