package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/audit"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const defaultRetention = contracts.Duration(30 * 24 * time.Hour)

func (a *app) ledgerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "ledger", Short: "Audit the ledger, and keep it small", Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("say what to do: verify, export, replay, gc, key or dead")
		},
	}
	cmd.AddCommand(a.verifyCommand(), a.exportCommand(), a.replayCommand(), a.collectCommand(), a.keyCommand(), a.deadCommand())
	return cmd
}

// conclude prints a document, or else its faults and some lines, and fails the command if there are any.
func (a *app) conclude(document any, faults []string, lines ...string) error {
	if len(faults) > 0 {
		a.code = exitRefused
	}
	if a.json {
		return a.printJSON(document)
	}
	_, err := fmt.Fprintln(a.out, view.Inert(strings.Join(slices.Concat(faults, lines), "\n")))
	return err
}

func (a *app) verifyCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: "verify [BUNDLE]", Short: "Check every goal's hash chain, signature and blobs, in the ledger or in a bundle", Args: cobra.MaximumNArgs(1)})
	trusted := cmd.Flags().StringSlice("key", listIn("PAWL_TRUSTED_KEYS"), "a public `key` that results must be signed with, from pawl ledger key; repeat it for several")
	unsigned := cmd.Flags().Bool("allow-unsigned", false, "accept results that a Pawl which did not sign has written")
	report := func(found contracts.Audit, keys []string, unsigned bool) error {
		audit.Distrust(&found, keys, unsigned)
		var lines []string
		for _, signer := range slices.Sorted(maps.Keys(found.Signers)) {
			lines = append(lines, fmt.Sprintf("signed with %s: %d", signer, found.Signers[signer]))
		}
		if len(lines) > 0 && len(keys) == 0 {
			lines = append(lines, "Anyone can make a key. To insist on yours, name it with --key.")
		}
		if found.Unsigned > 0 {
			lines = append(lines, fmt.Sprint("not signed: ", found.Unsigned))
		}
		return a.conclude(found, found.Faults, append(lines, fmt.Sprintf("goals: %d, records: %d, faults: %d", found.Goals, found.Records, len(found.Faults)))...)
	}
	ofLedger := a.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		found, err := c.Audit(ctx)
		switch {
		case err != nil:
			return err
		case len(*trusted) == 0 && c.Local:
			return report(found, keys.Known(a.dirs.Home), true)
		default:
			return report(found, *trusted, *unsigned || len(*trusted) == 0)
		}
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return ofLedger(cmd, args)
		}
		bundle, err := openBundle(args[0])
		if err != nil {
			return err
		}
		defer bundle.Close()
		return coded(exitEnvironment, report(bundle.Verify(cmd.Context()), *trusted, *unsigned))
	}
	return cmd
}

func listIn(variable string) []string {
	return strings.FieldsFunc(os.Getenv(variable), func(c rune) bool { return c == ',' || unicode.IsSpace(c) })
}

func openBundle(name string) (*audit.Bundle, error) {
	bundle, err := audit.Open(name)
	if _, missing := os.Stat(name); missing != nil {
		return nil, usage(missing)
	}
	return bundle, coded(exitRefused, err)
}

// named returns the goals that some arguments name, or else all of them.
func named(ctx context.Context, c *goals.Client, args []string) (results []contracts.Result, err error) {
	if len(args) == 0 {
		return c.List(ctx, "")
	}
	for _, prefix := range args {
		r, err := c.Find(ctx, prefix)
		if errors.Is(err, goals.ErrUnknown) {
			return nil, usage(err)
		} else if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(results, func(other contracts.Result) bool { return other.ID == r.ID }) {
			results = append(results, r)
		}
	}
	return results, nil
}

func (a *app) exportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "export [ID...]", Short: "Write goals that have ended, with their evidence, as a zip file that verifies offline"}
	out := cmd.Flags().String("out", "", "the `file` to write (default: standard output)")
	cmd.RunE = a.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		if *out == "" && a.out.Terminal() {
			return usage(errors.New("name the bundle with --out FILE"))
		}
		results, err := named(ctx, c, args)
		if err != nil {
			return err
		}
		var ids []string
		for _, r := range results {
			if !r.Ended.IsZero() {
				ids = append(ids, r.ID)
			} else if len(args) > 0 {
				return coded(exitRefused, fmt.Errorf("goal %s has not ended, and only its last record is signed", r.ID))
			}
		}
		if *out == "" {
			return audit.Export(ctx, a.out, c.Blobs, ids, c.Records)
		}
		content, pipe := io.Pipe()
		defer content.Close()
		go func() { pipe.CloseWithError(audit.Export(ctx, pipe, c.Blobs, ids, c.Records)) }()
		if err := disk.Write(*out, content); err != nil {
			return err
		}
		fmt.Fprintf(a.err, "Goals written: %d. Check them anywhere: %s ledger verify %s\n", len(ids), a.program, *out)
		return nil
	})
	return cmd
}

