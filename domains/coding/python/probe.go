package python

import (
	"context"
	"encoding/json"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// lack is what the tests were found to need beyond the packages that they have.
type lack struct {
	// modules are top-level names that could not be imported, and that the tree does not have.
	modules []string
	// plugin says that a fixture or an option is unknown, and runner that no test could even be listed.
	plugin, runner bool
}

func (l lack) any() bool { return len(l.modules) > 0 || l.plugin || l.runner }

const probeTimeout = 2 * time.Minute

var (
	missingModule = regexp.MustCompile(`No module named '?(\w+)`)
	missingPlugin = regexp.MustCompile(`unrecognized arguments|Missing required plugins|Unknown config option` +
		`|not found in .markers.|: (command )?not found`)
)

// probe installs the packages so far in Setup's own checkout, and has the test command load the tests without running them.
func (s *setup) probe(ctx context.Context) (lack, error) { return s.probeIf(ctx, true) }

// probeIf probes if there is reason to. In any case it learns which of the base's packages cannot be built.
func (s *setup) probeIf(ctx context.Context, needed bool) (lack, error) {
	if !needed && len(s.Backends) == 0 {
		return lack{}, nil
	}
	if err := s.makeEnvironment(ctx, s.site, s.fetched); err != nil {
		return lack{}, err
	}
	if err := s.tryBuilds(ctx); err != nil {
		return lack{}, err
	}
	command := s.base.plan.command
	if !needed {
		return lack{}, nil
	}
	if command[1] == "test" && !slices.ContainsFunc(command[2:], startsRunner.MatchString) {
		// Such a command would run in full, so it is taken to need all that the project declares.
		return lack{plugin: s.venv == nil}, nil
	}
	return s.loadTests(ctx, command)
}

// tryBuilds builds the packages that need no compiler. Many applications name a back
// end and are never installed, so one that does not build on the base need not build at all.
func (s *setup) tryBuilds(ctx context.Context) error {
	trial := s.fetched
	trial.Backends = map[string]backend{}
	for dir, b := range s.Backends {
		if !readManifest(s.project.Files, dir).hasNativeSources() {
			b.Optional = true
			trial.Backends[dir] = b
		}
	}
	done, err := s.buildWith(ctx, s.site, trial)
	for dir := range done.Unbuilt {
		if s.setsUpInBase() {
			s.Backends[dir] = trial.Backends[dir]
		}
	}
	return err
}

func (s *setup) loadTests(ctx context.Context, command []string) (lacking lack, err error) {
	listed := false
	note := func(text string) {
		for _, found := range missingModule.FindAllStringSubmatch(text, -1) {
			if !s.treeHasModule(found[1]) && !slices.Contains(lacking.modules, found[1]) {
				lacking.modules = append(lacking.modules, found[1])
			}
		}
	}
	lines := sense.Lines{Take: func(line []byte) {
		var e event
		// A line that cannot be read becomes an event of no kind.
		_ = json.Unmarshal(line, &e)
		listed = listed || e.Kind == "listed"
		lacking.plugin = lacking.plugin || e.Kind == "lacks"
		if e.Kind == "uncollected" {
			note(e.Text)
		}
	}}
	scope := testScope{Probe: true}
	_, nested := sources(domain.Files{Paths: s.site.Paths}, s.project.Dir)
	scope.ignore(nested, s.project.Dir)
	out, err := s.site.Run(ctx, domain.Command{
		Argv:    command,
		Dir:     s.project.Dir,
		Stdin:   scope.reader(),
		Stdout:  &lines,
		Timeout: probeTimeout,
	})
	if errors.As(err, new(domain.Interruption)) {
		return lacking, nil
	}
	if !listed {
		note(out.Stderr)
		lacking.runner = len(lacking.modules) > 0 || missingPlugin.MatchString(out.Stderr)
	}
	return lacking, err
}

// treeHasModule reports whether a top-level name is that of a module or a package in one of the tree's roots.
func (s *setup) treeHasModule(module string) bool {
	return slices.ContainsFunc(s.tree.roots(), func(root string) bool {
		stem := path.Join(root, module)
		return slices.ContainsFunc(s.site.Paths, func(name string) bool {
			return strings.TrimSuffix(name, ".py") == stem || (language.Within(name, stem) && path.Ext(name) == ".py")
		})
	})
}
