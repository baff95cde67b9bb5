package language

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Source is a source file that can be asked about its lines, its brackets and its declarations.
type Source struct {
	// Code is Text without comments, and Bare is without the contents of strings too. Offsets are the same in all three.
	Text, Code, Bare string

	// holders has the offsets of each match of the dialect's Holder, and of that match's groups.
	holders [][]int
	// lineStarts has the offset of each line, and then the length of the text.
	lineStarts []int
}

// Parse returns some text as a Source. It never fails, whatever is wrong with the text.
func (d Dialect) Parse(text string) *Source {
	s := &Source{Text: text, Code: d.Blanked(text, false), Bare: d.Blanked(text, true), lineStarts: []int{0}}
	s.holders = d.Holder.FindAllStringSubmatchIndex(s.Bare, -1)
	offset := 0
	for line := range strings.Lines(text) {
		offset += len(line)
		s.lineStarts = append(s.lineStarts, offset)
	}
	return s
}

// Offset returns where a line starts. Lines count from 1, and one past the last starts at the end of the text.
func (s *Source) Offset(line int) int {
	index := min(max(line-1, 0), len(s.lineStarts)-1)
	return s.lineStarts[index]
}

// Line returns the line that holds an offset.
func (s *Source) Line(offset int) int {
	line, _ := slices.BinarySearch(s.lineStarts, offset+1)
	return line
}

// HolderAt names the last function or type that starts on or before a line.
func (s *Source) HolderAt(line int) (name string) {
	lineEnd := s.Offset(line + 1)
	for _, at := range s.holders {
		if at[0] >= lineEnd {
			break
		}
		// The name is in whichever group has matched.
		for group := range slices.Chunk(at[2:], 2) {
			if group[0] >= 0 {
				name = s.Bare[group[0]:group[1]]
			}
		}
	}
	return name
}

// Closing returns the offset after the bracket that closes the first one at or after an offset.
func (s *Source) Closing(offset int) int {
	depth := 0
	for i := offset; i < len(s.Bare); i++ {
		switch s.Bare[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			if depth <= 0 {
				return i + 1
			}
		}
	}
	return len(s.Bare)
}

// Sketch returns the sketch of the code between two offsets.
func (s *Source) Sketch(from, to int) contracts.Sketch {
	return contracts.SketchOf(Words(s.Code[from:max(from, to)]))
}
