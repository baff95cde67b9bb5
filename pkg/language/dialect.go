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
	// Holder is like Declaration, but matches only what can hold a finding: functions and types.
	Holder *regexp.Regexp
	// Import matches a whole statement that imports something.
	Import *regexp.Regexp
}

var (
	word = regexp.MustCompile(`[\pL\pN_]+`)
	// token matches all but brackets, quotes and separators. Those are what the repair of a syntax error most often adds.
	token = regexp.MustCompile("[\\pL\\pN_]+|[^\\s\\pL\\pN_(){}\\[\\],;:'\"`\ufeff]")
)

// Words returns the names and numbers of some code.
func Words(code string) []string { return word.FindAllString(code, -1) }

// Blanked returns text with spaces in place of its comments and, if asked, of what its strings hold. Offsets and lines stay the same.
func (d Dialect) Blanked(text string, stringsToo bool) string {
	blanked := []byte(text)
	blank := func(start, end int) {
		for i := start; i < end; i++ {
			if blanked[i] != '\n' {
				blanked[i] = ' '
			}
		}
	}
	for _, at := range d.Literal.FindAllStringSubmatchIndex(text, -1) {
		isComment := at[2] >= 0
		switch {
		case isComment:
			blank(at[0], at[1])
		case stringsToo:
			// The quotes stay.
			blank(at[0]+1, at[1]-1)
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
	withoutImports := func(text string) []string { return strings.Fields(d.Import.ReplaceAllString(text, "")) }
	return contracts.Review{
		Cosmetic:   slices.Equal(token.FindAllString(was, -1), token.FindAllString(is, -1)),
		Reimported: slices.Equal(withoutImports(was), withoutImports(is)),
	}
}
