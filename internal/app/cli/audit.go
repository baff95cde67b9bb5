package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/audit"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

func verifyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [BUNDLE]",
		Short: "Check every goal's hash chain, signature and blobs, in the ledger or in a bundle",
		Args:  cobra.MaximumNArgs(1),
	}
	s.addJSON(cmd)
	trusted := cmd.Flags().StringSlice("key", listIn("PAWL_TRUSTED_KEYS"),
		"a public `key` that results must be signed with, from pawl ledger key; repeat it for several")
	allowUnsigned := cmd.Flags().Bool("allow-unsigned", false, "accept results that a Pawl which did not sign has written")

	ofLedger := s.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		found, err := c.Audit(ctx)
		if err != nil {
			return err
		}
		signers := *trusted
		if len(signers) == 0 && c.IsLocal() {
			signers = keys.Known(c.Dirs.Home)
		}
		return printAudit(s, found, signers, *allowUnsigned || len(*trusted) == 0)
	})
	ofBundle := onBundle(func(ctx context.Context, bundle *audit.Bundle) error {
		return printAudit(s, bundle.Verify(ctx), *trusted, *allowUnsigned)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return ofLedger(cmd, args)
		}
		return ofBundle(cmd, args)
	}
	return cmd
}

// printAudit also counts it as a fault if a result is signed with a key that is not trusted, unless none is.
func printAudit(s *session, found contracts.Audit, trusted []string, allowUnsigned bool) error {
	audit.Distrust(&found, trusted, allowUnsigned)
	var lines []string
	for _, signer := range slices.Sorted(maps.Keys(found.Signers)) {
		lines = append(lines, fmt.Sprintf("signed with %s: %d", signer, found.Signers[signer]))
	}
	if len(lines) > 0 && len(trusted) == 0 {
		lines = append(lines, "Anyone can make a key. To insist on yours, name it with --key.")
	}
	if found.Unsigned > 0 {
		lines = append(lines, fmt.Sprint("not signed: ", found.Unsigned))
	}
	lines = append(lines, fmt.Sprintf("goals: %d, records: %d, faults: %d", found.Goals, found.Records, len(found.Faults)))
	return s.conclude(found, found.Faults, lines...)
}

// onBundle makes a command of a function of the bundle that its argument names. That needs no home and no bus.
func onBundle(do func(context.Context, *audit.Bundle) error) runner {
	return action(func(ctx context.Context, args []string) error {
		if _, err := os.Stat(args[0]); err != nil {
			return goals.Mistaken(err)
		}
		bundle, err := audit.Open(args[0])
		if err != nil {
			return goals.Refused(err)
		}
		defer bundle.Close()
		return do(ctx, bundle)
	})
}

// namedGoals returns the goals that some arguments name, each once, or else all of them.
func namedGoals(ctx context.Context, c *goals.Client, args []string) (results []contracts.Result, err error) {
	if len(args) == 0 {
		return c.All(ctx)
	}
	for _, prefix := range args {
		r, err := c.Find(ctx, prefix)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(idsOf(results), r.ID) {
			results = append(results, r)
		}
	}
	return results, nil
}

func idsOf(results []contracts.Result) (ids []string) {
	for _, r := range results {
		ids = append(ids, r.ID)
	}
	return ids
}

func exportCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export [ID...]",
		Short: "Write goals that have ended, with their evidence, as a zip file that verifies offline",
	}
	file := cmd.Flags().String("out", "", "the `file` to write (default: standard output)")
	cmd.RunE = s.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		if *file == "" && s.out.Terminal() {
			return goals.Mistaken(errors.New("name the bundle with --out FILE"))
		}
		results, err := namedGoals(ctx, c, args)
		if err != nil {
			return err
		}
		isOpen := func(r contracts.Result) bool { return r.Ended.IsZero() }
		if open, found := lists.Find(results, isOpen); found && len(args) > 0 {
			return goals.Refused(fmt.Errorf("goal %s has not ended, and only its last record is signed", open.ID))
		}
		ids := idsOf(lists.Without(results, isOpen))
		if *file == "" {
			return audit.Export(ctx, s.out, c.Blobs, ids, c.Records)
		}
		// The file appears whole or not at all.
		content, pipe := io.Pipe()
		defer content.Close()
		go func() { pipe.CloseWithError(audit.Export(ctx, pipe, c.Blobs, ids, c.Records)) }()
		if err := disk.Write(*file, content); err != nil {
			return err
		}
		fmt.Fprintf(s.err, "Goals written: %d. Check them anywhere: %s ledger verify %s\n", len(ids), s.program, *file)
		return nil
	})
	return cmd
}

func replayCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "replay [ID... | BUNDLE]", Short: "Derive every decision of the gate again from the stored evidence"}
	s.addJSON(cmd)
	ofLedger := s.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		results, err := namedGoals(ctx, c, args)
		if err != nil {
			return err
		}
		return replay(ctx, s, &audit.Replayer{Catalog: c.Catalog, Blobs: c.Blobs}, idsOf(results), c.Records)
	})
	ofBundle := onBundle(func(ctx context.Context, bundle *audit.Bundle) error {
		return replay(ctx, s, &audit.Replayer{Catalog: s.built, Blobs: bundle.Blobs}, bundle.Goals(), bundle.Records)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 && namesBundle(args[0]) {
			return ofBundle(cmd, args)
		}
		return ofLedger(cmd, args)
	}
	return cmd
}

// namesBundle takes an argument for a bundle if there is such a file, or if it could not be a goal's id.
func namesBundle(argument string) bool {
	info, err := os.Stat(argument)
	return !contracts.ValidID(argument) || (err == nil && !info.IsDir())
}

// logReader returns a goal's records.
type logReader = func(ctx context.Context, id string) ([]journal.Sealed, error)

func replay(ctx context.Context, s *session, r *audit.Replayer, ids []string, read logReader) error {
	r.Faults = []string{}
	for _, id := range ids {
		records, err := read(ctx, id)
		if err != nil {
			r.Faults = append(r.Faults, fmt.Sprintf("goal %s: %v", id, err))
			continue
		}
		if err := r.Goal(ctx, id, records); err != nil {
			return err
		}
	}
	return s.conclude(r.Replayed, r.Faults, fmt.Sprintf("goals: %d, decisions: %d, faults: %d", r.Goals, r.Decisions, len(r.Faults)))
}
