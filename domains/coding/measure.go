package coding

import (
	"context"
	"path"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// measure hands a check to its language. A project whose folder is gone is the tree's fault, so that is a finding and no error.
func (ls languages) measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	l, err := ls.named(check.Toolchain)
	if err != nil {
		return contracts.Report{}, err
	}
	if !hasFolder(site, check.Dir) {
		gone := contracts.Diagnostic{Class: language.Manifest, Path: check.Dir, Message: "the project's folder is gone"}
		return contracts.Report{Dark: true, Diagnostics: []contracts.Diagnostic{gone}}, nil
	}
	return l.Measure(ctx, site, check, scope)
}

func hasFolder(site domain.Site, dir string) bool {
	info, err := site.Files.Stat(dir)
	return err == nil && info.IsDir()
}

// repeater returns the language's fast way to repeat tests. It returns nil if there is none, or if the project's files are gone.
func (ls languages) repeater(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (domain.Repeat, error) {
	l, _ := ls.named(check.Toolchain)
	isInProject := func(name string) bool { return path.Dir(name) == check.Dir }
	if l.Repeater == nil || !slices.ContainsFunc(site.Paths, isInProject) {
		return nil, nil
	}
	return l.Repeater(ctx, site, check, scope)
}

func (ls languages) ranNoTest(output string) bool {
	return slices.ContainsFunc(ls, func(l language.Language) bool { return l.RanNoTest != nil && l.RanNoTest(output) })
}
