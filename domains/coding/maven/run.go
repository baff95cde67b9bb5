package maven

import (
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// run is one check of one project. Its units are the project's modules, since Java compiles each as a whole.
type run struct {
	language.Reading
	modules []*module
	// classes lists the tree's Java files by their names without folders or extension.
	classes map[string][]string
}

func (r *run) measure(ctx context.Context) error {
	// A site knows its projects only once it has run a command.
	if _, err := r.Site.Run(ctx, domain.Command{Argv: []string{"true"}}); err != nil {
		return err
	}
	project := r.Site.Project(toolchainID, r.Check.Dir)
	scratch, err := os.OpenRoot(project.Scratch)
	if err != nil {
		return err
	}
	defer scratch.Close()
	plants := r.plant()
	cache, err := r.openCache(ctx, scratch, project)
	if err != nil {
		return err
	}
	for _, m := range r.modules {
		for _, report := range r.reports(m) {
			// A report that came with the tree is not this run's.
			if err := r.Site.Files.Remove(report); err != nil {
				return err
			}
		}
		cache.restore(m)
	}
	log := newBuildLog(r)
	out, err := r.runMaven(ctx, project, log)
	if err != nil {
		return err
	}
	r.conclude(log, out)
	r.Mark(plants)
	for _, m := range r.modules {
		if log.built(m) && !r.Scope.Plant {
			cache.save(m)
		}
	}
	cache.prune()
	return nil
}

// callsMaven reports whether the check's command is Maven alone, and so can take more options.
func (r *run) callsMaven() bool { return r.Check.Command[0] == "mvn" }

func (r *run) runMaven(ctx context.Context, project domain.Project, log *buildLog) (domain.Output, error) {
	argv := r.Check.Command
	if r.callsMaven() {
		settings := path.Join(project.Private, offlineSettings)
		argv = slices.Concat(argv, options(project, settings), []string{"--offline", "--fail-at-end"}, r.narrowing())
	}
	said := clip.NewBuffer(sense.MaxText)
	lines := &sense.Lines{Take: func(line []byte) { log.take(strings.ReplaceAll(string(line), project.Private, "~")) }}
	out, err := r.Site.Run(ctx, domain.Command{Argv: argv, Dir: r.Check.Dir, Sidecars: true, Stdout: io.MultiWriter(said, lines)})
	lines.Flush()
	out.Stdout = said.String()
	return out, err
}

func (r *run) unitID(m *module) string {
	if m.dir == "." {
		return "maven:" + m.artifact()
	}
	return m.dir
}

func (r *run) isSelected(m *module) bool {
	selected := r.Selected()
	return len(selected) == 0 || slices.Contains(selected, r.unitID(m))
}

// narrowing returns the options that keep Maven to the scope's modules and to the classes of its tests.
func (r *run) narrowing() []string {
	var narrowing, dirs, classes []string
	for _, m := range r.modules {
		if dir, err := filepath.Rel(r.Check.Dir, m.dir); err == nil && r.isSelected(m) {
			dirs = append(dirs, "./"+dir)
		}
	}
	choosesModules := slices.Contains(r.Check.Command, "-pl") || slices.Contains(r.Check.Command, "--projects")
	if len(dirs) > 0 && len(dirs) < len(r.modules) && !choosesModules {
		narrowing = []string{"--projects", strings.Join(dirs, ","), "--also-make"}
	}
	for _, t := range r.Scope.Tests {
		class := classOfID(t.ID)
		if class == "" {
			return narrowing
		}
		outer, _, _ := strings.Cut(class, "$")
		classes = append(classes, outer, class)
	}
	// Surefire would also run Failsafe's tests if it were given their names.
	runsFailsafe := slices.Contains(r.Check.Command, "verify")
	if len(classes) == 0 || runsFailsafe {
		return narrowing
	}
	return append(narrowing, onlyTests(strings.Join(lists.SortedSet(classes), ","))...)
}

func (r *run) conclude(log *buildLog, out domain.Output) {
	for _, m := range r.modules {
		reports := r.reports(m)
		if r.isSelected(m) {
			r.readReports(m, reports)
		}
		unit := contracts.Unit{ID: r.unitID(m), Files: r.testFiles(m), BlockedAt: log.report(m, len(reports) > 0)}
		unit.Unlisted = unit.BlockedAt > 0 && len(unit.Files) > 0
		if r.isSelected(m) && (!m.inProfile || log.started(m) || len(reports) > 0) {
			r.Units = append(r.Units, unit)
		}
	}
	r.trace()
	hasResults := len(r.Tests)+len(r.Diagnostics) > 0
	switch {
	case !r.callsMaven() && !hasResults:
		r.recordWhole(out)
	case out.ExitCode != 0 && !hasResults && len(log.errors) > 0:
		r.Dark = true
		r.Place(log.projectFault(), 0)
	default:
		r.Explain(out, language.Runtime)
		r.reportOmissions(log, out)
	}
}

// recordWhole judges by its exit status a command of pawl.toml that left no report.
func (r *run) recordWhole(out domain.Output) {
	whole := contracts.Test{ID: r.Check.ID, Unit: r.unitID(r.modules[0]), Status: contracts.Passed}
	if out.ExitCode != 0 {
		whole.Status = contracts.Failed
		whole.Output = out.Stdout + out.Stderr
	}
	r.RecordCase(whole)
	r.Traced = false
}

func (r *run) reportOmissions(log *buildLog, out domain.Output) {
	if len(r.Selected()) > 0 {
		return
	}
	if !r.callsMaven() && out.ExitCode != 0 {
		r.Omit(r.Check.ID, "the test command failed, so its later parts may not have run")
	}
	for _, m := range r.modules {
		files := r.testFiles(m)
		hasTests := slices.ContainsFunc(files, func(name string) bool { return language.Named(name, "*Test.java", "*Tests.java") })
		if hasTests && log.built(m) && len(r.reports(m)) == 0 {
			r.Omit(r.unitID(m), "the module has test classes, but Surefire ran none. Set test in pawl.toml to the command that runs them")
		}
		hasIntegrationTests := slices.ContainsFunc(files, func(name string) bool { return language.Named(name, "*IT.java") })
		if hasIntegrationTests && r.Check.Recipe == nil && r.usesFailsafe() {
			r.Omit(r.unitID(m), `Failsafe's integration tests run only under mvn verify. To run them, set test = "mvn verify" in pawl.toml`)
		}
	}
}

func (r *run) usesFailsafe() bool {
	return slices.ContainsFunc(r.modules, func(m *module) bool {
		return findPlugin(m.pom.child("build", "plugins"), "maven-failsafe-plugin") != nil
	})
}

// moduleOf returns the innermost module that holds a file, or else the top one.
func (r *run) moduleOf(name string) *module {
	owner := r.modules[0]
	for _, m := range r.modules {
		if language.Within(name, m.dir) && (!language.Within(name, owner.dir) || language.Within(m.dir, owner.dir)) {
			owner = m
		}
	}
	return owner
}

func (r *run) testFiles(m *module) []string {
	var files []string
	for _, name := range r.Site.Paths {
		if path.Ext(name) == ".java" && language.Within(name, m.dir) && isTest(name) && r.moduleOf(name) == m {
			files = append(files, name)
		}
	}
	return files
}

// trace reports the files that the compiler plugin lists as its inputs. Versions before 3 keep no such list.
func (r *run) trace() {
	compiled := map[string]bool{}
	copies := map[string]bool{}
	r.Traced = true
	for _, m := range r.modules {
		lists := r.glob(m.target(), "maven-status/maven-compiler-plugin/*/*/inputFiles.lst")
		if len(lists) == 0 && len(r.glob(m.target(), "classes/**/*.class")) > 0 {
			r.Traced = false
		}
		for _, list := range lists {
			for line := range strings.Lines(language.Read(r.Site, list)) {
				name := r.InTree(strings.TrimSpace(line))
				compiled[name] = true
				// A template is compiled through its copy in the build folder.
				copies[path.Base(name)] = copies[path.Base(name)] || language.Within(name, m.target())
			}
		}
	}
	for _, name := range r.Site.Paths {
		isResource := strings.Contains(name, "/resources/") && language.Within(name, r.Check.Dir)
		if path.Ext(name) == ".java" && (compiled[name] || copies[path.Base(name)] || isResource) {
			r.Reached = append(r.Reached, name)
		}
	}
}
