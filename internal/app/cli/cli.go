// Package cli is Pawl's command line. It reads flags and files, and prints. The rules are in package goals.
//
// Each command is a function that takes the session and returns a cobra.Command. The list is in rootCommand.
// Their behaviours are written down as scripts, in cmd/pawl/testdata/script.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/redact"
)

// Run runs a command line and returns its exit code.
func Run(built catalog.Catalog, args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	s := newSession(built, args[0])
	defer s.close()
	root := rootCommand(s)
	root.SetArgs(args[1:])
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return s.code
	}
	failed, hasRun := errors.AsType[exit](err)
	switch {
	case ctx.Err() != nil:
		failed = exit{exitInterrupted, fmt.Errorf("interrupted: %w", err)}
	case !hasRun:
		// Cobra has refused the flags or the arguments.
		failed = exit{exitUsage, fmt.Errorf("%w\nSee %s --help", err, cmd.CommandPath())}
	}
	fmt.Fprintln(s.err, "pawl:", view.Inert(redact.Text(failed.Error())))
	return failed.code
}

func rootCommand(s *session) *cobra.Command {
	root := &cobra.Command{
		Use:   "pawl",
		Short: `Pawl runs unattended agents whose "done" can be believed`,
		Long: `Pawl gives a goal to fixers and a model, which edit a sandboxed copy of your workspace.
The project's own checks measure each change, and it is kept only if it is better and breaks nothing.`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVarP(&s.user.Folder, "workspace", "C", "", "the workspace's `folder` (default .)")
	root.PersistentFlags().StringArrayVar(&s.domainDirs, "domain-dir", nil, "a `folder` that holds a declarative domain, or several")
	cobra.EnableCommandSorting = false
	cobra.EnableCaseInsensitive = true
	showFlagsInGroups(root)

	add := func(heading string, commands ...func(*session) *cobra.Command) {
		root.AddGroup(&cobra.Group{ID: heading, Title: heading + ":"})
		for _, command := range commands {
			cmd := command(s)
			cmd.GroupID = heading
			root.AddCommand(cmd)
		}
	}
	add("Start goals", runCommand, continueCommand, gateCommand, submitCommand, actionCommand)
	add("Look at goals, and take their work", listCommand, showCommand, watchCommand, diffCommand, applyCommand, undoCommand)
	add("Steer goals", resumeCommand, cancelCommand, approveCommand, rejectCommand, answerCommand, planCommand, stepCommand, eventCommand)
	add("Set a workspace up", detectCommand, domainsCommand, doctorCommand, initCommand, hookCommand)
	add("Operate Pawl", serveCommand, provisionCommand, dashboardCommand, ledgerCommand, promptsCommand, benchCommand, mcpCommand)
	return root
}

// groupCommand returns a command that only holds others.
func groupCommand(name, short, choices string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs}
	cmd.RunE = func(*cobra.Command, []string) error { return errors.New("say what to do: " + choices) }
	cmd.AddCommand(members...)
	return cmd
}
