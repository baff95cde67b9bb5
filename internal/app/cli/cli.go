// Package cli is Pawl's command line.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/app/view/report"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/persist"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/catalog/mcpclient"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/telemetry"
	"github.com/pawl-dev/pawl/internal/telemetry/otlp"
)

// The exit codes that are not an outcome's.
const (
	exitRefused     = 1
	exitUsage       = 2
	exitEnvironment = 3
	exitInterrupted = 130
)

const busVariable = "PAWL_NATS_URL"

// app is one run of the program.
type app struct {
	// built is what main listed, and catalog has the declarative domains too.
	built, catalog catalog.Catalog
	program        string
	out, err       view.Screen

	// workspace is what -C gave, or "".
	workspace  string
	domainDirs []string
	// include holds what --include gave.
	include []string
	json    bool
	format  report.Format
	dirs    config.Dirs
	servers mcpclient.Servers
	// asked says that a question has been put at the terminal.
	asked bool
	// code is the exit code of a command that returns no error.
	code int
}

// Run runs a command line and returns its exit code.
func Run(c catalog.Catalog, args []string) int {
	a := &app{built: c, catalog: c, program: args[0], out: view.NewScreen(os.Stdout), err: view.NewScreen(os.Stderr)}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)
	defer a.servers.Close()
	root := a.root()
	root.SetArgs(args[1:])
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return a.code
	}
	failed, ran := errors.AsType[exit](err)
	switch {
	case ctx.Err() != nil:
		failed = exit{exitInterrupted, fmt.Errorf("interrupted: %w", err)}
	case !ran:
		failed = exit{exitUsage, fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())}
	}
	fmt.Fprintln(a.err, "pawl:", view.Inert(redact.Text(failed.Error())))
	return failed.code
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "pawl",
		Short: `Pawl runs unattended agents whose "done" can be believed`,
		Long: `Pawl gives a goal to fixers and a model, which edit a sandboxed copy of your workspace.
The project's own checks measure each change, and it is kept only if it is better and breaks nothing.`,
		SilenceErrors: true, SilenceUsage: true,
	}
	if build, known := debug.ReadBuildInfo(); known {
		root.Version = build.Main.Version
	}
	root.PersistentFlags().StringVarP(&a.workspace, "workspace", "C", "", "the workspace's `folder` (default .)")
	root.PersistentFlags().StringArrayVar(&a.domainDirs, "domain-dir", nil, "a `folder` that holds a declarative domain, or several")
	cobra.EnableCommandSorting = false
	cobra.EnableCaseInsensitive = true
	root.AddCommand(
		a.withInclude(a.runCommand()), a.withInclude(a.gateCommand()), a.withInclude(a.submitCommand()),
		a.listCommand(), a.showCommand(), a.watchCommand(), a.diffCommand(), a.applyCommand(), a.undoCommand(), a.resumeCommand(), a.cancelCommand(),
	)
	root.AddCommand(a.respondCommands()...)
	root.AddCommand(
		a.planCommand(), a.withInclude(a.stepCommand()), a.eventCommand(),
		a.withInclude(a.detectCommand()), a.domainsCommand(), a.withInclude(a.doctorCommand()), a.initCommand(),
		a.serveCommand(), a.provisionCommand(), a.dashboardCommand(),
		a.ledgerCommand(), a.promptsCommand(), a.benchCommand(), a.mcpCommand(),
	)
	showFlagsInGroups(root)
	return root
}

// exit is an error with the exit code that it calls for.
type exit struct {
	code int
	error
}

func (e exit) Unwrap() error { return e.error }

// coded gives an error an exit code, unless it is nil or has one.
func coded(code int, err error) error {
	if err == nil || errors.As(err, new(exit)) {
		return err
	}
	return exit{code, err}
}

// usage blames the user for an error, unless that is the bus's or the disk's.
func usage(err error) error {
	if errors.Is(err, persist.ErrFull) || errors.Is(err, persist.ErrUnavailable) || errors.Is(err, syscall.ENOSPC) {
		return coded(exitEnvironment, err)
	}
	return coded(exitUsage, err)
}

// action makes a command of a function. Its errors are the environment's unless it says otherwise.
func action(do func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error { return coded(exitEnvironment, do(cmd.Context(), args)) }
}

func (a *app) withJSON(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().BoolVar(&a.json, "json", false, "print JSON, and nothing else, on standard output")
	return cmd
}

func (a *app) withFormat(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Func("format", "print the result in this `form`: text, json, markdown, sarif or junit", func(name string) error {
		name = strings.ToLower(name)
		a.json = a.json || name == "json"
		a.format = report.Formats()[name]
		if a.format == nil && name != "json" && name != "text" {
			return errors.New("it must be text, json, markdown, sarif or junit")
		}
		return nil
	})
	return cmd
}

func (a *app) printJSON(document any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func (a *app) log(level slog.Level) *slog.Logger {
	return telemetry.Logger(slog.NewTextHandler(a.err, &slog.HandlerOptions{Level: level}))
}

// stack makes Pawl's folders and reads the operator's settings.
func (a *app) stack() (s stack.Stack, err error) {
	a.dirs, err = config.FindDirs()
	if err == nil {
		a.dirs, err = a.dirs.Create()
	}
	if err := errors.Join(err, a.built.Validate()); err != nil {
		return s, err
	}
	if err := a.declare(); err != nil {
		return s, usage(err)
	}
	operator, err := config.ReadOperator(a.dirs.File)
	for name := range operator.BaseURLs {
		if row, unknown := a.catalog.Provider(name); row.Name != name {
			err = errors.Join(err, unknown, fmt.Errorf("%s: base_urls: %q is not a provider's name", a.dirs.File, name))
		}
	}
	a.servers.Configured = operator.MCP
	a.catalog.Served = a.servers.Tools
	return stack.Stack{Catalog: a.catalog, Operator: operator, Cache: a.dirs.Cache}, usage(err)
}

// connected makes a command of a function that works on goals.
func (a *app) connected(do func(ctx context.Context, c *goals.Client, args []string) error, options ...nats.Option) func(*cobra.Command, []string) error {
	return action(func(ctx context.Context, args []string) error {
		s, err := a.stack()
		if err != nil {
			return err
		}
		log := a.log(slog.LevelWarn)
		var flush func()
		s.Tracers, flush, err = otlp.Start(ctx, log)
		if err != nil {
			return err
		}
		defer flush()
		var c *goals.Client
		if url := os.Getenv(busVariable); url != "" {
			c, err = goals.Cluster(ctx, s, url, append(options, bus.Telling(log))...)
		} else {
			c, err = goals.Local(ctx, s, a.dirs.Home, log)
		}
		if err != nil {
			return err
		}
		defer c.Close()
		return do(ctx, c, args)
	})
}
