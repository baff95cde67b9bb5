// Package mcpserver offers the gate and goals to another agent, over MCP.
//
// Its client is an agent, so it can waive nothing, approve nothing, and choose no model, sandbox or other
// folder. Each tool answers as the command of the same name does with --json, whatever the goal's outcome.
package mcpserver

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Server is one MCP server.
type Server struct {
	// Connect returns a client for one call, so that a bus which is away fails only that call.
	Connect func(context.Context) (*goals.Client, error)
	// Options are those of every goal. They come from whoever started the server.
	Options contracts.Options

	calls sync.WaitGroup
}

type gateInput struct {
	Patch  string   `json:"patch,omitempty" jsonschema:"a diff to judge against the workspace as it stands"`
	Base   string   `json:"base,omitempty" jsonschema:"without a patch: the revision that the change would be merged into"`
	Head   string   `json:"head,omitempty" jsonschema:"the revision to judge; HEAD by default"`
	Accept []string `json:"accept,omitempty" jsonschema:"shell commands that fail before the change and must pass after it"`
}

type goalInput struct {
	Goal   string   `json:"goal"`
	Accept []string `json:"accept,omitempty" jsonschema:"shell commands that fail now and must pass afterwards"`
}

type idInput struct {
	ID string `json:"id" jsonschema:"a goal's id"`
}

// Run serves one client until it leaves or ctx ends. The goals that are still running are then cancelled.
func (s *Server) Run(ctx context.Context, transport mcp.Transport) error {
	serving, stop := context.WithCancel(ctx)
	defer s.calls.Wait()
	defer stop()
	server := mcp.NewServer(&mcp.Implementation{Name: "pawl", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{
		Name: "gate",
		Description: "Judge a change with the project's own checks. " +
			"The outcome is verified only if something is shown to be fixed and nothing breaks. " +
			"If the result has an approval, show its changes to a person: only they may accept them, with pawl approve ID.",
	}, handler(serving, s, s.gate))
	mcp.AddTool(server, &mcp.Tool{
		Name:        "submit_goal",
		Description: "Have Pawl work towards a goal in a copy of the workspace, and wait for the result. The workspace is not changed.",
	}, handler(serving, s, s.submitGoal))
	mcp.AddTool(server, &mcp.Tool{Name: "show", Description: "Return a goal's result."}, handler(serving, s, show))
	mcp.AddTool(server, &mcp.Tool{Name: "diff", Description: "Return a goal's patch."}, handler(serving, s, diff))

	err := server.Run(serving, transport)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// answer is what one tool does. It returns the text that the client gets.
type answer[In any] func(context.Context, *goals.Client, In) (string, error)

// handler gives each call a client, and a context that also ends when the serving does.
func handler[In any](serving context.Context, s *Server, do answer[In]) mcp.ToolHandlerFor[In, any] {
	return func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		s.calls.Add(1)
		defer s.calls.Done()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(serving, cancel)
		defer stop()

		c, err := s.Connect(ctx)
		if err != nil {
			return nil, nil, redacted(err)
		}
		defer c.Close()
		text, err := do(ctx, c, in)
		if err != nil {
			return nil, nil, redacted(err)
		}
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	}
}

func redacted(err error) error { return errors.New(redact.Text(err.Error())) }

func (s *Server) gate(ctx context.Context, c *goals.Client, in gateInput) (string, error) {
	change := goals.Change{Base: in.Base, Head: in.Head}
	if in.Patch != "" {
		change = goals.Change{Patch: []byte(in.Patch), PatchName: "-"}
	}
	submission, err := c.ToJudge(ctx, change)
	if err != nil {
		return "", err
	}
	submission.Accept = in.Accept
	submission.Options = s.Options
	return seeThrough(ctx, c, submission)
}

func (s *Server) submitGoal(ctx context.Context, c *goals.Client, in goalInput) (string, error) {
	if err := intake.CheckGoal(in.Goal); err != nil {
		return "", err
	}
	submission := contracts.Submission{Goal: in.Goal, Accept: in.Accept, Options: s.Options}
	c.ChooseModel(&submission.Options)
	if err := c.Attach(ctx, &submission, goals.Folders{}); err != nil {
		return "", err
	}
	return seeThrough(ctx, c, submission)
}

func seeThrough(ctx context.Context, c *goals.Client, submission contracts.Submission) (string, error) {
	id, err := c.Start(ctx, submission)
	if err != nil {
		return "", err
	}
	r, err := c.Attend(ctx, id, goals.Attention{})
	if err != nil {
		return "", c.Kept(id, err)
	}
	return asJSON(r)
}

func show(ctx context.Context, c *goals.Client, in idInput) (string, error) {
	r, err := c.Current(ctx, in.ID)
	if err != nil {
		return "", err
	}
	return asJSON(r)
}

func diff(ctx context.Context, c *goals.Client, in idInput) (string, error) {
	r, err := c.Current(ctx, in.ID)
	if err != nil {
		return "", err
	}
	patch, has, err := c.Patch(ctx, r)
	if !has {
		return "", goals.NoPatch(r)
	}
	return string(patch), err
}

func asJSON(r contracts.Result) (string, error) {
	var text strings.Builder
	err := goals.WriteJSON(&text, r)
	return text.String(), err
}
