package goals

import (
	"context"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Way is how a new goal can go on from one that has ended.
type Way string

// The ways.
const (
	// NoWay is for a goal that has not ended, or has left nothing to go on from.
	NoWay Way = ""
	// FromDraft takes up the goal's last draft and conversation.
	FromDraft Way = "draft"
	// FromStart submits the goal again. It is for an error that came before there could be a draft.
	FromStart Way = "start"
)

// WayOn says how a new goal can go on from this one.
func (c *Client) WayOn(ctx context.Context, r contracts.Result) Way {
	if r.Ended.IsZero() || !r.Removed.IsZero() {
		return NoWay
	}
	spec, err := c.specOf(ctx, r)
	hasNoFiles := spec.Graph != nil && spec.Graph.Unmeasured
	if err == nil && r.Spec != "" && !hasNoFiles {
		return FromDraft
	}
	if _, isKept := c.Host.Submission(r.ID); isKept && r.Outcome == contracts.Errored {
		return FromStart
	}
	return NoWay
}

// Sequel is a person's request for a new goal that goes on from an ended one.
type Sequel struct {
	// After is the successor that the person knew of, or "". A request that is sent twice starts one goal.
	// So this is what tells a second try, which is meant, from a second click.
	After string
	Pace  Pace
}

// Approve starts the goal that Approving returns, and returns its id.
func (s *Supervisor) Approve(ctx context.Context, r contracts.Result, digest string, sequel Sequel) (id string, err error) {
	submission, err := s.Approving(ctx, r, digest)
	if err != nil {
		return "", err
	}
	submission.ID = successorID(r.ID, sequel.After, "approve")
	return s.startSuccessor(ctx, r, submission, sequel.Pace)
}

// Continue starts a goal that goes on in the way that WayOn names, and returns its id. More is a follow-up, and may be empty.
func (s *Supervisor) Continue(ctx context.Context, r contracts.Result, more string, sequel Sequel) (id string, err error) {
	submission, err := s.goingOn(ctx, r, more)
	if err != nil {
		return "", err
	}
	if submission.Patch == "" {
		s.ChooseModel(&submission.Options)
	}
	submission.ID = successorID(r.ID, sequel.After, "continue "+more)
	return s.startSuccessor(ctx, r, submission, sequel.Pace)
}

func (s *Supervisor) goingOn(ctx context.Context, r contracts.Result, more string) (contracts.Submission, error) {
	if s.WayOn(ctx, r) != FromStart {
		return s.Continuing(ctx, r, Further{More: more})
	}
	submission, _ := s.Host.Submission(r.ID)
	submission.Goal = strings.TrimSpace(submission.Goal + "\n\n" + more)
	// The batch has the earlier goal, and would count its work twice.
	submission.Batch = ""
	return submission, nil
}

// successorID returns an id that is the same for the same request.
func successorID(earlier, after, request string) string {
	const length = 10
	return contracts.DigestOf([]byte(contracts.JSONOf([]string{earlier, after, request}))).Hex()[:length]
}

// startSuccessor starts a goal in place of an ended one, unless that has been done. It returns once the new goal can be looked up.
func (s *Supervisor) startSuccessor(ctx context.Context, r contracts.Result, next contracts.Submission, pace Pace) (id string, err error) {
	isListed := func() (bool, error) {
		found, err := s.Select(ctx, contracts.Query{Prefix: next.ID})
		return len(found) > 0, err
	}
	wasStarted, err := isListed()
	if wasStarted || err != nil {
		return next.ID, err
	}
	if _, err := s.Start(ctx, next); err != nil {
		return "", err
	}
	if err := s.changeNote(ctx, r.ID, func(note *Note) { note.Successor = next.ID }); err != nil {
		return next.ID, s.Kept(next.ID, err)
	}
	switch {
	case s.IsLocal():
		err = s.takeUp(ctx, next.ID, pace)
	case pace == AtOnce:
		err = await(ctx, "goal "+next.ID+" was submitted, and has not opened yet", isListed)
	}
	if err != nil {
		return next.ID, s.Kept(next.ID, err)
	}
	return next.ID, nil
}
