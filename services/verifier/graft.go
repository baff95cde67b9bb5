package verifier

import (
	"bytes"
	"context"
	"maps"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/internal/workspace/worksite"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// treeToMeasure returns the measurement's snapshot, perhaps with a part of another tree, or under the held-out tests.
func (s *Service) treeToMeasure(ctx context.Context, goal catalog.Goal, m contracts.Measurement) (snapshot.Tree, error) {
	tree, err := s.Worker.Store.Load(ctx, m.Snapshot)
	switch {
	case err != nil || m.Check == nil || m.Faults != nil:
		// A trial of faults grafts each tree that it makes.
		return tree, err
	case m.Check.Hidden:
		return s.underHeldOut(ctx, goal, tree, *m.Check)
	case m.Graft != nil:
		return s.grafted(ctx, goal, tree, *m.Graft, m.Check.Frozen)
	default:
		return tree, nil
	}
}

// underHeldOut lays the held-out tests over a tree. It first puts the original tests
// back, because the candidate's could clash with the held-out ones or rig them.
func (s *Service) underHeldOut(ctx context.Context, goal catalog.Goal, tree snapshot.Tree, check contracts.Check) (snapshot.Tree, error) {
	graft := contracts.Graft{Part: contracts.PartTests, From: goal.Base()}
	if goal.Spec.Start != nil {
		graft.From = *goal.Spec.Start
	}
	// An acceptance command may run the candidate's own tests, and after a waiver the original ones may not build.
	if check.Acceptance || len(goal.Spec.Options.AllowTestChange) > 0 || goal.Spec.Options.Approve != "" {
		graft.Part = contracts.PartRules
	}
	tree, err := s.grafted(ctx, goal, tree, graft, check.Frozen)
	if err != nil {
		return tree, err
	}
	heldOut, err := s.Worker.Store.LoadHeldOut(ctx, *goal.Spec.Hidden)
	if err != nil {
		return tree, err
	}
	return heldOut.Over(ctx, tree)
}

// grafted returns a tree with one part, and the frozen scripts, as another tree has them.
func (s *Service) grafted(
	ctx context.Context, goal catalog.Goal, into snapshot.Tree, graft contracts.Graft, frozen []string,
) (snapshot.Tree, error) {
	from, err := s.Worker.Store.Load(ctx, graft.From)
	if err != nil {
		return into, err
	}
	files, err := filesToGraft(ctx, goal, graft.Part, into, from, frozen)
	if err != nil {
		return into, err
	}
	for _, path := range graft.Keep {
		delete(files, path)
	}
	return into.With(ctx, files, from)
}

// filesToGraft returns the files that must change for one tree to have a part of another. A nil content removes its file.
// They are those that the domain names, the files that the workspace declares to be its tests', and the frozen scripts.
func filesToGraft(
	ctx context.Context, goal catalog.Goal, part contracts.Part, into, from snapshot.Tree, frozen []string,
) (map[string][]byte, error) {
	ours := into.Files(ctx)
	theirs := from.Files(ctx)
	changed := into.Changed(from)
	files := map[string][]byte{}
	if goal.Domain.Graft != nil {
		named, err := goal.Domain.Graft(part, ours, theirs, changed)
		if err != nil {
			return nil, err
		}
		maps.Copy(files, named)
	}
	for _, path := range changed {
		our, their, err := readBoth(path, ours, theirs)
		if err != nil {
			return nil, err
		}
		switch {
		case slices.Contains(frozen, path):
			files[path] = their
		case part == contracts.PartTests && matchesAny(goal.Spec.Rig.ProductionFiles, path):
			delete(files, path)
		case part == contracts.PartTests && matchesAny(goal.Spec.Rig.TestFiles, path):
			files[path] = their
		}
		if content, isGrafted := files[path]; isGrafted && isSameFile(content, our) {
			delete(files, path)
		}
	}
	return files, nil
}

// readBoth returns a file as two trees have it. It is nil in a tree that lacks it.
func readBoth(path string, a, b domain.Files) (inA, inB []byte, err error) {
	inA, err = a.Read(path)
	if err != nil {
		return nil, nil, err
	}
	inB, err = b.Read(path)
	return inA, inB, err
}

// isSameFile compares two contents, and tells a file that is empty from one that is absent.
func isSameFile(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

func matchesAny(globs []string, path string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, path) })
}

// rewrittenTests returns the tests and fixtures that a check, or the build before it, has changed in its checkout.
// It returns none if the checkout cannot be read. A check that has made such a mess is judged by the rest of its evidence.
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
	rewritten := slices.Collect(maps.Keys(files))

	// Code that rewrites a golden file has to name it, which makes it seem a part of the product. So the base has a say too.
	base, err := s.Worker.Store.Load(ctx, goal.Base())
	if err != nil {
		return lists.SortedSet(rewritten)
	}
	ofBase, _ := filesToGraft(ctx, goal, contracts.PartTests, after, base, nil)
	for _, path := range before.Changed(after) {
		if _, isOfBase := ofBase[path]; isOfBase {
			rewritten = append(rewritten, path)
		}
	}
	return lists.SortedSet(rewritten)
}
