package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/server"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/telemetry"
)

func serveCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve SERVICE...",
		Short: "Run services on the bus at PAWL_NATS_URL",
		Long: "Runs services on the bus at PAWL_NATS_URL: " + strings.Join(stack.All(), ", ") + `, or all.
Without that variable, "serve all" starts a bus of its own. The detector's flags are the operator's
settings, which a goal can only tighten.`,
	}
	process := server.Server{BusURL: os.Getenv(busVariable)}
	var remotes config.Remotes
	flags := cmd.Flags()
	flags.StringVar(&process.Address, "listen", os.Getenv("PAWL_LISTEN"),
		"serve /healthz, /readyz, /metrics and the ledger's dashboard on this `address`, such as 127.0.0.1:9464")
	flags.StringSliceVar(&remotes.Clone, "allow-git", listIn("PAWL_ALLOW_GIT"),
		"let goals name the git URLs that match this `pattern`, such as https://git.example.com/team/*")
	flags.StringSliceVar(&remotes.Push, "allow-push", listIn("PAWL_ALLOW_PUSH"),
		"let goals push new branches to the git URLs that match this `pattern`")
	format := flags.String("log-format", cmp.Or(os.Getenv("PAWL_LOG_FORMAT"), "text"), "the `form` of the log: text or json")
	options := addOptions(cmd, option.AnyUse)
	cmd.RunE = action(func(ctx context.Context, args []string) (err error) {
		if len(args) == 0 {
			// The error for a wrong name lists the right ones.
			args = []string{""}
		}
		var errNames, errLog error
		process.Services, errNames = stack.Named(args)
		process.Log, errLog = serviceLog(s, *format)
		chosen, errOptions := options.read()
		if err := errors.Join(errNames, errLog, errOptions, remotes.Validate()); err != nil {
			return goals.Mistaken(err)
		}
		process.Stack, err = s.tracedStack(ctx, process.Log)
		if err != nil {
			return err
		}
		operator := &process.Stack.Operator
		// Only the planner has the keys, and only the detector's settings count.
		if process.Runs("detector") && process.Runs("planner") {
			s.notify(goals.ChooseModel(process.Stack.Catalog, &chosen, operator.Options))
		}
		operator.Options = option.Over(chosen, operator.Options)
		operator.Remotes.Clone = slices.Concat(remotes.Clone, operator.Remotes.Clone)
		operator.Remotes.Push = slices.Concat(remotes.Push, operator.Remotes.Push)
		return process.Run(ctx)
	})
	return cmd
}

func serviceLog(s *session, format string) (*slog.Logger, error) {
	switch strings.ToLower(format) {
	case "text":
		return s.log(slog.LevelInfo), nil
	case "json":
		return telemetry.Logger(slog.NewJSONHandler(s.err, nil)), nil
	default:
		return nil, fmt.Errorf("--log-format: %q is not text or json", format)
	}
}

// listIn returns the entries of a variable, which has commas or spaces between them.
func listIn(variable string) []string {
	return strings.FieldsFunc(os.Getenv(variable), func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
}

func provisionCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "provision",
		Short: "Create the streams, buckets and consumers, so that no service needs the right to",
		Args:  cobra.NoArgs,
	}
	replicas := cmd.Flags().Int("replicas", 0, "the `number` of copies of each stream (default: as it is, or 1)")
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		url := os.Getenv(busVariable)
		if url == "" || *replicas < 0 || *replicas > 5 {
			return goals.Mistaken(fmt.Errorf("set %s to the bus, and give at most 5 replicas", busVariable))
		}
		if err := server.Provision(ctx, url, *replicas); err != nil {
			return err
		}
		fmt.Fprintln(s.out, "The bus is provisioned.")
		return nil
	})
	return cmd
}
