package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/dashboard"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (a *app) dashboardCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "dashboard", Short: "Serve the web pages of the goals", Args: cobra.NoArgs}
	address := cmd.Flags().String("listen", "127.0.0.1:7295", "the `address` to serve on")
	cmd.RunE = a.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		token, from, err := keys.Token(ctx, a.dirs.Home)
		if err != nil {
			return err
		}
		bound, stop, err := listen(ctx, *address, dashboard.New(steering{a, c}, token))
		if err != nil {
			return err
		}
		defer stop()
		// A token in the environment is the operator's secret, and is not repeated.
		if filepath.IsAbs(from) {
			fmt.Fprintf(a.out, "http://%s/?token=%s\n", bound, url.QueryEscape(token))
		} else {
			fmt.Fprintf(a.out, "http://%s/ takes the token in %s\n", bound, from)
		}
		<-ctx.Done()
		return nil
	})
	return cmd
}

// steering gives the dashboard's buttons the checks that the commands make.
type steering struct {
	app *app
	*goals.Client
}

func (s steering) Evidence(ctx context.Context, digest contracts.Digest) (contracts.Evidence, error) {
	return blob.GetJSON[contracts.Evidence](ctx, s.Blobs, digest)
}

func (s steering) Patch(ctx context.Context, r contracts.Result) ([]byte, bool, error) {
	if !s.Local {
		// The user's folder is on some other machine.
		return s.Client.Patch(ctx, r)
	}
	return s.app.patchOf(ctx, s.Client, r)
}

func (s steering) Respond(ctx context.Context, r contracts.Result, response contracts.Response) error {
	if err := s.app.mayGoOn(ctx, s.Client, r, false); err != nil {
		return err
	}
	return s.Tell(ctx, r.ID, goals.Responding(response))
}

func (s steering) Report(ctx context.Context, r contracts.Result, report contracts.StepReport) (err error) {
	keyless := false
	// A cluster's goal has its workspace on some other machine.
	if s.Local {
		keyless, err = s.app.completeReport(ctx, s.Client, r, &report)
	}
	if err := cmp.Or(err, s.app.mayGoOn(ctx, s.Client, r, keyless)); err != nil {
		return err
	}
	return s.Tell(ctx, r.ID, goals.Reporting(report))
}
