package language

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Edit replaces the bytes from Start up to End.
type Edit struct {
	Start, End int
	New        string
}

// Spliced returns text with some edits applied. It works from the end backwards, and skips
// an edit that repeats or overlaps one that it has applied. It reorders the slice of edits.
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
	// Run mends some files of the project in dir. Their paths start at the top of the tree.
	Run func(ctx context.Context, site domain.Site, dir string, files []string) error
	// Mend is used in place of Run by a fixer that can tell a file's findings apart, and so can leave those that are no targets.
	Mend func(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) error
}

// Command returns a Fixer.Run that gives the files to a program.
func Command(argv ...string) func(context.Context, domain.Site, string, []string) error {
	return func(ctx context.Context, site domain.Site, dir string, files []string) error {
		_, err := site.Run(ctx, OnFiles(site, dir, files, argv...))
		return err
	}
}

// OnFiles returns a command that gives some of a tree's files to a program, in the folder dir.
func OnFiles(site domain.Site, dir string, files []string, argv ...string) domain.Command {
	command := domain.Command{Argv: slices.Clone(argv), Dir: dir}
	for _, name := range files {
		command.Argv = append(command.Argv, site.Root+"/"+name)
	}
	return command
}

// FilesOf returns the files that some residuals are in, in order.
func FilesOf(residuals []contracts.Residual) (files []string) {
	for _, r := range residuals {
		files = append(files, r.Path)
	}
	return lists.SortedSet(files)
}

// Fixers returns a Language.Fix that runs each fixer in turn, and names those that changed a file.
func Fixers(fixers ...Fixer) func(context.Context, domain.Site, string, []contracts.Residual) ([]string, error) {
	return func(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) (ran []string, err error) {
		for _, fixer := range fixers {
			changed, err := fixer.mend(ctx, site, dir, targets)
			if err != nil {
				return nil, err
			}
			if changed {
				ran = append(ran, fixer.Name)
			}
		}
		return ran, nil
	}
}

// mend runs the fixer on the files that have a target of its classes, and reports whether any of them changed.
func (f Fixer) mend(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) (changed bool, err error) {
	own := lists.Only(targets, func(r contracts.Residual) bool { return r.Path != "" && slices.Contains(f.Classes, r.Class) })
	if len(own) == 0 {
		return false, nil
	}
	files := FilesOf(own)
	before := map[string]string{}
	for _, name := range files {
		before[name] = Read(site, name)
	}
	if f.Mend != nil {
		err = f.Mend(ctx, site, dir, own)
	} else {
		err = f.Run(ctx, site, dir, files)
	}
	if err != nil {
		return false, err
	}
	return slices.ContainsFunc(files, func(name string) bool { return Read(site, name) != before[name] }), nil
}

// Succeeded takes the results of Site.Run, and returns nil if the command exited with 0. Otherwise the error holds what it printed.
func Succeeded(out domain.Output, err error) error {
	if err == nil && out.ExitCode != 0 {
		return errors.New(strings.TrimSpace(out.Stderr + out.Stdout))
	}
	return err
}
