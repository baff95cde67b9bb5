package verifier

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/internal/policy"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// diff reports how a tree differs from the base, and what the domain makes of that.
func (s *Service) diff(ctx context.Context, goal catalog.Goal, tree snapshot.Tree) (*contracts.Diff, error) {
	base, err := s.Worker.Store.Load(ctx, goal.Base())
	if err != nil {
		return nil, err
	}
	// A file belongs to a part if it would have to change for the tree to have the base's part.
	tests, err := filesToGraft(ctx, goal, contracts.PartTests, tree, base, nil)
	if err != nil {
		return nil, err
	}
	rules, err := filesToGraft(ctx, goal, contracts.PartRules, tree, base, nil)
	if err != nil {
		return nil, err
	}
	policies, err := policy.Compile(goal.Spec.Policies)
	if err != nil {
		return nil, err
	}

	baseFiles := base.Files(ctx)
	files := tree.Files(ctx)
	changed := base.Changed(tree)
	diff := &contracts.Diff{Checks: slices.Concat(addedChecks(goal, baseFiles, files), reachingChecks(goal, baseFiles, files, changed))}
	for _, path := range changed {
		before, after, err := readBoth(path, baseFiles, files)
		if err != nil {
			return nil, err
		}
		change := contracts.Change{Path: path, Added: before == nil, Deleted: after == nil}
		_, change.Tests = tests[path]
		_, change.Rules = rules[path]
		if review := goal.Domain.Review; review != nil {
			change.Review = review(path, before, after)
		}
		diff.Changes = append(diff.Changes, change)
		diff.Breaches = append(diff.Breaches, breaches(goal, baseFiles, path, before, after)...)
		// What only calls for approval has had it, or it would not be in a draft.
		if verdict := policies.FileWrite(path, after); verdict.Level == policy.Deny {
			diff.Breaches = append(diff.Breaches, contracts.Breach{Path: path, Detail: verdict.Reason})
		}
	}
	diff.Edits = editsOf(goal, baseFiles, files, diff.Changes, tests, rules)
	if goal.Domain.Doubts != nil {
		diff.Doubts = goal.Domain.Doubts(baseFiles, files, diff.Changes)
	}
	if patched := goal.Spec.Patched; patched != nil && patched.Tree == tree.ID {
		diff.Apart = unitsApart(goal, baseFiles, changed)
	}
	if len(goal.Spec.Models[contracts.Adjudicating]) > 0 {
		diff.Patch, err = s.storePatch(ctx, base, tree)
	}
	return diff, err
}

// unitsApart returns, by check, the units that some changed files cannot reach.
func unitsApart(goal catalog.Goal, base domain.Files, changed []string) map[string][]string {
	apart := map[string][]string{}
	for _, check := range goal.Spec.Checks {
		if check.Separable && !check.Hidden && goal.Domain.Suite.Apart != nil {
			apart[check.ID] = goal.Domain.Suite.Apart(base, check, changed)
		}
	}
	return apart
}

// breaches returns what the domain's barrier, and Pawl itself, forbid in a change to one file.
func breaches(goal catalog.Goal, base domain.Files, path string, before, after []byte) (found []contracts.Breach) {
	if goal.Scope != nil && before != nil && !plan.Covers(goal.Scope.Writes, path) {
		// The file is another step's, and passed when that step was merged. A new one may be any step's.
		return nil
	}
	for _, channel := range goal.Domain.Barrier.Channels {
		breach := channel(path, before, after)
		if breach != nil && !onlyMoved(base, breach.Adds) {
			found = append(found, *breach)
		}
	}
	if len(found) == 0 && strings.EqualFold(path, config.WorkspaceFile) {
		found = append(found, contracts.Breach{Path: path, Detail: "it configures how the project is checked", Protected: true})
	}
	if goal.Spec.Graph != nil && addsConflictMarks(before, after) {
		found = append(found, contracts.Breach{Path: path, Detail: "it still has the marks of a merge conflict"})
	}
	return found
}

func addsConflictMarks(before, after []byte) bool {
	adds := func(mark string) bool { return bytes.Count(after, []byte(mark)) > bytes.Count(before, []byte(mark)) }
	return adds(snapshot.ConflictStart) || adds(snapshot.ConflictEnd)
}

// onlyMoved reports whether there are some texts, and the base has each of them somewhere, however it is laid out in lines.
func onlyMoved(base domain.Files, texts []string) bool {
	return len(texts) > 0 && lists.All(texts, func(text string) bool { return hasText(base, text) })
}

// hasText reports whether some file has a text, with no regard to white space. If the files cannot be searched, none has.
func hasText(files domain.Files, text string) bool {
	words := strings.Fields(text)
	if len(words) == 0 {
		return true
	}
	// The longest word narrows the search to the fewest files.
	longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
	paths, _ := files.Containing(longest)
	return slices.ContainsFunc(paths, func(path string) bool {
		return strings.Contains(withoutSpace(files.Text(path)), withoutSpace(text))
	})
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }

// maxReview bounds what the adjudicator is shown.
const maxReview = 200 << 10

// storePatch stores the change as text, for the adjudicator.
func (s *Service) storePatch(ctx context.Context, base, tree snapshot.Tree) (contracts.Digest, error) {
	patch, err := s.Worker.Store.Diff(ctx, base.ID, tree.ID, "")
	if err != nil {
		return "", err
	}
	return s.Blobs.Put(ctx, []byte(redact.Text(clip.Middle(string(patch), maxReview))))
}

// addedChecks returns the checks that the domain finds for the candidate and not for the base.
// So one that the base has, and that its pawl.toml skips, stays skipped.
func addedChecks(goal catalog.Goal, base, candidate domain.Files) []contracts.Check {
	if !goal.Domain.Measures() {
		return nil
	}
	// An error only says that the tree has no check of its own.
	ofBase, _ := goal.Domain.Suite.Checks(base, goal.Spec.Options.Language)
	ofCandidate, _ := goal.Domain.Suite.Checks(candidate, goal.Spec.Options.Language)
	known := slices.Concat(ofBase, goal.Spec.Checks)
	added := lists.Without(ofCandidate, func(check contracts.Check) bool {
		return slices.ContainsFunc(known, func(k contracts.Check) bool { return k.ID == check.ID })
	})
	for i, check := range added {
		// A project that the candidate adds has nothing on the base to be compared with.
		added[i].Reaching = false
		isOfOldProject := slices.ContainsFunc(known, func(k contracts.Check) bool {
			return k.Dir == check.Dir && k.Toolchain == check.Toolchain && !k.Added
		})
		if isOfOldProject && !check.Tests {
			// A linter that is new to a project would blame the candidate for all the old code.
			added[i].Required = false
		}
	}
	return added
}

// maxReaching bounds the checks that one change can add, since each runs on the base as well.
const maxReaching = 8

// reachingChecks returns the checks that run only because of what has changed: the goal's own, and those that the domain adds.
func reachingChecks(goal catalog.Goal, base, candidate domain.Files, changed []string) []contracts.Check {
	running := goal.Spec.ChecksFor(changed)
	reaching := lists.Only(running, func(check contracts.Check) bool { return check.Reaching })
	if goal.Domain.Suite.Reach == nil || len(changed) == 0 {
		return reaching
	}
	added := goal.Domain.Suite.Reach(base, candidate, running, changed)
	return append(reaching, lists.First(added, maxReaching)...)
}
