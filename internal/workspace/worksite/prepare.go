package worksite

import (
	"cmp"
	"context"
	"errors"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// Prepare gets the site ready for commands: it finds the toolchains, fetches the tree's dependencies, and builds it.
// A domain.Unresolved, a domain.Unbuilt and a domain.Interruption are the tree's failures. Any other error is the environment's.
func (s *Site) Prepare(ctx context.Context) error {
	if s.ready {
		return nil
	}
	s.ready = true
	var err error
	s.base, err = s.worker.Store.Load(ctx, s.goal.Base())
	if err != nil {
		return err
	}
	unresolved := s.fetchAll(ctx)
	if unresolved != nil && !isTreesFailure(unresolved) {
		return contracts.Fail(contracts.ReasonEnvironment, unresolved)
	}
	unbuilt := s.buildAll(ctx)
	if unbuilt != nil && !isTreesFailure(unbuilt) {
		return contracts.Fail(contracts.ReasonEnvironment, unbuilt)
	}
	return cmp.Or(unresolved, unbuilt)
}

func isTreesFailure(err error) bool {
	return errors.As(err, new(domain.Unresolved)) || errors.As(err, new(domain.Unbuilt)) || errors.As(err, new(domain.Interruption))
}

// fetchAll goes on past a project whose dependencies do not exist, so that a draft's commands still have every toolchain.
func (s *Site) fetchAll(ctx context.Context) (unresolved error) {
	for _, p := range s.projects(s.servedChecks()) {
		tool, err := s.locate(ctx, p, s.cache(p.toolchain))
		if err != nil {
			return err
		}
		if err := s.seed(ctx, tool); err != nil {
			return err
		}
		err = s.fetch(ctx, tool)
		if err != nil && !isTreesFailure(err) {
			return err
		}
		if err != nil {
			tool.unresolved = true
			unresolved = err
		}
		s.tools = append(s.tools, tool)
	}
	return unresolved
}

// servedChecks returns the checks whose toolchains the site needs. A site for one check has just that.
// One for all of the goal's checks leaves out the projects that are checked only once they are changed.
func (s *Site) servedChecks() []contracts.Check {
	if len(s.checks) <= 1 {
		return s.checks
	}
	return contracts.Spec{Checks: s.checks}.ChecksFor(s.base.Changed(s.tree))
}
