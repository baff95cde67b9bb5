package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func (a *app) submitCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{
		Use: "submit FILE", Short: "Publish the goals in a file of JSON, JSON Lines or YAML, and print their ids", Args: cobra.ExactArgs(1),
		Long: `Publishes the goals in a file, or on standard input for -. A goal that lists "workspaces" is submitted once for each.
The flags hold for every goal, but --max-cost is for the whole batch, and is shared out evenly.`,
	})
	options := addOptions(cmd, option.AnyUse)
	wait := cmd.Flags().Bool("wait", false, "wait for the results, list them, and exit as the worst of them does")
	proof := cmd.Flags().Bool("require-proof", false, "with --wait, exit 0 only if every outcome is verified")
	cmd.RunE = a.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		chosen, err := options.read()
		if err != nil {
			return err
		}
		batch, err := a.readBatch(ctx, c, args[0], chosen)
		if err != nil {
			return usage(err)
		}
		results := make([]contracts.Result, len(batch))
		for i, s := range batch {
			if err := c.Submit(ctx, s); err != nil {
				return coded(map[bool]int{true: exitUsage, false: exitEnvironment}[errors.Is(err, eventlog.ErrTaken)], fmt.Errorf("%w\nSubmitted before it: %d of %d", err, i, len(batch)))
			}
			results[i] = journal.Begin(contracts.Opened{ID: s.ID, Goal: s.Goal, Workspace: s.Workspace, Batch: s.Batch}, time.Now().UTC())
			if !a.json {
				fmt.Fprintln(a.out, s.ID)
			}
		}
		switch {
		case *wait:
			return a.await(ctx, c, results, *proof)
		case c.Local:
			fmt.Fprintf(a.err, "%s is not set, so nothing runs these yet. Run one with %s resume ID.\n", busVariable, a.program)
		}
		if a.json {
			return a.printJSON(results)
		}
		return nil
	})
	return cmd
}

func (a *app) readBatch(ctx context.Context, c *goals.Client, name string, chosen contracts.Options) (batch []contracts.Submission, err error) {
	goals, err := readGoals(name)
	if err != nil {
		return nil, err
	}
	id := journal.NewID()
	share := chosen.MaxCost / float64(len(goals))
	chosen.MaxCost = 0
	if c.Local && !slices.ContainsFunc(goals, func(e entry) bool { return e.Model+e.Agent+e.BaseURL != "" }) {
		a.byKey(&chosen, c.Operator.Options)
	}
	for _, goal := range goals {
		goal.Options = option.Over(chosen, goal.Options)
		if share > 0 {
			goal.MaxCost = min(cmp.Or(goal.MaxCost, share), share)
		}
		goal.ID = cmp.Or(goal.ID, journal.NewID())
		if len(goals) > 1 {
			goal.Batch = cmp.Or(goal.Batch, id)
		}
		s, err := a.upload(ctx, c, goal, filepath.Dir(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		batch = append(batch, s)
	}
	return batch, nil
}

// await leaves a cluster's goals running if it is interrupted. Local ones run two at a time.
func (a *app) await(ctx context.Context, c *goals.Client, results []contracts.Result, proof bool) error {
	var group errgroup.Group
	var ended atomic.Int64
	group.SetLimit(map[bool]int{true: 2, false: 32}[c.Local])
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = settled(ctx, c, results[i].ID)
			if err == nil {
				fmt.Fprintf(a.err, "%d/%d %s %s\n", ended.Add(1), len(results), results[i].ID, results[i].Outcome)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%w\nThe goals are kept: %s list", err, a.program)
	}
	severity := []int{0, contracts.Waiting.ExitCode(false), exitInterrupted, exitRefused, exitEnvironment}
	for _, r := range results {
		a.code = severity[max(slices.Index(severity, a.code), slices.Index(severity, exitCode(r, proof)))]
	}
	if a.json {
		return a.printJSON(results)
	}
	return a.out.Batch(results)
}

func settled(ctx context.Context, c *goals.Client, id string) (contracts.Result, error) {
	if c.Local {
		if r, err := c.Find(ctx, id); err != nil || !r.Ended.IsZero() || ctx.Err() != nil {
			return r, cmp.Or(err, ctx.Err())
		}
	}
	return c.Attend(ctx, id, goals.Attention{Detach: true})
}
