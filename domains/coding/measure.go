package coding

import (
	"context"
	"path"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

func (ls languages) measure(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (contracts.Report, error) {
	l, err := ls.named(check.Toolchain)
	if err != nil {
		return contracts.Report{}, err
	}
	if info, err := site.Files.Stat(check.Dir); err != nil || !info.IsDir() {
		gone := contracts.Diagnostic{Class: language.Manifest, Path: check.Dir, Message: "the project's folder is gone"}
		return contracts.Report{Dark: true, Diagnostics: []contracts.Diagnostic{gone}}, nil //nolint:nilerr // the tree's fault, and so a finding
	}
	return l.Measure(ctx, site, check, scope)
}

func (ls languages) repeater(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (domain.Repeat, error) {
	if l, _ := ls.named(check.Toolchain); l.Repeater != nil && slices.ContainsFunc(site.Paths, func(name string) bool { return path.Dir(name) == check.Dir }) {
		return l.Repeater(ctx, site, check, scope)
	}
	return nil, nil
}

func (ls languages) ranNoTest(output string) bool {
	return slices.ContainsFunc(ls, func(l language.Language) bool { return l.RanNoTest != nil && l.RanNoTest(output) })
}
