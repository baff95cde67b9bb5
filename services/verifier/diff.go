package verifier

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// diff reports how a tree differs from the base, and what the domain makes of that.
func (s *Service) diff(ctx context.Context, goal catalog.Goal, tree snapshot.Tree) (*contracts.Diff, error) {
	base, err := s.Worker.Store.Load(ctx, goal.Base())
	if err != nil {
		return nil, err
	}
	d, diff := goal.Domain, &contracts.Diff{Checks: addedChecks(ctx, goal, tree)}
	for _, path := range base.Changed(tree) {
		before, errBefore := version(ctx, base, path)
		after, errAfter := version(ctx, tree, path)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		change := contracts.Change{Path: path, Added: before == nil, Test: d.IsTest != nil && d.IsTest(path)}
		if d.Review != nil {
			change.Review = d.Review(path, before, after)
		}
		diff.Changes = append(diff.Changes, change)
		for _, channel := range d.Barrier.Channels {
			if breach := channel(path, before, after); breach != nil {
				diff.Breaches = append(diff.Breaches, *breach)
			}
		}
	}
	return diff, nil
}

// version returns nil only for a file that is not there.
func version(ctx context.Context, tree snapshot.Tree, path string) ([]byte, error) {
	content, err := tree.Read(ctx, path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, content...), err
}

func addedChecks(ctx context.Context, goal catalog.Goal, tree snapshot.Tree) []contracts.Check {
	// A candidate with no check of its own adds none, and still faces the base's.
	checks, _ := goal.Domain.Suite.Checks(tree.Files(ctx), goal.Spec.Options.Language)
	return slices.DeleteFunc(checks, func(check contracts.Check) bool {
		return slices.ContainsFunc(goal.Spec.Checks, func(known contracts.Check) bool { return known.ID == check.ID })
	})
}
