package rust

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
)

var doctestName = regexp.MustCompile(`^(.*?) - (.*?) ?\(line (\d+)\)$`)

func (r *testRun) recordDoctests(s *section) {
	var tests []contracts.Test
	for _, result := range s.results {
		found := doctestName.FindStringSubmatch(result.name)
		if found == nil {
			continue
		}
		test := contracts.Test{Unit: s.unitID(), Path: r.InTree(found[1]), Status: result.status, Output: result.text()}
		test.ID = test.Unit + "::" + cmp.Or(found[2], test.Path)
		// A number that is too large to read is no line of the file.
		test.Line, _ = strconv.Atoi(found[3])
		tests = append(tests, test)
	}
	// An item's examples are numbered in their order, so that moving code renames none.
	slices.SortFunc(tests, func(a, b contracts.Test) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	seen := map[string]int{}
	for _, test := range tests {
		seen[test.ID]++
		test.ID += fmt.Sprint("#", seen[test.ID])
		source := r.Source(test.Path)
		example, _, _ := strings.Cut(source.Text[source.Offset(test.Line+1):], "```")
		test.Body = contracts.SketchOf(language.Words(example))
		r.RecordCase(test)
		// A module that is there for doctests alone is in no dep-info.
		if test.Path != "" && !slices.Contains(r.Reached, test.Path) {
			r.Reached = append(r.Reached, test.Path)
		}
	}
}

// doctestFilter returns a filter for all the examples of a doctest's item, so that they keep their numbers.
// It is one word, because rustdoc splits its arguments at spaces.
func doctestFilter(name string) string {
	item, _, _ := strings.Cut(name, "#")
	word, _, _ := strings.Cut(item, " ")
	return path.Base(word)
}
