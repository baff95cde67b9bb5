package language

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Dialect reads a language's source by patterns, so that it can read broken source too.
type Dialect struct {
	// Literal matches a comment, in its first group, or a string.
	Literal *regexp.Regexp
	// Declaration matches a declaration, and has its name in a group.
	Declaration *regexp.Regexp
	// Holder is Declaration for functions and types only.
	Holder *regexp.Regexp
	Import *regexp.Regexp
}

var (
	word = regexp.MustCompile(`[\pL\pN_]+`)
	// Brackets and separators are left out: they are what a syntax error most often lacks.
	token = regexp.MustCompile("[\\pL\\pN_]+|[^\\s\\pL\\pN_(){}\\[\\],;:'\"`\ufeff]")
)

// Words returns the names and numbers of some code.
func Words(code string) []string { return word.FindAllString(code, -1) }

// Blanked returns text with spaces in place of its comments and, if asked, of what its strings hold.
func (d Dialect) Blanked(text string, stringsToo bool) string {
	blanked := []byte(text)
	for _, at := range d.Literal.FindAllStringSubmatchIndex(text, -1) {
		from := at[0]
		to := at[1]
		if at[2] < 0 && !stringsToo {
			continue
		} else if at[2] < 0 {
			from = from + 1
			to = to - 1
		}
		for i := from; i < to; i++ {
			if blanked[i] != '\n' {
				blanked[i] = ' '
			}
		}
	}
	return string(blanked)
}

// Declarations implements Language.Declarations.
func (d Dialect) Declarations(content []byte) (names []string) {
	for _, match := range d.Declaration.FindAllStringSubmatch(d.Blanked(string(content), true), -1) {
		names = append(names, cmp.Or(match[1:]...))
	}
	return names
}

// Review implements Language.Review.
func (d Dialect) Review(before, after []byte) contracts.Review {
	was := d.Blanked(string(before), false)
	is := d.Blanked(string(after), false)
	rest := func(text string) []string { return strings.Fields(d.Import.ReplaceAllString(text, "")) }
	return contracts.Review{
		Cosmetic:   slices.Equal(token.FindAllString(was, -1), token.FindAllString(is, -1)),
		Reimported: slices.Equal(rest(was), rest(is)),
	}
}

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
