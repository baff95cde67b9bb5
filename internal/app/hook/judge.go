package hook

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// stop judges the working tree, and says whether the agent may stop.
func (h Hook) stop(ctx context.Context, folder string, s *session, deadline time.Time) (Answer, error) {
	note, err := h.ensureBase(ctx, folder, s)
	if err != nil {
		return Answer{}, err
	}
	answer, err := h.judge(ctx, s, deadline)
	s.IsAtRest = answer.Block == ""
	if s.IsAtRest {
		delete(s.InARow, h.Agent.Name)
	}
	answer.Tell = strings.TrimSpace(note + "\n" + answer.Tell)
	return answer, err
}

// ensureBase gives a base to a session whose start Pawl did not see, and returns a sentence that says so.
func (h Hook) ensureBase(ctx context.Context, folder string, s *session) (note string, err error) {
	if s.Base.Snapshot != nil {
		return "", nil
	}
	s.Base, _, err = h.Goals.Snapshots.CaptureCommits(ctx, folder, "HEAD", "HEAD")
	if err == nil {
		return "Pawl saw no start event for this session, so it judges the working tree against HEAD.", nil
	}
	s.Base, err = h.Goals.Capture(ctx, goals.Folders{Workspace: folder})
	return "Pawl saw no start event for this session, and there is no HEAD to judge against. It will judge what changes from now on.", err
}

func (h Hook) judge(ctx context.Context, s *session, deadline time.Time) (Answer, error) {
	tree, err := h.Goals.TreeOf(ctx, s.Base.Path)
	if err != nil {
		return Answer{}, err
	}
	j := s.Trees[tree]
	if tree == s.Base.Snapshot.Tree || (j != nil && j.IsSettled) {
		h.supersede(ctx, s, j)
		h.abandon(ctx, s, s.Unfinished)
		return Answer{}, nil
	}
	if j == nil {
		j, err = h.begin(ctx, s, tree)
		if err != nil {
			return Answer{}, err
		}
	}
	h.supersede(ctx, s, j)
	result, err := h.await(ctx, j.Goal, deadline)
	if err != nil {
		return Answer{}, err
	}
	if result.Outcome == contracts.Running {
		return h.putOff(ctx, s, tree)
	}
	h.abandon(ctx, s, s.Unfinished)
	return h.voice().answer(s, j, result), nil
}

// supersede makes a judgement the session's latest, so that the dashboard asks about no tree which the agent has left behind.
// The judgement is nil if the tree is the base again.
func (h Hook) supersede(ctx context.Context, s *session, j *judgement) {
	var latest string
	if j != nil {
		latest = j.Goal
	}
	if latest == s.Latest {
		return
	}
	// A note that cannot be written changes no verdict, and only leaves a goal for the user to dismiss.
	if s.Latest != "" {
		_ = h.Goals.Dismiss(ctx, s.Latest, true)
	}
	if latest != "" {
		_ = h.Goals.Dismiss(ctx, latest, false)
	}
	s.Latest = latest
}

func (h Hook) voice() voice { return voice{agent: h.Agent, program: h.Goals.User.Program} }

// begin submits the goal that judges a tree.
func (h Hook) begin(ctx context.Context, s *session, tree string) (*judgement, error) {
	patch, err := h.Goals.PatchFrom(ctx, s.Base, tree)
	if err != nil {
		return nil, err
	}
	id, err := h.submit(ctx, s, "judge the work of "+h.Agent.Title, patch)
	if err != nil {
		return nil, err
	}
	if s.Trees == nil {
		s.Trees = map[string]*judgement{}
	}
	s.Trees[tree] = &judgement{Goal: id}
	return s.Trees[tree], nil
}

func (h Hook) submit(ctx context.Context, s *session, goal string, patch []byte) (id string, err error) {
	submission := contracts.Submission{Goal: goal, Workspace: s.Base, Options: h.Options}
	submission.Patch, err = h.Goals.Blobs.Put(ctx, patch)
	if err != nil {
		return "", err
	}
	return h.Goals.Submit(ctx, submission)
}

// await returns a goal's result once it has one, or as it stands at the deadline.
func (h Hook) await(ctx context.Context, id string, deadline time.Time) (contracts.Result, error) {
	result, err := h.Goals.Find(ctx, id)
	if err != nil || result.Outcome != contracts.Running {
		return result, err
	}
	// If a process runs the goal already, the new one follows it.
	ended, err := h.Launch(id)
	if err != nil {
		return result, err
	}
	select {
	case <-ctx.Done():
		return result, ctx.Err()
	case <-time.After(time.Until(deadline)):
		return result, nil
	case <-ended:
	}
	result, err = h.Goals.Find(ctx, id)
	if err == nil && result.Outcome == contracts.Running {
		return result, fmt.Errorf("goal %s stopped before its verdict. To see why, run %s resume %[1]s", id, h.Goals.User.Program)
	}
	return result, err
}

// putOff answers for a tree whose verdict is not ready. An agent that changes something in every turn would
// then never hear one. So the oldest unfinished goal is left to end, and its verdict is given in the meantime.
func (h Hook) putOff(ctx context.Context, s *session, tree string) (Answer, error) {
	if !slices.Contains(s.Unfinished, tree) {
		s.Unfinished = append(s.Unfinished, tree)
	}
	oldest := s.Unfinished[0]
	h.abandon(ctx, s, lists.Without(s.Unfinished, func(other string) bool { return other == oldest || other == tree }))
	answer := Answer{Tell: h.voice().stillJudging(s.Trees[tree].Goal)}
	if oldest == tree {
		return answer, nil
	}
	earlier, err := h.Goals.Find(ctx, s.Trees[oldest].Goal)
	if err != nil || (earlier.Outcome == contracts.Running && !h.Goals.Stalled(earlier)) {
		return answer, err
	}
	s.Unfinished = s.Unfinished[1:]
	if earlier.Outcome == contracts.Running {
		return answer, nil
	}
	return answer.withEarlier(h.voice().answer(s, s.Trees[oldest], earlier)), nil
}

// abandon cancels the goals of some unfinished trees, whose verdicts nobody needs any more.
func (h Hook) abandon(ctx context.Context, s *session, trees []string) {
	for _, tree := range trees {
		id := s.Trees[tree].Goal
		result, err := h.Goals.Find(ctx, id)
		if err != nil || result.Outcome != contracts.Running {
			continue
		}
		// A goal that cannot be cancelled only runs to its end.
		_ = h.Goals.AskToCancel(ctx, id)
		delete(s.Trees, tree)
	}
	s.Unfinished = lists.Without(s.Unfinished, func(tree string) bool { return slices.Contains(trees, tree) })
}
