package goals

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/planner/core"
)

// Further is what a user asks of a goal that they continue. Each field is optional.
type Further struct {
	// More is a follow-up, or advice.
	More string
	// Options go over those of the earlier goal.
	Options contracts.Options
	// Accept adds to its acceptance commands.
	Accept []string
	// HeldOut is a folder of tests that takes the place of its held-out ones.
	HeldOut string
}

// Continuing returns the new goal that takes up an ended goal's last draft and conversation, with budgets that start afresh.
// The base and all the terms come from what the earlier goal stored, and not from the user's folder.
// A patch that was judged is judged again, unless there is more to do: it is then the first draft.
func (c *Client) Continuing(ctx context.Context, r contracts.Result, further Further) (contracts.Submission, error) {
	if err := c.mayContinue(r); err != nil {
		return contracts.Submission{}, err
	}
	spec, records, err := c.storedOf(ctx, r)
	if err != nil {
		return contracts.Submission{}, err
	}
	if spec.Graph != nil && spec.Graph.Unmeasured {
		return contracts.Submission{}, refuse("goal %s is a plan with no files, so it has no draft to go on from. Start a new goal", r.ID)
	}

	more := strings.TrimSpace(further.More)
	var submission contracts.Submission
	switch {
	case spec.Patch == "":
		submission = workingOn(spec, records)
		if more == "" {
			// The user's own plan says what each step may write, and what people must do. It has no step for a follow-up.
			submission.PlanFile = spec.PlanFile
		}
	case more == "":
		submission = submissionOf(spec)
		submission.Continues = explanationOf(r)
	default:
		submission, err = c.workingOnPatch(ctx, r, spec, records)
		if err != nil {
			return submission, err
		}
	}
	submission.Continues.More = more
	submission.Goal = strings.TrimSpace(submission.Goal + "\n\n" + more)
	submission.Accept = append(submission.Accept, further.Accept...)
	submission.Options = optionsOver(further.Options, c.repeatable(submission.Options))
	// The branch that the earlier goal made is taken, and Pawl never pushes over one.
	if r.Pushed != nil && r.Pushed.Commit != "" {
		submission.Push = ""
	}
	if err := c.checkHeldOut(ctx, r.Workspace, further.HeldOut); err != nil {
		return submission, err
	}
	err = c.Attach(ctx, &submission, Folders{HeldOut: further.HeldOut})
	return submission, err
}

// checkHeldOut refuses tests that are part of the base, since that cannot be captured again without them.
func (c *Client) checkHeldOut(ctx context.Context, w contracts.Workspace, folder string) error {
	// Attach says so if there is no such folder.
	dir, _ := RealFolder(folder)
	inside, isInside := strings.CutPrefix(dir, w.Path+"/")
	if folder == "" || w.Path == "" || !isInside {
		return nil
	}
	base, err := c.Snapshots.Load(ctx, *w.Snapshot)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(base.Paths(), func(name string) bool { return strings.HasPrefix(name, inside+"/") }) {
		return mistake("--hidden: %s is part of the earlier goal's base, so the model can read it. Name another folder", folder)
	}
	return nil
}

func (c *Client) mayContinue(r contracts.Result) error {
	program := c.User.Program
	switch {
	case r.Question != nil:
		return refuse("goal %s has not ended: it waits for you. %s show %s says how to respond", r.ID, program, r.ID)
	case r.Ended.IsZero():
		return refuse("goal %s has not ended. Go on with %s resume %s, or first end it with %s cancel %s", r.ID, program, r.ID, program, r.ID)
	case !r.Removed.IsZero():
		return removed(r)
	case r.Spec == "":
		return refuse("goal %s never started, so there is nothing to go on from. Start a new one with %s run", r.ID, program)
	default:
		return nil
	}
}

// storedOf returns a goal's terms and its log.
func (c *Client) storedOf(ctx context.Context, r contracts.Result) (contracts.Spec, []journal.Sealed, error) {
	spec, errSpec := c.specOf(ctx, r)
	records, errRecords := c.Records(ctx, r.ID)
	return spec, records, errors.Join(errSpec, errRecords)
}

// workingOn returns a submission that goes on with the work in a log.
func workingOn(spec contracts.Spec, records []journal.Sealed) contracts.Submission {
	submission := submissionOf(spec)
	continuation := core.ContinuationOf(records)
	submission.Continues = &continuation
	// What a person has approved stays approved, for as long as those tests are not edited again.
	submission.Approve = cmp.Or(journal.LastApproved(records), submission.Approve)
	return submission
}

// workingOnPatch returns a submission whose first draft is the patch that a goal judged.
// If that patch was the work of another goal, as after an approval, the conversation and the models are that goal's.
func (c *Client) workingOnPatch(
	ctx context.Context, r contracts.Result, spec contracts.Spec, records []journal.Sealed,
) (contracts.Submission, error) {
	submission := workingOn(spec, records)
	submission.Patch = ""
	if len(journal.Attempts(records)) == 0 {
		const advice = "goal %s ended before it came to its patch, so it has no draft. First have that judged, with %s continue %s"
		return submission, refuse(advice, r.ID, c.User.Program, r.ID)
	}
	if r.SummaryBy == "" {
		// The text of a goal that nobody worked on only says what was judged.
		submission.Goal = ""
	}
	if submission.Workspace.Git == "" {
		// The ref names the commits that were judged, and the new goal's patch is more than those.
		submission.Workspace.Ref = ""
	}
	for _, earlier := range c.ancestors(ctx, r) {
		earlierSpec, earlierRecords, err := c.storedOf(ctx, earlier)
		if err != nil {
			return submission, err
		}
		if earlierSpec.Patch == "" {
			author := workingOn(earlierSpec, earlierRecords)
			submission.Goal = author.Goal
			submission.Continues.Transcript = author.Continues.Transcript
			submission.Options = option.Over(submission.Options, author.Options)
			break
		}
	}
	return submission, nil
}

// explanationOf returns the continuation of a goal whose change is judged again as it is. Only what its author said of it is handed on.
func explanationOf(r contracts.Result) *contracts.Continuation {
	return &contracts.Continuation{Goal: r.ID, Summary: journal.OwnWords(r), SummaryBy: r.SummaryBy}
}

// optionsOver is option.Over, but for targets: those that are named now take the place of the earlier ones.
func optionsOver(chosen, earlier contracts.Options) contracts.Options {
	if len(chosen.Target) > 0 {
		earlier.Target = nil
	}
	return option.Over(chosen, earlier)
}

// ancestors returns the goals whose work a goal took up, the latest first. It stops at one that can no longer be had.
func (c *Client) ancestors(ctx context.Context, r contracts.Result) (found []contracts.Result) {
	for r.Continues != "" {
		earlier, err := c.Find(ctx, r.Continues)
		// A client on a bus names whatever goal it likes, so the chain may be a circle, or lead to another base.
		_, isRepeat := lists.Find(found, func(seen contracts.Result) bool { return seen.ID == earlier.ID })
		if err != nil || isRepeat || !haveSameBase(r, earlier) {
			break
		}
		found = append(found, earlier)
		r = earlier
	}
	return found
}

func haveSameBase(a, b contracts.Result) bool {
	return a.Workspace.Snapshot != nil && b.Workspace.Snapshot != nil && a.Workspace.Snapshot.Tree == b.Workspace.Snapshot.Tree
}

// BuildsOnPatch reports whether a goal continues one that has a patch of its own.
func (c *Client) BuildsOnPatch(ctx context.Context, r contracts.Result) bool {
	earlier := c.ancestors(ctx, r)
	return len(earlier) > 0 && earlier[0].Delivered != nil
}
