package typescript

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// measuredTree returns the tree that the site holds, with the recipe of the check's project.
func (r reading) measuredTree() (p domain.Project, isKnown bool) {
	if r.Site.Project == nil {
		return p, false
	}
	p = r.Site.Project(r.Check.Toolchain, r.Check.Dir)
	return p, len(p.Files.Paths) > 0
}

// ownSteps returns the steps that the check would have, had it been chosen from the measured tree and not from the base.
// If that tree does not say how it is tested, they are the check's.
func (r reading) ownSteps() []step {
	tree, isKnown := r.measuredTree()
	if !isKnown {
		return r.steps()
	}
	p := readProject(tree.Files, r.Check.Dir)
	var steps []step
	switch {
	case tree.Recipe.Test != "":
		steps = p.expand(tree.Recipe.Test)
	case p.hasTestScript():
		steps = p.script("test")
	default:
		steps = p.testSteps(readJobs(tree.Files))
	}
	if len(steps) == 0 {
		return r.steps()
	}
	checksTypes := len(p.typeChecks(steps, false)) > 0
	return lists.Without(steps, func(s step) bool { return s.lints() || (checksTypes && p.owns(s, "tsc") && p.emitsNothing(s)) })
}

// followRunner has the check run the tree's own steps if those have left the base's runner for another, which alone can load
// the tree's tests. That excuses nothing: the ids of tests do not depend on their runner, and the originals run under the old one.
func (r reading) followRunner(own []step) {
	if changesRunner(r.steps(), split(r.Check.Dir, joined(own))) {
		r.Check.Command = shellCommand(own)
	}
}

// changesRunner reports whether the later steps have a new runner in place of an earlier runner, or of a plain command.
func changesRunner(earlier, later []step) bool {
	was := runnersOf(earlier)
	is := runnersOf(later)
	if lists.All(is, func(runner string) bool { return slices.Contains(was, runner) }) {
		return false
	}
	if len(was) == 0 {
		return !includes(later, earlier)
	}
	return !lists.All(was, func(runner string) bool { return slices.Contains(is, runner) })
}

func runnersOf(steps []step) (runners []string) {
	for _, s := range steps {
		if runner := s.runner(); runner != "" {
			runners = append(runners, runner)
		}
	}
	return runners
}

// lacksRunner reports whether a runner is missing by the tree's own fault, and not the machine's: the tree does not depend on it, and
// has either dropped it or newly named it. When a change replaces the runner, one version's scripts meet the other's dependencies.
func (r reading) lacksRunner(runner string) bool {
	tree, isKnown := r.measuredTree()
	if !isKnown || readProject(tree.Files, r.Check.Dir).uses(runner) {
		return false
	}
	base := readProject(tree.Base, r.Check.Dir)
	isNewToScripts := tree.Recipe.Test == "" && !slices.Contains(runnersOf(base.testSteps(readJobs(tree.Base))), runner)
	return base.uses(runner) || isNewToScripts
}
