package language

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Source is a file, ready for questions about its lines.
type Source struct {
	// Code is the text without comments, and Bare without strings either. Offsets are the same in all three.
	Text, Code, Bare string

	holders [][]int
	lines   []int
}

// Parse prepares a file.
func (d Dialect) Parse(text string) *Source {
	s := &Source{Text: text, Code: d.Blanked(text, false), Bare: d.Blanked(text, true), lines: []int{0}}
	s.holders = d.Holder.FindAllStringSubmatchIndex(s.Bare, -1)
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, s.lines[len(s.lines)-1]+len(line))
	}
	return s
}

// Offset returns where a line starts. Lines count from 1.
func (s *Source) Offset(line int) int { return s.lines[min(max(line-1, 0), len(s.lines)-1)] }

// Line returns the line that holds an offset.
func (s *Source) Line(offset int) int {
	line, _ := slices.BinarySearch(s.lines, offset+1)
	return line
}

// HolderAt names the last function or type that starts by a line.
func (s *Source) HolderAt(line int) (name string) {
	for _, at := range s.holders {
		for i := 2; i < len(at) && at[0] < s.Offset(line+1); i += 2 {
			if at[i] >= 0 {
				name = s.Bare[at[i]:at[i+1]]
			}
		}
	}
	return name
}

// Closing returns the offset after the bracket that closes the first one at or after an offset.
func (s *Source) Closing(offset int) int {
	for depth := 0; offset < len(s.Bare); offset++ {
		if strings.IndexByte("([{", s.Bare[offset]) >= 0 {
			depth++
		} else if strings.IndexByte(")]}", s.Bare[offset]) >= 0 {
			depth--
			if depth <= 0 {
				return offset + 1
			}
		}
	}
	return len(s.Bare)
}

// Sketch returns the sketch of the code between two offsets.
func (s *Source) Sketch(from, to int) contracts.Sketch {
	return contracts.SketchOf(Words(s.Code[from:max(from, to)]))
}
