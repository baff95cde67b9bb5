// Package mcpclient makes tools of what the operator's MCP servers offer.
//
// A server's tool acts outside the sandbox. So it counts as high in risk, whatever the server says of it, unless the operator allows it.
package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/pawl-dev/pawl/internal/awake"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const (
	startTime = time.Minute
	maxTools  = 500
)

// Servers starts each server when it is first needed.
type Servers struct {
	Configured []config.MCPServer

	mu       sync.Mutex
	sessions map[string]*mcp.ClientSession
}

// Tools returns each server's tools, as SERVER_TOOL.
func (s *Servers) Tools(ctx context.Context) (tools []tool.Tool, err error) {
	ctx, cancel := awake.WithTimeout(ctx, startTime, context.DeadlineExceeded)
	defer cancel()
	for _, server := range s.Configured {
		own, err := s.list(ctx, server)
		if err != nil {
			return nil, fmt.Errorf("the MCP server %s: %w. Correct it in config.toml, or take it out", server.Name, err)
		}
		tools = append(tools, own...)
	}
	return tools, nil
}

var notInToolName = regexp.MustCompile(`[^\w-]`)

// list returns one server's tools.
func (s *Servers) list(ctx context.Context, server config.MCPServer) ([]tool.Tool, error) {
	session, err := s.session(ctx, server)
	if err != nil {
		return nil, err
	}
	var tools []tool.Tool
	for offered, err := range session.Tools(ctx, nil) {
		if err != nil || len(tools) == maxTools {
			return nil, errors.Join(err, fmt.Errorf("it must list its tools, and at most %d", maxTools))
		}
		tools = append(tools, toolFor(server, session, offered))
	}
	return tools, nil
}

func toolFor(server config.MCPServer, session *mcp.ClientSession, offered *mcp.Tool) tool.Tool {
	entry := tool.Entry{
		Name:        server.Name + "_" + notInToolName.ReplaceAllString(offered.Name, "_"),
		Description: clip.Middle(offered.Description, 2000),
		Effect:      tool.Outside,
		Risk:        tool.High,
	}
	if slices.Contains(server.Allow, offered.Name) || slices.Contains(server.Allow, "*") {
		entry.Risk = tool.Low
	}
	remote := remoteTool{session: session, name: offered.Name, shownAs: entry.Name}
	// The schema came from JSON, so encoding it cannot fail.
	schema, _ := json.Marshal(offered.InputSchema)
	t, err := tool.WithSchema(entry, schema, remote.call)
	if err != nil {
		// The schema may have a pattern that Go cannot compile. The server is then left to validate the arguments.
		t, _ = tool.WithSchema(entry, []byte(`{"type": "object"}`), remote.call)
		t.Schema, _ = offered.InputSchema.(map[string]any)
	}
	return t
}

// remoteTool is a tool of a running server, under the server's name for it and under Pawl's.
type remoteTool struct {
	session *mcp.ClientSession
	name    string
	shownAs string
}

func (r remoteTool) call(ctx context.Context, d tool.Draft, arguments json.RawMessage) (tool.Result, error) {
	ctx, cancel := awake.WithTimeout(ctx, time.Duration(d.Spec.Options.CheckTimeout), context.DeadlineExceeded)
	defer cancel()
	answer, err := r.session.CallTool(ctx, &mcp.CallToolParams{Name: r.name, Arguments: arguments})
	if err != nil {
		return tool.Result{
			Text:    fmt.Sprintf("Outcome unknown: %v. Do not repeat the call unless that is harmless.", err),
			Summary: r.shownAs + ": " + err.Error(),
			Failed:  true,
		}, nil
	}
	return tool.Result{Text: textOf(answer), Summary: r.shownAs, Failed: answer.IsError}, nil
}

func textOf(answer *mcp.CallToolResult) string {
	var parts []string
	for _, content := range answer.Content {
		switch content := content.(type) {
		case *mcp.TextContent:
			parts = append(parts, content.Text)
		case *mcp.EmbeddedResource:
			if content.Resource != nil {
				parts = append(parts, content.Resource.Text)
			}
		default:
			parts = append(parts, "[content that is not text]")
		}
	}
	if len(parts) == 0 && answer.StructuredContent != nil {
		structured, _ := json.Marshal(answer.StructuredContent)
		return string(structured)
	}
	return strings.Join(parts, "\n")
}

// session returns the connection to a server, and starts one if there is none.
func (s *Servers) session(ctx context.Context, server config.MCPServer) (*mcp.ClientSession, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session := s.sessions[server.Name]; session != nil {
		return session, nil
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "pawl", Version: "1"}, nil).Connect(ctx, transport(server), nil)
	if err != nil {
		return nil, err
	}
	if s.sessions == nil {
		s.sessions = map[string]*mcp.ClientSession{}
	}
	s.sessions[server.Name] = session
	go func() {
		// However the session ends, the next call starts another.
		_ = session.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.sessions, server.Name)
	}()
	return session, nil
}

// transport gives a server only the variables that are named for it, and never the workspace to start in.
func transport(server config.MCPServer) mcp.Transport {
	if server.URL != "" {
		// The token must not follow a redirect.
		refuse := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		client := &http.Client{Transport: bearer(os.Getenv(server.Token)), CheckRedirect: refuse}
		return &mcp.StreamableClientTransport{Endpoint: server.URL, DisableStandaloneSSE: true, HTTPClient: client}
	}
	cmd := exec.Command(server.Command[0], server.Command[1:]...) //nolint:noctx // it outlasts the call, and ends when its input does
	cmd.Dir = "/"
	cmd.Env = []string{}
	for _, name := range append([]string{"PATH", "HOME"}, server.Env...) {
		if value, set := os.LookupEnv(name); set {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	return &mcp.CommandTransport{Command: cmd}
}

// bearer is a transport that sends a token with each request, unless it is empty.
type bearer string

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if b != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+string(b))
	}
	return http.DefaultTransport.RoundTrip(request)
}

// Close ends the servers that were started.
func (s *Servers) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, session := range s.sessions {
		// A server that does not end by itself is killed.
		_ = session.Close()
	}
}
