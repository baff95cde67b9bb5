package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/keys"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const defaultRetention = contracts.Duration(30 * 24 * time.Hour)

func ledgerCommand(s *session) *cobra.Command {
	return groupCommand("ledger", "Audit the ledger, and keep it small", "verify, export, replay, gc, key or dead",
		verifyCommand(s), exportCommand(s), replayCommand(s), collectCommand(s), keyCommand(s), deadCommand(s))
}

func collectCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Replace old goals that have ended with tombstones, and remove the blobs that nothing refers to",
		Args:  cobra.NoArgs,
	}
	s.addJSON(cmd)
	help := fmt.Sprintf("the `time` that a goal is kept after its end (default: retention in config.toml, or %s)", defaultRetention)
	written := cmd.Flags().String("retention", os.Getenv("PAWL_RETENTION"), help)
	isDry := cmd.Flags().Bool("dry-run", false, "only list the goals that are due")
	collect := func(ctx context.Context, c *goals.Client, _ []string) error {
		retention, err := retentionOf(s, *written)
		if err != nil {
			return err
		}
		collected, err := c.Collect(ctx, time.Now().Add(-retention), *isDry)
		if err != nil {
			return err
		}
		count := len(collected.Goals)
		if *isDry {
			return s.conclude(collected, nil, lists.Plus(collected.Goals, fmt.Sprint("goals that are due: ", count))...)
		}
		summary := fmt.Sprintf("goals removed: %d, blobs removed: %d (%d KiB)", count, collected.Blobs, collected.Bytes>>10)
		return s.conclude(collected, collected.Faults, summary)
	}
	// It reads held-out tests, and clients can see the replies in the usual inbox.
	cmd.RunE = s.connected(collect, bus.Inbox("admin"))
	return cmd
}

// retentionOf returns the flag's time, or else the operator's, or else the default.
func retentionOf(s *session, written string) (time.Duration, error) {
	if written == "" {
		loaded, err := s.stack()
		return time.Duration(cmp.Or(loaded.Operator.Retention, defaultRetention)), err
	}
	retention, err := time.ParseDuration(written)
	if err != nil || retention < 0 {
		return 0, goals.Mistaken(errors.New("--retention: it must be a duration such as 720h"))
	}
	return retention, nil
}

func keyCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "key", Short: "Print the public key of what a planner here would sign", Args: cobra.NoArgs}
	cmd.RunE = action(func(ctx context.Context, _ []string) error {
		loaded, err := s.stack()
		if err != nil {
			return err
		}
		key, err := keys.Signing(ctx, loaded.Dirs.Home)
		if err != nil {
			return err
		}
		fmt.Fprintln(s.out, journal.PublicKey(key))
		return nil
	})
	return cmd
}

func deadCommand(s *session) *cobra.Command {
	cmd := &cobra.Command{Use: "dead", Short: "List the latest hundred messages that the bus gave up, and why", Args: cobra.NoArgs}
	s.addJSON(cmd)
	cmd.RunE = s.connected(func(ctx context.Context, c *goals.Client, _ []string) error {
		cluster, isCluster := c.Host.(goals.Cluster)
		if !isCluster {
			return goals.Mistaken(fmt.Errorf("dead letters are a cluster's: set %s", busVariable))
		}
		letters, _, err := cluster.Bus.DeadLetters(ctx, 100)
		if err != nil {
			return err
		}
		if s.json {
			return s.printJSON(append([]bus.DeadLetter{}, letters...))
		}
		rows := [][]string{{"TIME", "SUBJECT", "WHY", "MESSAGE"}}
		for _, l := range letters {
			rows = append(rows, []string{l.Time.Local().Format(time.DateTime), l.Subject, l.Error, clip.Line(l.Data, 60)})
		}
		return s.out.Table(rows)
	})
	return cmd
}
