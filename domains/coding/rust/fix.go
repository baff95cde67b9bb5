package rust

import (
	"context"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var fixers = []language.Fixer{
	{
		Name:    "rustc's suggestions",
		Classes: []string{language.Syntax, language.Type, language.OwnershipViolation},
		Mend:    applySuggestions("build"),
	},
	{Name: "clippy's suggestions", Classes: []string{language.Lint}, Mend: applySuggestions("clippy")},
	{Name: "rustfmt", Classes: []string{language.Format}, Run: reformat},
}

// applySuggestions returns a fixer that runs the project's check with the
// given sensor, and applies the suggestions that the compiler calls machine-applicable.
func applySuggestions(sensor string) func(context.Context, domain.Site, string, []contracts.Residual) error {
	return func(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) error {
		files := language.FilesOf(targets)
		stock, err := configure(siteFiles(site), contracts.Recipe{Dir: dir})
		if err != nil {
			return nil //nolint:nilerr // Without a manifest there is nothing to compile.
		}
		check, _ := lists.Find(stock, func(check contracts.Check) bool { return check.Sensor == sensor })
		w, err := load(ctx, site, check, contracts.Scope{})
		if err != nil || w.Dark {
			return err
		}
		lack, err := w.equip(ctx)
		if err != nil || lack != "" {
			return err
		}
		w.call.targets = lists.SortedSet(w.call.targets, []string{"--tests"})
		edits := map[string][]language.Edit{}
		_, err = w.compile(ctx, w.checkArgv(), func(_ *target, d diagnostic) {
			// A file's other warnings are nobody's task, and an error in it is one whatever else is.
			isWanted := d.isError()
			if sensor == "clippy" {
				isWanted = w.isAtTarget(d, targets)
			}
			if !isWanted {
				return
			}
			for _, s := range w.suggestion(d, files) {
				name := w.InTree(s.File)
				edits[name] = append(edits[name], language.Edit{Start: s.Start, End: s.End, New: s.Replacement})
			}
		})
		if err != nil {
			return err
		}
		return applyEdits(site, edits)
	}
}

// isAtTarget reports whether a diagnostic is about the line of one of the targets.
func (w *workspace) isAtTarget(d diagnostic, targets []contracts.Residual) bool {
	return slices.ContainsFunc(d.Spans, func(s span) bool {
		isThere := func(r contracts.Residual) bool { return r.Path == w.InTree(s.File) && r.Line == s.Line }
		return s.Primary && slices.ContainsFunc(targets, isThere)
	})
}

// suggestion returns the first of a diagnostic's suggestions that is machine-applicable and changes only the given files.
func (w *workspace) suggestion(d diagnostic, files []string) []span {
	isSafe := func(s span) bool {
		return s.Applicability == "MachineApplicable" && slices.Contains(files, w.InTree(s.File))
	}
	for _, help := range d.Children {
		if len(help.Spans) > 0 && lists.All(help.Spans, isSafe) {
			return help.Spans
		}
	}
	return nil
}

func applyEdits(site domain.Site, edits map[string][]language.Edit) error {
	for name, list := range edits {
		text, err := site.Files.ReadFile(name)
		if err != nil {
			return err
		}
		err = site.Files.WriteFile(name, language.Spliced(text, list), 0o644)
		if err != nil {
			return err
		}
	}
	return nil
}

// reformat gives rustfmt one file at a time on its input, so that it follows no mod into another.
func reformat(ctx context.Context, site domain.Site, dir string, files []string) error {
	w, err := load(ctx, site, contracts.Check{Dir: dir}, contracts.Scope{})
	if err != nil || w.Dark {
		return err
	}
	const each = `edition=$1; shift; for file; do ` +
		`rustfmt --edition "$edition" < "$file" > "$TMPDIR/formatted" && cat "$TMPDIR/formatted" > "$file"; done`
	return language.Command("sh", "-c", each, "sh", w.targets[0].Edition)(ctx, site, dir, files)
}
