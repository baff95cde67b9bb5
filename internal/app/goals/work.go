package goals

import (
	"cmp"
	"context"
	"fmt"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// Which names one of the trees that a goal has made. The zero value is the one that it delivers.
type Which struct {
	// Draft is the tree that was last worked on, accepted or not.
	Draft bool
	// Attempt, if set, is the number of a candidate that the gate has judged, from 1.
	Attempt *int
}

// IsDelivered reports whether nothing else than the delivered tree was asked for.
func (w Which) IsDelivered() bool { return !w.Draft && w.Attempt == nil }

// String names the tree for a sentence that goes on with "of goal ID".
func (w Which) String() string {
	switch {
	case w.Attempt != nil:
		return fmt.Sprint("attempt ", *w.Attempt)
	case w.Draft:
		return "the last draft"
	default:
		return "the patch"
	}
}

// Work is a tree that a goal has made.
type Work struct {
	// Tree is nil if there is no such change.
	Tree *contracts.Snapshot
	// Warning is set unless the tree is the one that the goal delivers. Whoever shows or writes the tree must pass it on.
	Warning string
}

// Work returns one of a goal's trees. All but the delivered one are found in its log, so that any goal has them, however it ended.
func (c *Client) Work(ctx context.Context, r contracts.Result, which Which) (Work, error) {
	switch {
	case which.IsDelivered():
		return Work{Tree: r.Delivered}, nil
	case which.Draft && which.Attempt != nil:
		return Work{}, mistake("ask for the draft or for an attempt, and not for both")
	case which.Attempt != nil && *which.Attempt < 1:
		return Work{}, mistake("attempt: they are numbered from 1")
	case !r.Removed.IsZero():
		return Work{}, removed(r)
	}
	records, err := c.Records(ctx, r.ID)
	if err != nil {
		return Work{}, err
	}
	attempts := journal.Attempts(records)
	if which.Draft {
		return workOf(r, which, lastDraft(r, records), attempts), nil
	}
	number := *which.Attempt
	if number > len(attempts) {
		return Work{}, mistake("goal %s has no attempt %d: the gate has judged %d of its candidates", r.ID, number, len(attempts))
	}
	return workOf(r, which, &attempts[number-1].Candidate, attempts[:number]), nil
}

// Diff is a goal's change as text.
type Diff struct {
	// Exists is false if the goal has no such change.
	Exists bool
	Patch  []byte
	// Warning is as in Work.
	Warning string
}

// Diff returns the patch that leads to one of a goal's trees.
// In place of the delivered one, a goal that waits shows what it wants approved.
func (c *Client) Diff(ctx context.Context, r contracts.Result, which Which) (Diff, error) {
	if which.IsDelivered() {
		patch, has, err := c.Patch(ctx, r)
		return Diff{Exists: has, Patch: patch}, err
	}
	work, err := c.Work(ctx, r, which)
	if err != nil || work.Tree == nil {
		return Diff{}, err
	}
	patch, err := c.PatchTo(ctx, r, *work.Tree)
	return Diff{Exists: true, Patch: patch, Warning: work.Warning}, err
}

func removed(r contracts.Result) error {
	return refuse("goal %s was removed by ledger gc, with all its work", r.ID)
}

// lastDraft returns nil if the goal has changed nothing.
func lastDraft(r contracts.Result, records []journal.Sealed) *contracts.Snapshot {
	if r.Draft != nil || r.Spec == "" {
		return r.Draft
	}
	return cmp.Or(core.ContinuationOf(records).Draft, r.Delivered)
}

// workOf warns of a tree that is not the delivered one, with the last that the attempts say of it.
func workOf(r contracts.Result, which Which, tree *contracts.Snapshot, attempts []journal.Attempt) Work {
	if tree == nil || (r.Delivered != nil && r.Delivered.Tree == tree.Tree) {
		return Work{Tree: tree}
	}
	standing := "not accepted: the gate has not judged it"
	for _, attempt := range attempts {
		if attempt.Candidate.Tree == tree.Tree && attempt.Decision != nil {
			standing = standingOf(*attempt.Decision)
		}
	}
	return Work{Tree: tree, Warning: fmt.Sprintf("This is %s of goal %s, which is %s", which, r.ID, standing)}
}

func standingOf(d contracts.Decision) string {
	if d.Verdict.Accepted() {
		return "not accepted as the goal's patch: it was a checkpoint on the way"
	}
	return "not accepted: " + clip.Line(d.Why, 300)
}

// NoWork returns the refusal of something that needs a tree which the goal does not have.
// For a goal with no patch, it says how to see what else there is.
func (c *Client) NoWork(ctx context.Context, r contracts.Result, which Which) error {
	if which.Draft {
		return refuse("goal %s has no draft that differs from its base", r.ID)
	}
	if draft, err := c.Work(ctx, r, Which{Draft: true}); err != nil || draft.Tree == nil {
		return NoPatch(r)
	}
	return refuse("%w. Its last draft is kept, and is not accepted. Read it with %s diff %s --draft", NoPatch(r), c.User.Program, r.ID)
}

// HasDraft reports whether a goal has ended with a last draft that it does not deliver.
func (c *Client) HasDraft(ctx context.Context, r contracts.Result) bool {
	// A result that names no limits was stored by a build whose results named no draft either. Only its log can tell.
	if r.Draft != nil || r.Limits != (contracts.Limits{}) || r.Ended.IsZero() {
		return r.Draft != nil
	}
	draft, err := c.Work(ctx, r, Which{Draft: true})
	return err == nil && draft.Warning != ""
}
