package goals

import (
	"context"
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// SelectWithContinuations is Select, except that a goal which goes on from one of a batch counts as that batch's too.
func (c *Client) SelectWithContinuations(ctx context.Context, query contracts.Query) ([]contracts.Result, error) {
	if query.Batch == "" {
		return c.Select(ctx, query)
	}
	all, err := c.All(ctx)
	if err != nil {
		return nil, err
	}
	ofBatch := contracts.Query{Batch: query.Batch}
	isMember := map[string]bool{}
	// The oldest come first here, so each goal is seen after the one that it continues.
	for _, r := range slices.Backward(all) {
		isMember[r.ID] = ofBatch.Matches(r) || isMember[r.Continues]
	}
	query.Batch = ""
	members := lists.Only(all, func(r contracts.Result) bool { return isMember[r.ID] && query.Matches(r) })
	// An empty list must print as [] in JSON, and not as null.
	return append([]contracts.Result{}, members...), nil
}
