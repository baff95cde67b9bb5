package syntax

import (
	"github.com/pmezard/go-difflib/difflib"
)

// Line is the tokens that start on one line.
type Line struct {
	Number int
	// Start and End are indexes of the file's Tokens, and End is past the last.
	Start, End int
}

// Lines returns the lines that have tokens.
func (f *File) Lines() (lines []Line) {
	for i, t := range f.Tokens {
		if len(lines) == 0 || lines[len(lines)-1].Number != t.Line {
			lines = append(lines, Line{Number: t.Line, Start: i})
		}
		lines[len(lines)-1].End = i + 1
	}
	return lines
}

// Hunk is some lines of one version of a file, and those that took their place in the next. One side may be empty.
type Hunk struct {
	Before, After []Line
	// Next is the index of the first token after the hunk in the later version. It may be past the last.
	Next int
}

// Changes compares two versions of a file. A line that has changed only in its comments or its spacing is the same.
func Changes(before, after *File) (hunks []Hunk) {
	was := before.Lines()
	is := after.Lines()
	for _, op := range Align(before.keysOf(was), after.keysOf(is)) {
		hunk := Hunk{Before: was[op.I1:op.I2], After: is[op.J1:op.J2], Next: len(after.Tokens)}
		if op.J2 < len(is) {
			hunk.Next = is[op.J2].Start
		}
		hunks = append(hunks, hunk)
	}
	return hunks
}

// Difference says that the entries from I1 up to I2 of one list gave way to those from J1 up to J2 of another.
type Difference struct{ I1, I2, J1, J2 int }

// Align returns where two lists differ.
func Align(before, after []string) (differences []Difference) {
	for _, op := range difflib.NewMatcher(before, after).GetOpCodes() {
		if op.Tag != 'e' {
			differences = append(differences, Difference{I1: op.I1, I2: op.I2, J1: op.J1, J2: op.J2})
		}
	}
	return differences
}

// keysOf returns a text for each line, which two lines share if they mean the same.
func (f *File) keysOf(lines []Line) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		keys[i] = Joined(f.Tokens[line.Start:line.End])
		if f.Grammar.Ending == AtDedent {
			// To indent a line is to move it into another block.
			keys[i] += string(rune('0' + depthOf(f.Holding(line.Start))))
		}
	}
	return keys
}
