package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/intake"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (a *app) runCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{
		Use:   `run [flags] "goal"`,
		Short: "Work towards a goal in a sandboxed copy of the workspace",
		Example: `  pawl run "make the checks pass"
  pawl run --model openai-compatible/NAME --base-url http://localhost:11434/v1 "fix the rounding in Total"`,
	})
	options := addOptions(cmd, option.Working)
	measure := addMeasure(cmd)
	material := addMaterial(cmd)
	delivery := a.addDelivery(cmd)
	cmd.RunE = a.connected(func(ctx context.Context, c *goals.Client, args []string) (err error) {
		submission := contracts.Submission{Goal: strings.Join(args, " ")}
		if err := intake.CheckGoal(submission.Goal); err != nil {
			return usage(err)
		}
		submission.Options, err = options.read()
		if err != nil {
			return err
		}
		if c.Local {
			a.byKey(&submission.Options, c.Operator.Options)
		}
		submission.Accept = measure.accept
		if intake.NeedsWorkspace(c.Catalog, c.Operator.Options, submission) {
			submission.Workspace, err = a.capture(ctx, c, measure.hiddenDir())
		}
		if err := cmp.Or(err, usage(material.addTo(&submission))); err != nil {
			return err
		}
		return a.start(ctx, c, submission, measure, delivery)
	})
	return cmd
}

func (a *app) resumeCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: "resume ID", Short: "Go on with a goal that was interrupted, or follow one that is running", Args: oneID})
	delivery := a.addDelivery(cmd)
	cmd.RunE = a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) error {
		if err := a.checkDelivery(ctx, c, r.Workspace, delivery); err != nil {
			return err
		}
		if !r.Ended.IsZero() {
			return a.finish(ctx, c, r, delivery)
		}
		return a.goOn(ctx, c, r, delivery, nil)
	})
	return cmd
}

func (a *app) cancelCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "cancel ID", Short: "End a goal, and keep its checkpoint", Args: oneID,
		RunE: a.onGoal(func(ctx context.Context, c *goals.Client, r contracts.Result) (err error) {
			if r.Ended.IsZero() {
				r, err = c.Cancel(ctx, r.ID)
			}
			if err != nil {
				return err
			}
			if r.Outcome != contracts.Cancelled {
				return coded(exitRefused, fmt.Errorf("goal %s has already ended, as %s", r.ID, r.Outcome))
			}
			return a.report(r, view.Report{})
		}),
	})
}

// start refuses what it can before a goal exists, and then sees the goal through.
func (a *app) start(ctx context.Context, c *goals.Client, submission contracts.Submission, m *measure, d *delivery) error {
	if err := m.addTo(ctx, c, &submission); err != nil {
		return usage(err)
	}
	if err := a.checkDelivery(ctx, c, submission.Workspace, d); err != nil {
		return err
	}
	// A goal can end before it has notes, and this may be why.
	if submission.Workspace.IgnoredSettings && submission.Config+c.Operator.Options.Config == "" {
		fmt.Fprintln(a.err, config.IgnoredSettings)
	}
	if c.Local {
		_, err := c.Detector(c.Snapshots).Plan(ctx, submission)
		if refusal, refused := errors.AsType[*contracts.Failure](err); refused && refusal.Reason == contracts.ReasonInvalidGoal {
			return usage(err)
		}
	}
	submission.ID = journal.NewID()
	if err := c.Submit(ctx, submission); err != nil {
		return err
	}
	return a.attend(ctx, c, contracts.Result{ID: submission.ID}, d, nil)
}

func (a *app) goOn(ctx context.Context, c *goals.Client, r contracts.Result, d *delivery, news *goals.News) error {
	if err := a.mayGoOn(ctx, c, r, d.keyless); err != nil {
		return err
	}
	return a.attend(ctx, c, r, d, news)
}

// mayGoOn keeps a local goal from ending as an error only because this shell lacks its keys, or this build its domain.
func (a *app) mayGoOn(ctx context.Context, c *goals.Client, r contracts.Result, keyless bool) error {
	if !r.Ended.IsZero() {
		return coded(exitRefused, fmt.Errorf("goal %s has already ended, as %s", r.ID, r.Outcome))
	}
	if r.Spec == "" || !c.Unheld(r.ID) {
		return nil
	}
	spec, err := a.specOf(ctx, c, r)
	if err != nil {
		return err
	}
	if _, err := a.catalog.DomainOf(spec); err != nil {
		return coded(exitRefused, fmt.Errorf("%w. The goal is kept", err))
	}
	if err := a.lacks(spec); err != nil && !keyless {
		return usage(fmt.Errorf("%w. The goal is kept", err))
	}
	return nil
}

// specOf is empty for a goal that has yet to open.
func (a *app) specOf(ctx context.Context, c *goals.Client, r contracts.Result) (contracts.Spec, error) {
	if r.Spec == "" {
		return contracts.Spec{}, nil
	}
	return blob.GetJSON[contracts.Spec](ctx, c.Blobs, r.Spec)
}

func (a *app) lacks(spec contracts.Spec) error {
	for _, endpoint := range slices.Concat(slices.Collect(maps.Values(spec.Models))...) {
		row, err := a.catalog.Provider(endpoint.Provider)
		if err == nil {
			_, err = row.Key()
		}
		if err != nil {
			return err
		}
	}
	for _, name := range spec.Options.AgentEnv {
		if os.Getenv(name) == "" {
			return fmt.Errorf("the agent was started with %s: set it", name)
		}
	}
	return nil
}

func (a *app) attend(ctx context.Context, c *goals.Client, r contracts.Result, d *delivery, news *goals.News) error {
	progress := view.NewProgress(a.err, r.ID)
	if r.World != nil && r.Outcome == contracts.Waiting {
		// A plan is taken up many times, and its story is not told again each time.
		progress.SkipTo(r.Head)
	}
	stop := context.AfterFunc(ctx, func() { progress.Say("Cancelling. Interrupt again to leave at once.") })
	result, err := c.Attend(ctx, r.ID, goals.Attention{Observe: progress.Observe, Respond: a.responder(c, progress), News: news, Stay: d.stay})
	stop()
	progress.Close()
	if errors.As(err, new(goals.Refusal)) {
		return coded(exitRefused, err)
	}
	if err != nil {
		return fmt.Errorf("%w\nThe goal is kept: %s resume %s", err, a.program, r.ID)
	}
	if !a.json {
		fmt.Fprintln(a.err)
	}
	return a.finish(context.WithoutCancel(ctx), c, result, d)
}

func exitCode(r contracts.Result, requireProof bool) int {
	if r.Pushed != nil && r.Pushed.Error != "" {
		return exitRefused
	}
	return r.Outcome.ExitCode(requireProof)
}

// finish reports the result even if it cannot be delivered.
func (a *app) finish(ctx context.Context, c *goals.Client, r contracts.Result, d *delivery) error {
	a.code = exitCode(r, d.requireProof)
	if d.reports && r.Outcome == contracts.Waiting {
		a.code = 0
	}
	report, undelivered := a.deliver(ctx, c, r, d)
	if err := a.report(r, report); err != nil {
		return err
	}
	return coded(max(a.code, exitRefused), undelivered)
}

func (a *app) report(r contracts.Result, shown view.Report) error {
	if a.json {
		return a.printJSON(r)
	}
	if a.format != nil {
		return a.format(a.out, r)
	}
	shown.Program = a.program
	a.out.Result(r, shown)
	return nil
}
