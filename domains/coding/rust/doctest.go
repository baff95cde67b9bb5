package rust

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// Asking rustdoc for JSON would also turn on unstable features in what it compiles.
var doctestResult = regexp.MustCompile(`^test (\S.*?) - (.*?) ?\(line (\d+)\)(?: - [a-z ]+)? \.\.\. (ok|FAILED|ignored)`)

func (w *workspace) runDoctests(ctx context.Context, t *target) error {
	unit := contracts.Unit{ID: t.id + "/doc", Files: w.sources(t)}
	var tests []contracts.Test
	ended, said := false, clip.NewBuffer(16*sense.MaxText)
	lines := sense.Lines{Take: func(line []byte) {
		text := sense.Text(string(line))
		if found := doctestResult.FindStringSubmatch(text); found == nil {
			_, _ = said.Write([]byte(text + "\n"))
		} else if len(tests) < sense.MaxTests {
			at, _ := strconv.Atoi(found[3])
			file := w.InTree(found[1])
			tests = append(tests, contracts.Test{ID: fmt.Sprintf("%s::%s", unit.ID, cmp.Or(found[2], file)), Unit: unit.ID, Path: file, Line: at, Status: statuses[found[4]]})
		}
		ended = ended || strings.HasPrefix(text, "test result: ")
	}}
	out, err := w.Site.Run(ctx, domain.Command{Argv: []string{"cargo", "test", "--doc", "--manifest-path", t.crate.Manifest}, Dir: w.Check.Dir, Stdout: &lines, Sidecars: true})
	// An item's examples are numbered in their order, so that moving code renames none.
	slices.SortFunc(tests, func(a, b contracts.Test) int { return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line) })
	seen := map[string]int{}
	for _, test := range tests {
		seen[test.ID]++
		test.ID += fmt.Sprint("#", seen[test.ID])
		if _, rest, found := strings.Cut(said.String(), fmt.Sprintf("(line %d) stdout ----", test.Line)); found {
			test.Output, _, _ = strings.Cut(rest, "\n---- ")
		}
		source := w.Source(test.Path)
		example, _, _ := strings.Cut(source.Text[source.Offset(test.Line+1):], "```")
		test.Body = contracts.SketchOf(language.Words(example))
		w.RecordCase(test)
	}
	if !ended {
		unit.BlockedAt, unit.Unlisted = t.blockedAt(), len(tests) == 0 && w.mentions(t, "```")
	}
	if !ended && unit.BlockedAt == 0 {
		// The library builds for its own tests, and not as others use it.
		if unit.BlockedAt = atDependency; err == nil && len(w.Diagnostics) == 0 {
			w.Place(contracts.Diagnostic{Class: language.Build, Unit: unit.ID, Message: "the doctests cannot be run", Detail: out.Stderr}, 0)
		}
	}
	w.Units = append(w.Units, unit)
	w.Explain(out, language.Runtime)
	return err
}
