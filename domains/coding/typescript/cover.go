package typescript

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/pawl-dev/pawl/domains/coding/typescript/probe"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// probedFile is a file of the checkout that has been given probes.
type probedFile struct {
	probe.Probed
	name     string
	original []byte
}

// cover runs the tests with probes on the lines that the scope names, and reports which of those the passing tests ran.
func (r reading) cover(ctx context.Context) error {
	files := r.probeFiles()
	if len(files) == 0 {
		return nil
	}
	s, isBuilt, err := r.runProbed(ctx, files)
	if err != nil || r.Dark || r.Full() {
		return err
	}
	r.Covered = s.covered(files, isBuilt)
	hasMissed := func(file contracts.CoveredFile) bool { return len(file.Run) < len(file.Executable) }
	if slices.ContainsFunc(r.Covered, hasMissed) && s.probesBreakTests(ctx) {
		// A line that was seen to run did run, but any other may have been missed only because of the probes.
		r.Covered = lists.Without(r.Covered, hasMissed)
	}
	return nil
}

// probeFiles works out the probes for each of the scope's files that is JavaScript or TypeScript.
func (r reading) probeFiles() (files []probedFile) {
	next := 0
	for _, wanted := range r.Scope.Cover {
		text := language.Read(r.Site, wanted.Path)
		if !slices.Contains(extensions, path.Ext(wanted.Path)) || !inTree(r.Site, wanted.Path) || text == "" {
			continue
		}
		original, err := r.Site.Files.ReadFile(wanted.Path)
		if err != nil {
			continue
		}
		file := probedFile{name: wanted.Path, original: original}
		if !language.Named(wanted.Path, "*.d.ts", "*.d.[cm]ts") {
			file.Probed = probe.Set(wanted.Path, grammar.Parse(text), wanted.Lines, next)
			next = file.Loaded + 1
		}
		files = append(files, file)
	}
	return files
}

// runProbed builds and tests the checkout with probes, and takes them out again. It reports whether the build took them in.
func (r reading) runProbed(ctx context.Context, files []probedFile) (s *suite, isBuilt bool, err error) {
	files = lists.Only(files, func(file probedFile) bool { return len(file.Lines) > 0 })
	if len(files) == 0 {
		return r.newSuite(nil), false, nil
	}
	defer func() {
		for _, file := range files {
			err = errors.Join(err, r.Site.Files.WriteFile(file.name, file.original, 0o644))
		}
	}()
	for _, file := range files {
		if err := r.Site.Files.WriteFile(file.name, []byte(file.Source), 0o644); err != nil {
			return nil, false, err
		}
	}
	isBuilt = r.rebuild(ctx)
	s, err = r.runUnits(ctx, r.Selected())
	return s, isBuilt, err
}

// rebuild runs the project's build again, if it has one, and reports whether what was built is now as the sources are.
func (r reading) rebuild(ctx context.Context) bool {
	tree, isKnown := r.measuredTree()
	if !isKnown {
		return false
	}
	if tree.Recipe.Build != "" {
		out, err := r.Site.Run(ctx, domain.Command{Argv: []string{"sh", "-c", tree.Recipe.Build}, Dir: r.Check.Dir})
		return err == nil && out.ExitCode == 0
	}
	top := readProject(tree.Files, readProject(tree.Files, r.Check.Dir).top)
	top.top = top.dir
	if !top.mayBuild() {
		return true
	}
	steps := top.buildSteps()
	if len(steps) == 0 {
		return true
	}
	var run stepRun
	_, err := run.run(ctx, r.Site, buildCommand(top.dir), steps)
	return err == nil && lists.All(run.outcomes, func(o *outcome) bool { return (o.finished && o.code == 0) || o.couldNotRun() != "" })
}

// probesBreakTests reports whether something failed with the probes that works without them. The probes must be out by now.
func (s *suite) probesBreakTests(ctx context.Context) bool {
	failures := s.failures()
	if len(failures) == 0 {
		return false
	}
	s.rebuild(ctx)
	plain, err := s.aside().runUnits(ctx, lists.SortedSet(slices.Collect(maps.Values(failures))))
	if err != nil {
		return true
	}
	anyway := plain.failures()
	for id := range failures {
		if _, failsAnyway := anyway[id]; !failsAnyway {
			return true
		}
	}
	return false
}

// failures maps each test and each file that failed to its unit.
func (s *suite) failures() map[string]string {
	units := map[string]string{}
	for _, t := range s.Tests {
		if t.Status == contracts.Failed && !t.Group {
			units[t.ID] = t.Unit
		}
	}
	for name, isFaulty := range s.faulty {
		if isFaulty {
			units[name] = name
		}
	}
	for _, o := range s.outcomes {
		if !o.finished || o.started > o.ended || (o.started > 0 && o.crash != "") {
			// The check's id stands for all of its units.
			units[o.text] = s.Check.ID
		}
	}
	return units
}
