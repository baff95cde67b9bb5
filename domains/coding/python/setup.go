package python

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// setup is one run of the fetch phase.
type setup struct {
	fetcher
	fetched
	// said holds what build back ends have said of projects whose dependencies are dynamic.
	said map[string]metadata
	// wanted and wantedByBase take that into account.
	wanted, wantedByBase wants
	// installed has the versions of the user's own packages, once those are borrowed.
	installed map[string]string
}

func (e *environment) setUp(ctx context.Context, site domain.Site) error {
	if err := writeHelpers(e.project.Store); err != nil {
		return err
	}
	s := &setup{
		fetcher: fetcher{environment: e, site: site},
		fetched: fetched{Backends: map[string]backend{}, Tools: map[string]tool{}, Round: e.round, At: time.Now()},
		said:    map[string]metadata{},
	}
	for _, step := range []func(context.Context) error{s.prepareBackends, s.fetchDependencies, s.fetchTools} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	s.Incomplete = s.Incomplete || s.unreachable != nil
	return e.write(s.fetched)
}

// prepareBackends fetches what builds each of the tree's packages. Asking one for its dependencies can lead to more of them.
func (s *setup) prepareBackends(ctx context.Context) error {
	for {
		s.wanted = testWants(s.tree.manifest, s.tree.plan, s.said, forTests)
		unseen := those(s.wanted.Locals, func(dir string) bool { return !slices.Contains(s.Locals, dir) })
		if len(unseen) == 0 {
			break
		}
		for _, dir := range unseen {
			local := readManifest(s.project.Files, dir)
			s.Locals = append(s.Locals, dir)
			s.Own = append(s.Own, local.name(), readManifest(s.project.Base, dir).name())
			if err := s.prepareBackend(ctx, local); err != nil {
				return err
			}
			s.Own = append(s.Own, canonical(s.said[dir].Name))
		}
	}
	s.Own = lists.SortedSet(those(s.Own, func(name string) bool { return name != "" }))
	s.wantedByBase = s.base.wants
	if s.setsUpInBase() {
		s.wantedByBase = testWants(s.base.manifest, s.base.plan, s.said, forTests)
	}
	return nil
}

func (s *setup) prepareBackend(ctx context.Context, local manifest) error {
	if !local.isPackage() || s.project.Recipe.Build != "" {
		return nil
	}
	layers, err := s.fetchBackend(ctx, local)
	if err != nil && !s.mayDoWithout(ctx, local) {
		return err
	}
	b := backend{Layers: layers}
	if err != nil {
		// The user's own packages may be able to build it.
		b = backend{Layers: s.layers(), Optional: true}
	}
	if local.hasDynamicDependencies() {
		var said metadata
		err := s.ask(ctx, s.site, local.dir, []string{"project.py", "metadata"}, s.buildOrder(s.site, local, b, nil), &said)
		if err == nil {
			s.said[local.dir] = said
		} else if !isHelperFailure(err) {
			return err
		}
	}
	s.Backends[local.dir] = b
	return nil
}

// mayDoWithout reports whether a back end that cannot be fetched is the base's own, and so no fault of a candidate.
func (s *setup) mayDoWithout(ctx context.Context, local manifest) bool {
	return ctx.Err() == nil && slices.Equal(local.backend().Requires, readManifest(s.project.Base, local.dir).backend().Requires)
}

// fetchBackend fetches a project's build requirements, and then those that its back end asks for as well.
func (s *setup) fetchBackend(ctx context.Context, local manifest) ([]layer, error) {
	fetchFor := func(lines []string) ([]layer, error) {
		lines = those(lines, requirement.MatchString)
		if len(lines) == 0 {
			return nil, nil
		}
		found, err := s.fetch(ctx, request{wants: wants{Lines: lists.SortedSet(lines), Options: s.wanted.Options, Links: s.wanted.Links}})
		return []layer{found}, err
	}
	stated := local.backend().Requires
	layers, err := fetchFor(stated)
	if err != nil {
		return nil, err
	}
	var more metadata
	err = s.ask(ctx, s.site, local.dir, []string{"project.py", "requires"}, s.buildOrder(s.site, local, backend{Layers: layers}, nil), &more)
	if isHelperFailure(err) || len(more.Requires) == 0 {
		// The build will meet the same fault, and say what it is.
		return layers, ctx.Err()
	}
	return fetchFor(slices.Concat(stated, more.Requires))
}

