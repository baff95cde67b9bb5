package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/pkg/clip"
)

// A client is an agent, so it can waive nothing, approve nothing, and choose no model, sandbox or other folder.
type (
	gateInput struct {
		Patch  string   `json:"patch,omitempty" jsonschema:"a diff to judge against the workspace as it stands"`
		Base   string   `json:"base,omitempty" jsonschema:"without a patch: the revision that the change would be merged into"`
		Head   string   `json:"head,omitempty" jsonschema:"the revision to judge; HEAD by default"`
		Accept []string `json:"accept,omitempty" jsonschema:"shell commands that fail before the change and must pass after it"`
	}
	goalInput struct {
		Goal   string   `json:"goal"`
		Accept []string `json:"accept,omitempty" jsonschema:"shell commands that fail now and must pass afterwards"`
	}
	idInput struct {
		ID string `json:"id" jsonschema:"a goal's id"`
	}
)

func (a *app) mcpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "mcp", Short: "Offer the gate and goals to another agent, over MCP on standard input and output", Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			dir, errDir := a.folder("")
			_, errSettings := a.stack()
			if err := errors.Join(errDir, errSettings); err != nil {
				return err
			}
			server := mcp.NewServer(&mcp.Implementation{Name: "pawl", Version: "1"}, nil)
			own := self{a.program, dir}
			offer(server, own, "gate", "Judge a change with the project's own checks. The outcome is verified only if something is shown to be fixed and nothing breaks.",
				func(in gateInput) ([]string, string) {
					if in.Patch != "" {
						return append(accepting(in.Accept), "gate", "--json", "--patch=-"), in.Patch
					}
					return append(accepting(in.Accept), "gate", "--json", "--base="+in.Base, "--head="+in.Head), ""
				})
			offer(server, own, "submit_goal", "Have Pawl work towards a goal in a copy of the workspace, and wait for the result. The workspace is not changed.",
				func(in goalInput) ([]string, string) {
					return append(accepting(in.Accept), "run", "--json", "--", in.Goal), ""
				})
			offer(server, own, "show", "Return a goal's result.", func(in idInput) ([]string, string) { return []string{"show", "--json", "--", in.ID}, "" })
			offer(server, own, "diff", "Return a goal's patch.", func(in idInput) ([]string, string) { return []string{"diff", "--", in.ID}, "" })
			if err := server.Run(ctx, &mcp.StdioTransport{}); ctx.Err() == nil {
				return err
			}
			return nil
		}),
	}
}

func accepting(commands []string) (flags []string) {
	for _, command := range commands {
		flags = append(flags, "--accept="+command)
	}
	return flags
}

// self runs this program again, so that a call is exactly the command of the same name.
type self struct{ name, workspace string }

func offer[In any](server *mcp.Server, own self, name, description string, command func(In) (args []string, input string)) {
	mcp.AddTool(server, &mcp.Tool{Name: name, Description: description}, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
		args, input := command(in)
		text, err := own.run(ctx, args, input)
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
	})
}

// run counts any result as an answer, whatever its outcome.
func (s self) run(ctx context.Context, args []string, input string) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	var stdout bytes.Buffer
	stderr := clip.NewBuffer(8 << 10)
	cmd := exec.CommandContext(ctx, program, append([]string{"--workspace=" + s.workspace}, args...)...)
	cmd.Args[0] = s.name
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &stdout
	cmd.Stderr = stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second
	if err := cmd.Run(); stdout.Len() == 0 {
		return "", errors.Join(fmt.Errorf("%s", strings.TrimSpace(stderr.String())), err)
	}
	return stdout.String(), nil
}
