package goals

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/app/audit"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// maxFaults bounds an audit's list, for a store in which all is damaged.
const maxFaults = 1000

// Audit has the ledger check its chains. Then it checks each goal's own log against the ledger, and the blobs that the log names.
func (c *Client) Audit(ctx context.Context) (contracts.Audit, error) {
	answer, err := c.Query(ctx, contracts.Query{Verify: true})
	if err != nil {
		return contracts.Audit{}, err
	}
	found := *answer.Audit
	results, err := c.All(ctx)
	if err != nil && len(found.Faults) > 0 {
		// The ledger has told of what keeps it from listing its goals.
		return found, ctx.Err()
	}
	blobs := &audit.BlobChecker{Blobs: c.Blobs}
	for _, r := range results {
		fault := c.auditGoal(ctx, r, blobs)
		if fault != nil && len(found.Faults) < maxFaults {
			found.Faults = append(found.Faults, fmt.Sprintf("goal %s: %v", r.ID, fault))
		}
	}
	return found, errors.Join(err, ctx.Err())
}

func (c *Client) auditGoal(ctx context.Context, listed contracts.Result, blobs *audit.BlobChecker) error {
	if listed.Head == "" {
		// It was submitted, and has no record yet.
		return nil
	}
	records, err := c.Host.Stream(ctx, listed.ID)
	if err != nil {
		return fmt.Errorf("its stream cannot be read: %w", err)
	}
	if c.IsLocal() && len(records) == 0 && !c.Host.IsUnheld(listed.ID) {
		// The process that runs it has its stream.
		return nil
	}
	if _, err := journal.Check(listed.ID, records); err != nil {
		return fmt.Errorf("its stream is damaged: %w", err)
	}
	// The stream may be ahead of the ledger, and a removal leaves only a tombstone.
	reachesLedger := slices.ContainsFunc(records, func(record journal.Sealed) bool {
		return record.Head().Digest == listed.Head || record.Tombstone() != nil
	})
	if !reachesLedger {
		return fmt.Errorf("its stream is cut short after %d records, and only the ledger has the rest", len(records))
	}
	return blobs.Check(ctx, records)
}