// fetchDependencies decides which packages the tests get.
func (s *setup) fetchDependencies(ctx context.Context) error {
	if s.project.Recipe.Setup != "" {
		// The project's command installs them, perhaps with uv. Without the network it will say so itself.
		_ = s.findInstaller(ctx)
		s.UV = s.uv
		return nil
	}
	declared := s.wantedByBase
	if !s.baseHasProject() {
		declared = s.wanted
	}
	// A project that declares nothing relies on what its user has installed.
	if s.venv != nil || !declared.declaresAny(s.base.manifest) {
		return s.borrow(ctx)
	}
	err := s.fetchAfresh(ctx)
	if err == nil || ctx.Err() != nil {
		return err
	}
	return s.borrowInstead(ctx, err)
}

// declaresAny reports whether a project asks for more than the pytest that every project is given.
func (w wants) declaresAny(m manifest) bool {
	return len(w.Archives) > 0 || len(m.pins()) > 0 || slices.ContainsFunc(w.Lines, func(line string) bool { return line != "pytest" })
}

// request asks for some packages at the project's locked versions, and never for a registry's copy of the tree's own.
func (s *setup) request(w wants) request {
	isOwn := func(line string) bool { return slices.Contains(s.Own, nameOf(line)) }
	r := request{wants: w, Pins: those(s.tree.pins(), func(pin string) bool { return !isOwn(pin) })}
	r.Locals = nil
	r.Overrides = those(texts(s.tree.tool("uv", "override-dependencies")), isPlain)
	for _, name := range s.Own {
		r.Overrides = append(r.Overrides, name+" ; python_version < '0'")
	}
	return r
}

// fetchAfresh fetches all that the tests need. If they then lack a module, it looks to the
// project's development dependencies and extras, and last to the packages of the user's interpreter.
func (s *setup) fetchAfresh(ctx context.Context) error {
	found, err := s.fetch(ctx, s.request(s.wanted))
	if err != nil {
		return s.fetchTheRest(ctx, err)
	}
	s.Layers = []layer{found}
	lacking, err := s.probe(ctx)
	// A candidate that drops a dependency gets it back from nowhere.
	if err != nil || !lacking.any() || s.dropsDependency() {
		return err
	}
	has := s.wanted
	for _, taken := range []breadth{forDevelopment, withExtras} {
		wider := testWants(s.tree.manifest, s.tree.plan, s.said, taken)
		if !lacking.any() || slices.Equal(wider.Lines, has.Lines) {
			continue
		}
		found, err := s.fetch(ctx, s.request(wider))
		if err != nil {
			continue
		}
		has = wider
		s.Layers = []layer{found}
		lacking, err = s.probe(ctx)
		if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(lacking.modules, s.hasModule) {
		s.Layers = append(s.Layers, s.layers()...)
	}
	return ctx.Err()
}

// maxLeftOut bounds the times that a failed fetch is tried again with less.
const maxLeftOut = 3

// fetchTheRest follows a failed fetch with one that leaves out the base's requirements which the installer complained of.
// Groups for development often have a package that only the documentation or a database needs.
// The failure stands if the tests lack anything.
func (s *setup) fetchTheRest(ctx context.Context, failure error) error {
	own := newGatherer(s.project.Files, s.said)
	own.addProject(s.tree.manifest, nil, "")
	rest := s.wanted
	var leftOut []string
	complaint := failure
	for range maxLeftOut {
		blamed := those(rest.Lines, func(line string) bool {
			return line != "pytest" && !s.isNew(line) && !slices.Contains(own.Lines, line) && mentions(complaint.Error(), line)
		})
		// A conflict that the candidate has brought in is its own to mend.
		isCandidates := slices.ContainsFunc(rest.Lines, func(line string) bool { return s.isNew(line) && mentions(complaint.Error(), line) })
		if len(blamed) == 0 || isCandidates || s.unreachable != nil {
			return failure
		}
		leftOut = append(leftOut, blamed...)
		rest.Lines = those(rest.Lines, func(line string) bool { return !slices.Contains(blamed, line) })
		var found layer
		found, complaint = s.fetch(ctx, s.request(rest))
		if complaint != nil {
			continue
		}
		s.Layers = []layer{found}
		if lacking, err := s.probe(ctx); err != nil || lacking.any() {
			return failure
		}
		s.LeftOut = leftOut
		s.Incomplete = !isUnresolved(failure)
		return nil
	}
	return failure
}

var nameInText = regexp.MustCompile(`[A-Za-z0-9][\w-]*`)

// mentions reports whether an installer's words name the package or the address of a requirement.
func mentions(words, line string) bool {
	if place := address.FindString(line); place != "" && strings.Contains(words, place) {
		return true
	}
	return slices.ContainsFunc(nameInText.FindAllString(words, -1), func(word string) bool { return canonical(word) == nameOf(line) })
}

func (s *setup) dropsDependency() bool {
	isStillWanted := func(line string) bool { return slices.ContainsFunc(s.wanted.Lines, asksFor(nameOf(line))) }
	return !lists.All(s.wantedByBase.Lines, isStillWanted)
}
