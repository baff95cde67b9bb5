package goals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Submit makes a goal durable and returns its id, which it mints if there is none.
// The same goal under the same id starts nothing. A local goal runs only while it is attended.
func (c *Client) Submit(ctx context.Context, submission contracts.Submission) (id string, err error) {
	submission.ID = cmp.Or(submission.ID, journal.NewID())
	err = c.Host.Submit(ctx, submission)
	if errors.Is(err, eventlog.ErrTaken) {
		err = Mistaken(err)
	}
	return submission.ID, err
}

// Start is Submit for someone who is waiting. It refuses an invalid goal before that exists, if the host can tell.
func (c *Client) Start(ctx context.Context, submission contracts.Submission) (id string, err error) {
	// A fault of the environment's is left for the goal to meet, so that it is on record.
	if err := MistakenIfInvalid(c.Host.Check(ctx, submission)); BlameOf(err) == Mistake {
		return "", err
	}
	return c.Submit(ctx, submission)
}

// ChooseModel lets a provider's key on this machine choose a local goal's model. It returns a sentence for the user, or "".
func (c *Client) ChooseModel(chosen *contracts.Options) string {
	if !c.IsLocal() {
		return ""
	}
	return ChooseModel(c.Catalog, chosen, c.Operator)
}

// ChooseModel sets the model by the first provider whose key is set, unless some setting names a model or an agent.
// It returns a sentence that says so, or "".
func ChooseModel(c catalog.Catalog, chosen *contracts.Options, operator contracts.Options) string {
	model, variable := c.ModelByKey()
	all := option.Over(*chosen, operator)
	// An address with no model is for a server that Pawl cannot guess, and no key should go there.
	if model == "" || all.Model != "" || all.Agent != "" || all.BaseURL != "" {
		return ""
	}
	chosen.Model = model
	return fmt.Sprintf("Using %s, because %s is set. Choose another with --model, or --model none.", model, variable)
}

// Submitted returns the result of a goal that has been submitted, and has yet to open.
func Submitted(s contracts.Submission, at time.Time) contracts.Result {
	opened := contracts.Opened{ID: s.ID, Goal: intake.GoalOf(s), Workspace: s.Workspace, Batch: s.Batch, Continues: s.Continues}
	return journal.Begin(opened, at)
}
