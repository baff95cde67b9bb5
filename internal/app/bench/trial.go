package bench

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Arm is a way of running a task.
type Arm string

// The arms.
const (
	Governed   Arm = "governed"
	Ungoverned Arm = "ungoverned"
)

// Trial is one run of one task in one arm.
type Trial struct {
	Format int `json:"format"`
	// Subject names the model or the agent, and Settings is the digest of all its options.
	Subject  string           `json:"subject"`
	Settings contracts.Digest `json:"settings"`
	Task     string           `json:"task"`
	Arm      Arm              `json:"arm"`
	Repeat   int              `json:"repeat"`
	// Goal and Outcome are the governed arm's.
	Goal    string            `json:"goal,omitempty"`
	Outcome contracts.Outcome `json:"outcome,omitempty"`
	// Done is what the arm said, and Solved what the oracle did.
	Done    bool            `json:"done"`
	Solved  bool            `json:"solved"`
	Usage   contracts.Usage `json:"usage"`
	Seconds float64         `json:"seconds"`
}

// Run carries out a trial. Its error says nothing of the subject, so the trial should be made again.
func (b Bench) Run(ctx context.Context, t Task, trial Trial) (Trial, error) {
	s, err := b.set(ctx, t)
	if err != nil {
		return trial, err
	}
	work := b.ungoverned
	started := time.Now()
	if trial.Arm == Governed {
		work = b.governed
	}
	left, err := work(ctx, s, &trial)
	trial.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	if err != nil || ctx.Err() != nil {
		return trial, cmp.Or(ctx.Err(), err)
	}
	failure, err := b.oracle(ctx, s, left)
	trial.Solved = failure == ""
	return trial, err
}

// governed is an ordinary goal, in which every question is answered no.
func (b Bench) governed(ctx context.Context, s setting, trial *Trial) (contracts.Snapshot, error) {
	id, err := b.client.Submit(ctx, s.submission)
	if err != nil {
		return contracts.Snapshot{}, err
	}
	respond := func(_ context.Context, r contracts.Result) (contracts.Response, error) {
		return rejection(*r.Question), nil
	}
	r, err := b.client.Attend(ctx, id, goals.Attention{Respond: respond})
	if err == nil && r.Outcome == contracts.Waiting {
		r, err = b.client.Cancel(ctx, r.ID)
	}
	if err == nil && r.Outcome == contracts.Errored {
		err = errors.New(r.Detail)
	}
	trial.Goal = r.ID
	trial.Outcome = r.Outcome
	trial.Done = r.Outcome.ExitCode(false) == 0
	trial.Usage = r.Usage
	return *cmp.Or(r.Delivered, s.submission.Workspace.Snapshot), err
}

func rejection(q contracts.Question) contracts.Response {
	return contracts.Response{Question: q.ID, Digest: q.Digest, Choice: contracts.Reject}
}