func (a *app) replayCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: "replay [ID... | BUNDLE]", Short: "Derive every decision of the gate again from the stored evidence"})
	replay := func(ctx context.Context, blobs blob.Store, ids []string, read func(context.Context, string) ([]journal.Sealed, error)) error {
		r := audit.Replayer{Catalog: a.catalog, Blobs: blobs, Replayed: audit.Replayed{Faults: []string{}}}
		for _, id := range ids {
			records, err := read(ctx, id)
			if err != nil {
				r.Faults = append(r.Faults, fmt.Sprintf("goal %s: %v", id, err))
			} else if err := r.Goal(ctx, id, records); err != nil {
				return err
			}
		}
		return a.conclude(r.Replayed, r.Faults, fmt.Sprintf("goals: %d, decisions: %d, faults: %d", r.Goals, r.Decisions, len(r.Faults)))
	}
	ofLedger := a.connected(func(ctx context.Context, c *goals.Client, args []string) error {
		results, err := named(ctx, c, args)
		if err != nil {
			return err
		}
		var ids []string
		for _, r := range results {
			ids = append(ids, r.ID)
		}
		return replay(ctx, c.Blobs, ids, c.Records)
	})
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) != 1 {
			return ofLedger(cmd, args)
		}
		if info, err := os.Stat(args[0]); contracts.ValidID(args[0]) && (err != nil || info.IsDir()) {
			return ofLedger(cmd, args)
		}
		bundle, err := openBundle(args[0])
		if err != nil {
			return err
		}
		defer bundle.Close()
		return coded(exitEnvironment, replay(cmd.Context(), bundle.Blobs, bundle.Goals(), bundle.Records))
	}
	return cmd
}

func (a *app) collectCommand() *cobra.Command {
	cmd := a.withJSON(&cobra.Command{Use: "gc", Short: "Replace old goals that have ended with tombstones, and remove the blobs that nothing refers to", Args: cobra.NoArgs})
	written := cmd.Flags().String("retention", os.Getenv("PAWL_RETENTION"), fmt.Sprintf("the `time` that a goal is kept after its end (default: retention in config.toml, or %s)", defaultRetention))
	dry := cmd.Flags().Bool("dry-run", false, "only list the goals that are due")
	cmd.RunE = a.connected(func(ctx context.Context, c *goals.Client, _ []string) (err error) {
		retention := cmp.Or(c.Operator.Retention, defaultRetention)
		if *written != "" {
			err = retention.UnmarshalText([]byte(*written))
			if err != nil || retention < 0 {
				return usage(errors.New("--retention: it must be a duration such as 720h"))
			}
		}
		collected, err := c.Collect(ctx, time.Now().Add(-time.Duration(retention)), *dry)
		if err != nil {
			return err
		}
		if *dry {
			return a.conclude(collected, nil, append(collected.Goals, fmt.Sprint("goals that are due: ", len(collected.Goals)))...)
		}
		return a.conclude(collected, collected.Faults, fmt.Sprintf("goals removed: %d, blobs removed: %d (%d KiB)", len(collected.Goals), collected.Blobs, collected.Bytes>>10))
	}, bus.Inbox("admin")) // it reads held-out tests, and clients can see the replies in the usual inbox
	return cmd
}

func (a *app) keyCommand() *cobra.Command {
	return &cobra.Command{
		Use: "key", Short: "Print the public key of what a planner here would sign", Args: cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			if _, err := a.stack(); err != nil {
				return err
			}
			key, err := keys.Signing(ctx, a.dirs.Home)
			if err == nil {
				fmt.Fprintln(a.out, journal.PublicKey(key))
			}
			return err
		}),
	}
}

func (a *app) deadCommand() *cobra.Command {
	return a.withJSON(&cobra.Command{
		Use: "dead", Short: "List the latest hundred messages that the bus gave up, and why", Args: cobra.NoArgs,
		RunE: a.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
			if c.Bus == nil {
				return usage(fmt.Errorf("dead letters are a cluster's: set %s", busVariable))
			}
			letters, _, err := c.Bus.DeadLetters(ctx, 100)
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(append([]bus.DeadLetter{}, letters...))
			}
			rows := [][]string{{"TIME", "SUBJECT", "WHY", "MESSAGE"}}
			for _, l := range letters {
				rows = append(rows, []string{l.Time.Local().Format(time.DateTime), l.Subject, l.Error, clip.Line(l.Data, 60)})
			}
			return a.out.Table(rows)
		}),
	})
}
