package rust

import (
	"context"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// applySuggestions takes those that the compiler calls machine-applicable, one for each diagnostic.
func applySuggestions(verb string) func(context.Context, domain.Site, string, []string) error {
	return func(ctx context.Context, site domain.Site, dir string, files []string) error {
		w, err := load(ctx, site, contracts.Check{Dir: dir, Command: append(cargo(verb), "--tests")}, contracts.Scope{})
		if err != nil {
			return err
		}
		w.Check.Command = slices.Compact(w.Check.Command)
		edits := map[string][]language.Edit{}
		_, err = w.compile(ctx, func(_ *target, d diagnostic) {
			i := slices.IndexFunc(d.Children, func(help diagnostic) bool {
				return len(help.Spans) > 0 && !slices.ContainsFunc(help.Spans, func(s span) bool {
					return s.Applicability != "MachineApplicable" || !slices.Contains(files, w.InTree(s.File))
				})
			})
			if i < 0 || (verb == "check" && d.Level != "error") {
				return
			}
			for _, s := range d.Children[i].Spans {
				edits[w.InTree(s.File)] = append(edits[w.InTree(s.File)], language.Edit{Start: s.Start, End: s.End, New: s.Replacement})
			}
		})
		for name, list := range edits {
			var text []byte
			if err == nil {
				text, err = site.Files.ReadFile(name)
			}
			if err == nil {
				err = site.Files.WriteFile(name, language.Spliced(text, list), 0o644)
			}
		}
		return err
	}
}

// reformat gives rustfmt one file at a time on its input, so that it follows no mod into another.
func reformat(ctx context.Context, site domain.Site, dir string, files []string) error {
	w, err := load(ctx, site, contracts.Check{Dir: dir}, contracts.Scope{})
	if err != nil || w.Dark {
		return err
	}
	const each = `edition=$1; shift; for file; do rustfmt --edition "$edition" < "$file" > "$TMPDIR/formatted" && cat "$TMPDIR/formatted" > "$file"; done`
	return language.Command("sh", "-c", each, "sh", w.targets[0].Edition)(ctx, site, dir, files)
}
