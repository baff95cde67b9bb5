package cli

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func submitCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "submit FILE",
		Short: "Publish the goals in a file of JSON, JSON Lines or YAML, and print their ids",
		Args:  cobra.ExactArgs(1),
		Long: `Publishes the goals in a file, or on standard input for -. A goal that lists "workspaces" is submitted once for each.
The flags hold for every goal, but --max-cost is for the whole batch, and is shared out evenly.`,
	}
	s.addJSON(cmd)
	s.addInclude(cmd)
	wait := cmd.Flags().Bool("wait", false, "wait for the results, list them, and exit as the worst of them does")
	requireProof := cmd.Flags().Bool("require-proof", false, "with --wait, exit 0 only if every outcome is verified")
	options := addOptions(cmd, option.AnyUse)
	cmd.RunE = s.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		chosen, err := options.read()
		if err != nil {
			return err
		}
		batch, err := readBatch(ctx, s, c, args[0], chosen)
		if err != nil {
			return goals.Mistaken(err)
		}
		results, err := submitAll(ctx, s, c, batch)
		if err != nil {
			return err
		}
		if *wait {
			return awaitAll(ctx, s, c, results, *requireProof)
		}
		if c.IsLocal() {
			fmt.Fprintf(s.err, "%s is not set, so nothing runs these yet. Run one with %s resume ID.\n", busVariable, s.program)
			fmt.Fprintf(s.err, "To run them all, press Resume all in %s dashboard. With --wait, this command runs what it submits.\n", s.program)
		}
		if s.json {
			return s.printJSON(results)
		}
		return nil
	})
	return cmd
}

// readBatch returns a file's goals, with the command's options over their own, and with their folders captured.
func readBatch(ctx context.Context, s *session, c *goals.Client, name string, chosen contracts.Options) ([]contracts.Submission, error) {
	entries, err := readGoals(name)
	if err != nil {
		return nil, err
	}
	costShare := chosen.MaxCost / float64(len(entries))
	chosen.MaxCost = 0
	namesWorker := func(e entry) bool { return e.Model != "" || e.Agent != "" || e.BaseURL != "" }
	if !slices.ContainsFunc(entries, namesWorker) {
		s.notify(c.ChooseModel(&chosen))
	}
	batchID := journal.NewID()
	var batch []contracts.Submission
	for _, e := range entries {
		e.Options = option.Over(chosen, e.Options)
		if costShare > 0 {
			e.MaxCost = min(cmp.Or(e.MaxCost, costShare), costShare)
		}
		if len(entries) > 1 {
			e.Batch = cmp.Or(e.Batch, batchID)
		}
		submission, err := e.upload(ctx, c, filepath.Dir(name))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		batch = append(batch, submission)
	}
	return batch, nil
}

// submitAll prints each id as soon as its goal is durable.
func submitAll(ctx context.Context, s *session, c *goals.Client, batch []contracts.Submission) (results []contracts.Result, err error) {
	for i, submission := range batch {
		submission.ID, err = c.Submit(ctx, submission)
		if err != nil {
			return nil, fmt.Errorf("%w\nSubmitted before it: %d of %d", err, i, len(batch))
		}
		results = append(results, goals.Submitted(submission, time.Now().UTC()))
		if !s.json {
			fmt.Fprintln(s.out, submission.ID)
		}
	}
	return results, nil
}

// awaitAll leaves a cluster's goals running if it is interrupted. Local ones run two at a time.
func awaitAll(ctx context.Context, s *session, c *goals.Client, results []contracts.Result, requireProof bool) error {
	var group errgroup.Group
	group.SetLimit(32)
	if c.IsLocal() {
		group.SetLimit(2)
	}
	var settled atomic.Int64
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = c.Settle(ctx, results[i].ID)
			if err == nil {
				fmt.Fprintf(s.err, "%d/%d %s %s\n", settled.Add(1), len(results), results[i].ID, results[i].Outcome)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("%w\nThe goals are kept: %s list", err, s.program)
	}
	s.code = worstExitCode(results, requireProof)
	if s.json {
		return s.printJSON(results)
	}
	return s.out.Batch(results)
}

func worstExitCode(results []contracts.Result, requireProof bool) int {
	bestToWorst := []int{0, contracts.Waiting.ExitCode(false), exitInterrupted, exitRefused, exitEnvironment}
	worst := 0
	for _, r := range results {
		worst = max(worst, slices.Index(bestToWorst, goals.ExitCode(r, requireProof)))
	}
	return bestToWorst[worst]
}
