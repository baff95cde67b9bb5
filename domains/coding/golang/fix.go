package golang

import (
	"bytes"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// fixer mends what it can of the targets, which are grouped by their Go file.
type fixer struct {
	name string
	run  func(p *project, ctx context.Context, targets map[string][]contracts.Residual) error
}

// fixers run in this order. Vet goes first, because its edits are byte offsets into the files as they were measured.
var fixers = []fixer{
	{name: "vet's suggestions", run: (*project).applyVetFixes},
	{name: "imports", run: (*project).fixImports},
	{name: "gofmt", run: (*project).reformat},
}

func fix(ctx context.Context, site domain.Site, dir string, targets []contracts.Residual) (ran []string, err error) {
	p := newProject(site, dir)
	if err := p.list(ctx); err != nil {
		return nil, err
	}
	byFile := map[string][]contracts.Residual{}
	for _, target := range targets {
		if path.Ext(target.Path) == ".go" && !p.source(target.Path).broken {
			byFile[target.Path] = append(byFile[target.Path], target)
		}
	}
	files := slices.Sorted(maps.Keys(byFile))
	for _, f := range fixers {
		changed, err := p.editKeepingStyle(files, func() error { return f.run(p, ctx, byFile) })
		if err != nil {
			return nil, err
		}
		if changed {
			ran = append(ran, f.name)
		}
	}
	if !hasClass(targets, language.Dependency) && !hasClass(targets, language.Manifest) {
		return ran, nil
	}
	changed, err := p.tidy(ctx)
	if changed {
		ran = append(ran, "go mod tidy")
	}
	return ran, err
}

// tidy runs go mod tidy. One that fails changes nothing, and leaves the residual to the model.
func (p *project) tidy(ctx context.Context) (changed bool, err error) {
	files := []string{path.Join(p.dir, "go.mod"), path.Join(p.dir, "go.sum")}
	return p.editKeepingStyle(files, func() error {
		_, err := p.fetch(ctx, "mod", "tidy")
		return err
	})
}

// editKeepingStyle runs an edit of some files, and gives them back the line endings and
// the byte-order mark that they were saved with. It reports whether any of them then differs.
func (p *project) editKeepingStyle(files []string, edit func() error) (changed bool, err error) {
	before := map[string][]byte{}
	for _, name := range files {
		before[name] = p.source(name).text
	}
	if err := edit(); err != nil {
		return false, err
	}
	for _, name := range files {
		delete(p.sources, name)
		edited := p.source(name).text
		if bytes.Equal(edited, before[name]) {
			continue
		}
		restyled := styleOf(before[name]).apply(edited)
		if err := p.write(name, restyled); err != nil {
			return false, err
		}
		changed = changed || !bytes.Equal(restyled, before[name])
	}
	return changed, nil
}

func (p *project) write(name string, text []byte) error {
	delete(p.sources, name)
	return p.site.Files.WriteFile(name, text, 0o644)
}

func hasClass(residuals []contracts.Residual, class string) bool {
	return slices.ContainsFunc(residuals, func(r contracts.Residual) bool { return r.Class == class })
}

func (p *project) reformat(ctx context.Context, targets map[string][]contracts.Residual) error {
	command := []string{"gofmt", "-w"}
	var files []string
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		if hasClass(targets[name], language.Format) {
			files = append(files, name)
		}
		if slices.ContainsFunc(targets[name], func(r contracts.Residual) bool { return r.Message == notSimplified }) {
			command = []string{"gofmt", "-s", "-w"}
		}
	}
	for batch := range slices.Chunk(files, filesPerCommand) {
		if _, err := p.run(ctx, nil, slices.Concat(command, p.absolute(batch))...); err != nil {
			return err
		}
	}
	return nil
}

// isLike reports whether a residual was found by the same analyzer.
func (f vetFinding) isLike(r contracts.Residual) bool {
	return r.Class == language.Lint && strings.HasPrefix(r.Message, f.analyzer+": ")
}

// applyVetFixes takes a suggestion only where vet makes exactly one.
func (p *project) applyVetFixes(ctx context.Context, targets map[string][]contracts.Residual) error {
	all := slices.Concat(slices.Collect(maps.Values(targets))...)
	if !hasClass(all, language.Lint) {
		return nil
	}
	findings, _, err := p.runVet(ctx, vetCommand)
	if err != nil {
		return err
	}
	edits := map[string][]language.Edit{}
	for _, f := range findings {
		if len(f.SuggestedFixes) != 1 {
			continue
		}
		for _, edit := range f.SuggestedFixes[0].Edits {
			if name, _ := p.inTree(edit.Filename); slices.ContainsFunc(targets[name], f.isLike) {
				edits[name] = append(edits[name], language.Edit{Start: edit.Start, End: edit.End, New: edit.New})
			}
		}
	}
	for name, list := range edits {
		if err := p.write(name, language.Spliced(p.source(name).text, list)); err != nil {
			return err
		}
	}
	return nil
}
