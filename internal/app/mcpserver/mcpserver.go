// Package mcpserver offers the gate and goals to another agent, over MCP.
//
// Its client is an agent, so it can waive nothing, approve nothing, and choose no model, sandbox or other
// folder. Each tool answers as the command of the same name does with --json, whatever the goal's outcome.
//
// A goal can take an hour, and many clients give up on a call after a minute. So a goal belongs to the server and not to
// the call that started it (job.go). A call only waits for a while (wait.go), and the client asks again with show.
package mcpserver

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Server is one MCP server.
type Server struct {
	// Connect returns a client for one call or one goal, so that a bus which is away fails only that.
	Connect func(context.Context) (*goals.Client, error)
	// Options are those of every goal. They come from whoever started the server.
	Options contracts.Options

	// serving ends when the server does, and busy counts the calls and the jobs that it must then wait for.
	serving context.Context
	busy    sync.WaitGroup

	mu sync.Mutex
	// jobs holds the goals that this server has started or taken up, by their ids.
	jobs map[string]*job
}

// Run serves one client until it leaves or ctx ends. A local goal that is still running then stops where it is, and can be resumed.
func (s *Server) Run(ctx context.Context, transport mcp.Transport) error {
	serving, stop := context.WithCancel(ctx)
	defer s.busy.Wait()
	defer stop()
	s.serving = serving
	s.jobs = map[string]*job{}
	server := mcp.NewServer(&mcp.Implementation{Name: "pawl", Version: "1"}, nil)
	s.addTools(server)

	err := server.Run(serving, transport)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// call is one use of a tool.
type call struct {
	goals   *goals.Client
	request *mcp.CallToolRequest
	started time.Time
}

// answer is what one tool does. It returns the texts that the client gets: a document, and then any words about it.
type answer[In any] func(context.Context, call, In) ([]string, error)

// handler gives each call a client, and a context that also ends when the serving does.
func handler[In any](s *Server, do answer[In]) mcp.ToolHandlerFor[In, any] {
	return func(ctx context.Context, request *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		started := time.Now()
		s.busy.Add(1)
		defer s.busy.Done()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stop := context.AfterFunc(s.serving, cancel)
		defer stop()

		c, err := s.Connect(ctx)
		if err != nil {
			return nil, nil, redacted(err)
		}
		defer c.Close()
		texts, err := do(ctx, call{goals: c, request: request, started: started}, in)
		if err != nil {
			return nil, nil, redacted(err)
		}
		result := new(mcp.CallToolResult)
		for _, text := range texts {
			result.Content = append(result.Content, &mcp.TextContent{Text: text})
		}
		return result, nil, nil
	}
}

func redacted(err error) error { return errors.New(redact.Text(err.Error())) }
