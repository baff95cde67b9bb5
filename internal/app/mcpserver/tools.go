package mcpserver

import (
	"context"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const askAgain = "If the outcome is running, the goal goes on: call show with its id and wait_seconds until it is not. "

func (s *Server) addTools(server *mcp.Server) {
	mcp.AddTool(server, &mcp.Tool{
		Name: "gate",
		Description: "Judge a change with the project's own checks. " +
			"The outcome is verified only if something is shown to be fixed and nothing breaks. " + askAgain +
			"If the result has an approval, show its changes to a person: only they may accept them, with pawl approve ID.",
	}, handler(s, s.gate))
	mcp.AddTool(server, &mcp.Tool{
		Name: "submit_goal",
		Description: "Have Pawl work towards a goal in a copy of the workspace, and return its id with the result so far. " + askAgain +
			"The workspace is not changed. The result's summary is the working model's own words, which nothing has checked.",
	}, handler(s, s.submitGoal))
	mcp.AddTool(server, &mcp.Tool{
		Name: "show",
		Description: "Return a goal's result, or how far it has got. " +
			"With wait_seconds it waits for the goal, and goes on with one of this workspace that was interrupted.",
	}, handler(s, s.show))
	mcp.AddTool(server, &mcp.Tool{
		Name:        "diff",
		Description: "Return a goal's patch. With draft or attempt, return work of the goal's that need not have been accepted.",
	}, handler(s, diff))
	mcp.AddTool(server, &mcp.Tool{Name: "cancel", Description: "End a goal that you have started. Its work is kept."}, handler(s, s.cancel))
}

type gateInput struct {
	Patch  string   `json:"patch,omitempty" jsonschema:"a diff to judge against the workspace as it stands"`
	Base   string   `json:"base,omitempty" jsonschema:"without a patch: the revision that the change would be merged into"`
	Head   string   `json:"head,omitempty" jsonschema:"the revision to judge; HEAD by default"`
	Accept []string `json:"accept,omitempty" jsonschema:"shell commands that fail before the change and must pass after it"`
	Wait   *int     `json:"wait_seconds,omitempty" jsonschema:"how long to wait for the result; 50 by default"`
}

func (s *Server) gate(ctx context.Context, c call, in gateInput) ([]string, error) {
	limit, err := patience(in.Wait, gatePatience)
	if err != nil {
		return nil, err
	}
	change := goals.Change{Base: in.Base, Head: in.Head}
	if in.Patch != "" {
		change = goals.Change{Patch: []byte(in.Patch), PatchName: "-"}
	}
	submission, err := c.goals.ToJudge(ctx, change)
	if err != nil {
		return nil, err
	}
	submission.Accept = in.Accept
	submission.Options = s.Options
	return s.start(ctx, c, submission, limit)
}

type goalInput struct {
	Goal   string   `json:"goal"`
	Accept []string `json:"accept,omitempty" jsonschema:"shell commands that fail now and must pass afterwards"`
	Wait   *int     `json:"wait_seconds,omitempty" jsonschema:"how long to wait for the result; 20 by default, and 0 for only the id"`
}

func (s *Server) submitGoal(ctx context.Context, c call, in goalInput) ([]string, error) {
	limit, err := patience(in.Wait, goalPatience)
	if err != nil {
		return nil, err
	}
	if err := intake.CheckGoal(in.Goal); err != nil {
		return nil, err
	}
	submission := contracts.Submission{Goal: in.Goal, Accept: in.Accept, Options: s.Options}
	c.goals.ChooseModel(&submission.Options)
	if err := c.goals.Attach(ctx, &submission, goals.Folders{}); err != nil {
		return nil, err
	}
	return s.start(ctx, c, submission, limit)
}

// start hands a goal to a job, and waits a while for it.
func (s *Server) start(ctx context.Context, c call, submission contracts.Submission, limit time.Duration) (texts []string, err error) {
	submission.ID, err = c.goals.Start(ctx, submission)
	if err != nil {
		return nil, err
	}
	j := s.attend(goals.Submitted(submission, time.Now().UTC()))
	return c.await(ctx, limit, j.done, j.look)
}

type showInput struct {
	ID   string `json:"id" jsonschema:"a goal's id"`
	Wait *int   `json:"wait_seconds,omitempty" jsonschema:"how long to wait while it is running; 0 by default, and 50 suits most clients"`
}

func (s *Server) show(ctx context.Context, c call, in showInput) ([]string, error) {
	limit, err := patience(in.Wait, 0)
	if err != nil {
		return nil, err
	}
	// A cluster's ledger does not have a goal until that has opened, so the job is asked first.
	if j := s.jobOf(in.ID); j != nil && !j.isDone() {
		return c.await(ctx, limit, j.done, j.look)
	}
	r, err := c.goals.Current(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	isOursAndInterrupted := c.goals.Stalled(r) && r.Workspace.Path == c.goals.User.Folder
	if limit == 0 || !isOursAndInterrupted {
		return c.await(ctx, limit, nil, func() (sighting, error) { return lookUp(ctx, c.goals, r.ID) })
	}
	if err := c.goals.MayGoOn(ctx, r, nil); err != nil {
		return nil, err
	}
	j := s.attend(r)
	return c.await(ctx, limit, j.done, j.look)
}

// lookUp asks the ledger about a goal that no job of this server's attends.
func lookUp(ctx context.Context, c *goals.Client, id string) (sighting, error) {
	r, err := c.Current(ctx, id)
	return sighting{result: r, isSettled: r.Outcome != contracts.Running || c.Stalled(r)}, err
}

type diffInput struct {
	ID      string `json:"id" jsonschema:"a goal's id"`
	Draft   bool   `json:"draft,omitempty" jsonschema:"return the last draft, accepted or not"`
	Attempt *int   `json:"attempt,omitempty" jsonschema:"return the candidate with this number, from 1 to the result's attempts"`
}

func diff(ctx context.Context, c call, in diffInput) ([]string, error) {
	r, err := c.goals.Current(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	which := goals.Which{Draft: in.Draft, Attempt: in.Attempt}
	shown, err := c.goals.Diff(ctx, r, which)
	switch {
	case err != nil:
		return nil, err
	case !shown.Exists:
		return nil, c.goals.NoWork(ctx, r, which)
	case shown.Warning != "":
		return []string{string(shown.Patch), shown.Warning}, nil
	default:
		return []string{string(shown.Patch)}, nil
	}
}

type idInput struct {
	ID string `json:"id" jsonschema:"a goal's id"`
}

func (s *Server) cancel(ctx context.Context, c call, in idInput) ([]string, error) {
	j := s.jobOf(in.ID)
	if j == nil {
		return nil, fmt.Errorf("this server has started no goal %q. Give a whole id. A person can end any goal with pawl cancel ID", in.ID)
	}
	r, err := c.goals.Cancel(ctx, in.ID)
	if err != nil {
		return nil, err
	}
	if r.Outcome != contracts.Cancelled {
		return nil, goals.AlreadyEnded(r)
	}
	return c.describe(r)
}
