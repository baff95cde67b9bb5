package cli

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/mcpserver"
)

func mcpCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Offer the gate and goals to another agent, over MCP on standard input and output",
		Args:  cobra.NoArgs,
	}
	// Its goals take their options from the variables and the files alone.
	options := addSomeOptions(cmd)
	cmd.RunE = action(func(ctx context.Context, _ []string) (err error) {
		log := s.log(slog.LevelWarn)
		loaded, err := s.tracedStack(ctx, log)
		if err != nil {
			return err
		}
		loaded.User.Folder, err = goals.RealFolder(cmp.Or(s.user.Folder, "."))
		if err != nil {
			return err
		}
		chosen, err := options.read()
		if err != nil {
			return err
		}
		server := mcpserver.Server{
			Connect: func(ctx context.Context) (*goals.Client, error) { return connect(ctx, loaded, log) },
			Options: chosen,
		}
		return server.Run(ctx, &mcp.StdioTransport{})
	})
	return cmd
}
