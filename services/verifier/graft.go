package verifier

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// treeToMeasure returns the tree to measure: the snapshot, perhaps with a part of another, or under the held-out tests.
func (s *Service) treeToMeasure(ctx context.Context, goal catalog.Goal, m contracts.Measurement) (snapshot.Tree, error) {
	tree, err := s.Worker.Store.Load(ctx, m.Snapshot)
	if err != nil || m.Check == nil {
		return tree, err
	}
	if m.Check.Hidden {
		return s.underHeldOut(ctx, goal, tree, *m.Check)
	}
	if m.Graft == nil {
		return tree, nil
	}
	return s.grafted(ctx, goal, tree, *m.Graft, m.Check.Frozen)
}

// underHeldOut takes the base's tests too, because the candidate's could clash
// with the held-out ones or rig them. After a waiver the base's may not build.
func (s *Service) underHeldOut(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, check contracts.Check) (snapshot.Tree, error) {
	graft := contracts.Graft{Part: contracts.PartTests, From: goal.Base()}
	if goal.Spec.Start != nil {
		graft.From = *goal.Spec.Start
	}
	if check.Acceptance || len(goal.Spec.Options.AllowTestChange) > 0 {
		graft.Part = contracts.PartRules
	}
	tree, errGraft := s.grafted(ctx, goal, tree, graft, check.Frozen)
	hidden, errLoad := s.Worker.Store.LoadHeldOut(ctx, *goal.Spec.Hidden)
	if err := errors.Join(errGraft, errLoad); err != nil {
		return tree, err
	}
	return hidden.Over(ctx, tree)
}

// rewrittenTests returns the tests and fixtures that a check, or the build before it, has changed in its checkout.
// One that has made a mess of the checkout has the rest of its evidence to answer for.
func (s *Service) rewrittenTests(ctx context.Context, goal catalog.Goal, site *worksite.Site, before snapshot.Tree) []string {
	id, err := site.Slot.Tracked(ctx)
	if err != nil || id == before.ID {
		return nil
	}
	after, err := before.Next(ctx, id)
	if err != nil {
		return nil
	}
	files, _ := filesToGraft(ctx, goal, contracts.PartTests, after, before, nil)
	return slices.Sorted(maps.Keys(files))
}

func (s *Service) grafted(ctx context.Context, goal catalog.Goal, into snapshot.Tree, graft contracts.Graft, frozen []string) (snapshot.Tree, error) {
	from, err := s.Worker.Store.Load(ctx, graft.From)
	if err != nil {
		return into, err
	}
	files, err := filesToGraft(ctx, goal, graft.Part, into, from, frozen)
	if err != nil {
		return into, err
	}
	maps.DeleteFunc(files, func(path string, _ []byte) bool { return slices.Contains(graft.Keep, path) })
	return into.With(ctx, files, from)
}

// filesToGraft returns the files that must change for one tree to have a part of another.
func filesToGraft(ctx context.Context, goal catalog.Goal, part contracts.Part, into, from snapshot.Tree, frozen []string) (map[string][]byte, error) {
	ours := into.Files(ctx)
	theirs := from.Files(ctx)
	changed := into.Changed(from)
	files := map[string][]byte{}
	if goal.Domain.Graft != nil {
		grafts, err := goal.Domain.Graft(part, ours, theirs, changed)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, grafts)
	}
	for _, path := range changed {
		declared := slices.ContainsFunc(goal.Spec.Rig.TestFiles, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
		own, errOwn := ours.Read(path)
		other, errOther := theirs.Read(path)
		if err := errors.Join(errOwn, errOther); err != nil {
			return nil, err
		}
		if slices.Contains(frozen, path) || (declared && part == contracts.PartTests) {
			files[path] = other
		}
		if content, grafted := files[path]; grafted && (content == nil) == (own == nil) && bytes.Equal(content, own) {
			delete(files, path)
		}
	}
	return files, nil
}
