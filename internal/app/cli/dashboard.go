package cli

import (
	"context"
	"fmt"
	"log/slog"
	"net/url"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/dashboard"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/app/server"
)

func dashboardCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Serve the web pages of the goals",
		Long: `Serves the web pages of the goals, and prints the link.
While it runs, it ends the waits that are due, and runs the goals that you take up on its pages.`,
		Args: cobra.NoArgs,
	}
	address := cmd.Flags().String("listen", "127.0.0.1:7295", "the `address` to serve on")
	cmd.RunE = s.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		token, from, err := keys.Token(ctx, c.Dirs.Home)
		if err != nil {
			return err
		}
		// A cluster's goals have their workspaces on other machines.
		c.User.IsElsewhere = !c.IsLocal()
		supervisor := goals.NewSupervisor(ctx, c, s.log(slog.LevelWarn))
		bound, stop, err := server.Listen(ctx, *address, dashboard.New(supervisor, token))
		if err != nil {
			return err
		}
		defer stop()
		// A token in the environment is the operator's secret, and is not repeated.
		if filepath.IsAbs(from) {
			fmt.Fprintf(s.out, "http://%s/?token=%s\n", bound, url.QueryEscape(token))
		} else {
			fmt.Fprintf(s.out, "http://%s/ takes the token in %s\n", bound, from)
		}
		supervisor.Run()
		return nil
	})
	return cmd
}
