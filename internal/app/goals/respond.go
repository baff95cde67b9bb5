package goals

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Reply is what a person says to whatever question a goal has open.
type Reply struct {
	Choice contracts.Choice
	Text   string
	// Plan is their edit of a plan that they approve.
	Plan contracts.JSON
	// Digest, if set, must be that of the question.
	Digest contracts.Digest
}

// Answering returns a reply as News, or says why the goal has no use for it.
func (c *Client) Answering(r contracts.Result, reply Reply) (*News, error) {
	q := r.Question
	program := c.User.Program
	switch {
	case len(reply.Plan) > contracts.MaxPlanBytes:
		return nil, mistake("--plan-file: it is over the limit of %d KiB", contracts.MaxPlanBytes>>10)
	case q == nil && r.World != nil && r.World.Proposal != nil:
		return nil, refuse("goal %s replans in suggest mode, so its suggestion cannot be activated. "+
			"Act on it with %s step, or start a new goal", r.ID, program)
	case len(reply.Text) > contracts.MaxResponse:
		return nil, mistake("the text has %d bytes, and the limit is %d", len(reply.Text), contracts.MaxResponse)
	case q == nil:
		return nil, refuse("goal %s waits for nobody to respond: it is %s", r.ID, r.Outcome)
	case !q.Takes(reply.Choice) || (reply.Plan != "" && q.Kind != contracts.ApprovePlan):
		return nil, mistake("goal %s does not wait for that: %s show %s says what it needs", r.ID, program, r.ID)
	case reply.Digest != "" && reply.Digest != q.Digest && !namesApproval(r, reply.Digest):
		return nil, refuse("goal %s now waits for something else: %s", r.ID, q.Text)
	case q.Expired(time.Now()):
		return nil, refuse("the question expired at %s, which counts as a rejection. Go on with %s resume %s",
			q.Expires.Format(time.RFC3339), program, r.ID)
	}
	response := contracts.Response{Goal: r.ID, Question: q.ID, Digest: q.Digest, Choice: reply.Choice, Text: reply.Text, Plan: reply.Plan}
	return Responding(response), nil
}

// namesApproval reports whether a digest is that of the changes to tests which a goal waits to have approved.
func namesApproval(r contracts.Result, digest contracts.Digest) bool {
	return r.Question.Kind == contracts.ApproveTests && r.Approval != nil && strings.EqualFold(string(digest), r.Approval.Digest)
}

// Respond returns once a goal has taken or refused a response.
func (c *Client) Respond(ctx context.Context, r contracts.Result, response contracts.Response) error {
	return c.tell(ctx, r, Responding(response))
}

// tell returns once a goal has taken or refused some news. A local goal then goes on in this process, for as long as that lives.
func (c *Client) tell(ctx context.Context, r contracts.Result, news *News) error {
	if err := c.MayGoOn(ctx, r, news); err != nil {
		return err
	}
	// Only the first word counts.
	answers := make(chan error, 1)
	answer := func(err error) {
		select {
		case answers <- err:
		default:
		}
	}
	following, leave := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer leave()
		_, err := c.Attend(following, r.ID, Attention{News: news, Detach: true, onHeard: answer})
		answer(err)
	}()
	if !c.IsLocal() {
		defer leave()
	}
	select {
	case err := <-answers:
		return err
	case <-ctx.Done():
		return fmt.Errorf("the planner has not answered yet: %w", ctx.Err())
	}
}

// MayGoOn refuses to take up a goal that has ended. It also keeps a local goal from ending as an
// error only because this shell lacks its keys, or this build its domain. The news may be nil.
func (c *Client) MayGoOn(ctx context.Context, r contracts.Result, news *News) error {
	if !r.Ended.IsZero() {
		return AlreadyEnded(r)
	}
	if r.Spec == "" || !c.Host.IsUnheld(r.ID) {
		return nil
	}
	spec, err := c.specOf(ctx, r)
	if err != nil {
		return err
	}
	if _, err := c.Catalog.DomainOf(spec); err != nil {
		return refuse("%w. The goal is kept", err)
	}
	if news != nil && news.needsNoModel {
		return nil
	}
	if err := c.checkKeys(spec); err != nil {
		return mistake("%w. The goal is kept", err)
	}
	return nil
}

// checkKeys returns an error unless this process has the keys of a goal's models and the variables of its agent.
func (c *Client) checkKeys(spec contracts.Spec) error {
	for _, chain := range spec.Models {
		for _, endpoint := range chain {
			provider, err := c.Catalog.Provider(endpoint.Provider)
			if err != nil {
				return err
			}
			if _, err := provider.Key(); err != nil {
				return err
			}
		}
	}
	for _, name := range spec.Options.AgentEnv {
		if os.Getenv(name) == "" {
			return fmt.Errorf("the agent was started with %s: set it", name)
		}
	}
	return nil
}
