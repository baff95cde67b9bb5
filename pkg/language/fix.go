package language

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	New        string
}

// Spliced applies edits from the end backwards, and skips those that overlap or repeat.
func Spliced(text []byte, edits []Edit) []byte {
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(b.Start, a.Start) })
	limit := len(text)
	for _, edit := range slices.Compact(edits) {
		if 0 <= edit.Start && edit.Start <= edit.End && edit.End <= limit {
			text = slices.Concat(text[:edit.Start], []byte(edit.New), text[edit.End:])
			limit = edit.Start
		}
	}
	return text
}

// Fixer mends the files that have targets of some classes.
type Fixer struct {
	Name    string
	Classes []string
	// Run is given paths in the tree.
	Run func(ctx context.Context, site domain.Site, dir string, files []string) error
}

// Command returns a Fixer.Run that gives the files to a program.
func Command(argv ...string) func(context.Context, domain.Site, string, []string) error {
	return func(ctx context.Context, site domain.Site, dir string, files []string) error {
		command := domain.Command{Argv: slices.Clone(argv), Dir: dir}
		for _, name := range files {
			command.Argv = append(command.Argv, site.Root+"/"+name)
		}
		_, err := site.Run(ctx, command)
		return err
	}
}

// Fixers returns a Language.Fix that runs each fixer in turn.
func Fixers(fixers ...Fixer) func(context.Context, domain.Site, string, []contracts.Residual) ([]string, error) {
	return func(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) (ran []string, err error) {
		for _, fixer := range fixers {
			before := map[string]string{}
			for _, target := range targets {
				if target.Path != "" && slices.Contains(fixer.Classes, target.Class) {
					before[target.Path] = Read(site, target.Path)
				}
			}
			files := slices.Sorted(maps.Keys(before))
			if len(files) == 0 {
				continue
			}
			if err := fixer.Run(ctx, site, dir, files); err != nil {
				return nil, err
			}
			if slices.ContainsFunc(files, func(name string) bool { return Read(site, name) != before[name] }) {
				ran = append(ran, fixer.Name)
			}
		}
		return ran, nil
	}
}

// Succeeded returns what a command said if it failed.
func Succeeded(out domain.Output, err error) error {
	if err == nil && out.ExitCode != 0 {
		return errors.New(strings.TrimSpace(out.Stderr + out.Stdout))
	}
	return err
}
