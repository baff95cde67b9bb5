package verifier

import (
	"bytes"
	"context"
	"errors"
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
)

// diff reports how a tree differs from the base, and what the domain makes of that.
func (s *Service) diff(ctx context.Context, goal catalog.Goal, tree snapshot.Tree) (*contracts.Diff, error) {
	base, err := s.Worker.Store.Load(ctx, goal.Base())
	if err != nil {
		return nil, err
	}
	tests, errTests := filesToGraft(ctx, goal, contracts.PartTests, tree, base, nil)
	rules, errRules := filesToGraft(ctx, goal, contracts.PartRules, tree, base, nil)
	if err := errors.Join(errTests, errRules); err != nil {
		return nil, err
	}
	policies, err := policy.Compile(goal.Spec.Policies)
	if err != nil {
		return nil, err
	}
	was := base.Files(ctx)
	is := tree.Files(ctx)
	d := goal.Domain
	diff := &contracts.Diff{Checks: addedChecks(goal, was, is)}
	changed := base.Changed(tree)
	diff.Checks = append(diff.Checks, reachingChecks(goal, was, is, changed)...)
	for _, path := range changed {
		before, errBefore := was.Read(path)
		after, errAfter := is.Read(path)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		change := contracts.Change{Path: path, Added: before == nil, Deleted: after == nil}
		_, change.Tests = tests[path]
		_, change.Rules = rules[path]
		if d.Review != nil {
			change.Review = d.Review(path, before, after)
		}
		diff.Changes = append(diff.Changes, change)
		diff.Breaches = append(diff.Breaches, breaches(goal, was, path, before, after)...)
		// What only calls for approval has had it, or it would not be in a draft.
		if verdict := policies.FileWrite(path, after); verdict.Level == policy.Deny {
			diff.Breaches = append(diff.Breaches, contracts.Breach{Path: path, Detail: verdict.Reason})
		}
	}
	if len(goal.Spec.Models[contracts.Adjudicating]) > 0 {
		diff.Patch, err = s.storePatch(ctx, base, tree)
	}
	return diff, err
}

// breaches leaves the files outside a step's scope alone: they passed when their own steps were merged.
func breaches(goal catalog.Goal, base domain.Files, path string, before, after []byte) (found []contracts.Breach) {
	if goal.Scope != nil && !plan.Covers(goal.Scope.Writes, path) {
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
	for _, mark := range [][]byte{[]byte(snapshot.ConflictStart), []byte(snapshot.ConflictEnd)} {
		if goal.Spec.Graph != nil && bytes.Count(after, mark) > bytes.Count(before, mark) {
			return append(found, contracts.Breach{Path: path, Detail: "it still has the marks of a merge conflict"})
		}
	}
	return found
}

// onlyMoved reports whether there are some texts, and the base has each of them somewhere, however it is laid out in lines.
func onlyMoved(base domain.Files, texts []string) bool {
	for _, text := range texts {
		words := strings.Fields(text)
		if len(words) == 0 {
			continue
		}
		longest := slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
		// If the base cannot be searched, the objection stands.
		paths, _ := base.Containing(longest)
		hasText := func(path string) bool {
			return strings.Contains(strings.Join(strings.Fields(base.Text(path)), ""), strings.Join(words, ""))
		}
		if !slices.ContainsFunc(paths, hasText) {
			return false
		}
	}
	return len(texts) > 0
}

// maxReview bounds what the adjudicator is shown.
const maxReview = 200 << 10

func (s *Service) storePatch(ctx context.Context, base, tree snapshot.Tree) (contracts.Digest, error) {
	patch, err := s.Worker.Store.Diff(ctx, base.ID, tree.ID, "")
	if err != nil {
		return "", err
	}
	return s.Blobs.Put(ctx, []byte(redact.Text(clip.Middle(string(patch), maxReview))))
}

// addedChecks leaves out those that the base had and its pawl.toml skips.
func addedChecks(goal catalog.Goal, base, candidate domain.Files) []contracts.Check {
	if !goal.Domain.Measures() {
		return nil
	}
	// A tree with no check of its own adds none.
	known, _ := goal.Domain.Suite.Checks(base, goal.Spec.Options.Language)
	checks, _ := goal.Domain.Suite.Checks(candidate, goal.Spec.Options.Language)
	known = append(known, goal.Spec.Checks...)
	checks = slices.DeleteFunc(checks, func(check contracts.Check) bool {
		return slices.ContainsFunc(known, func(k contracts.Check) bool { return k.ID == check.ID })
	})
	for i, check := range checks {
		// A project that the candidate adds has nothing on the base to be compared with.
		checks[i].Reaching = false
		// A linter that is new to a project would blame the candidate for all the old code.
		if slices.ContainsFunc(known, func(k contracts.Check) bool { return k.Dir == check.Dir && k.Toolchain == check.Toolchain && !k.Added }) {
			checks[i].Required = check.Required && check.Tests
		}
	}
	return checks
}

// maxReaching bounds the checks that one change can add, since each runs on the base as well.
const maxReaching = 8

// reachingChecks returns the checks that run only because of what has changed: the goal's own, and those that the domain adds.
func reachingChecks(goal catalog.Goal, base, candidate domain.Files, changed []string) (reaching []contracts.Check) {
	running := goal.Spec.ChecksFor(changed)
	for _, check := range running {
		if check.Reaching {
			reaching = append(reaching, check)
		}
	}
	if goal.Domain.Suite.Reach == nil || len(changed) == 0 {
		return reaching
	}
	added := goal.Domain.Suite.Reach(base, candidate, running, changed)
	return append(reaching, added[:min(len(added), maxReaching)]...)
}
