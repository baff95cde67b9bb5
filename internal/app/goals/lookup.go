package goals

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// ErrUnknown says that an id names no goal, or several.
var ErrUnknown = errors.New("pawl list shows the ids")

// Query returns one page of the ledger.
func (c *Client) Query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	if _, err := c.Host.CatchUp(ctx, query.Prefix); err != nil {
		return contracts.Answer{}, err
	}
	return c.Host.Query(ctx, query)
}

// Select returns every result that a query matches, newest first.
func (c *Client) Select(ctx context.Context, query contracts.Query) ([]contracts.Result, error) {
	unrecorded, err := c.Host.CatchUp(ctx, query.Prefix)
	if err != nil {
		return nil, err
	}
	recorded, err := c.allPages(ctx, query)
	if err != nil {
		return nil, err
	}
	results := []contracts.Result{}
	// A goal that starts between two pages shifts them, so one result may come twice.
	seen := map[string]bool{}
	for _, r := range slices.Concat(recorded, unrecorded) {
		if !seen[r.ID] && query.Matches(r) {
			seen[r.ID] = true
			results = append(results, r)
		}
	}
	if seen[query.Prefix] {
		// A whole id names only its own goal.
		return lists.Only(results, func(r contracts.Result) bool { return r.ID == query.Prefix }), nil
	}
	slices.SortStableFunc(results, func(a, b contracts.Result) int { return b.Started.Compare(a.Started) })
	return results, nil
}

func (c *Client) allPages(ctx context.Context, query contracts.Query) (results []contracts.Result, err error) {
	for {
		answer, err := c.Host.Query(ctx, query)
		if err != nil {
			return nil, err
		}
		results = append(results, answer.Results...)
		if !answer.More {
			return results, nil
		}
		query.Skip += len(answer.Results)
	}
}

// All returns the results of all the goals, newest first.
func (c *Client) All(ctx context.Context) ([]contracts.Result, error) {
	return c.Select(ctx, contracts.Query{})
}

// Find returns the result of the one goal whose id is, or starts with, prefix. Failing that, it tries the prefix in lower case.
func (c *Client) Find(ctx context.Context, prefix string) (contracts.Result, error) {
	var results []contracts.Result
	var err error
	if contracts.ValidID(prefix) {
		results, err = c.Select(ctx, contracts.Query{Prefix: prefix})
	}
	switch {
	case err != nil:
		return contracts.Result{}, err
	case len(results) == 1:
		return results[0], nil
	case len(results) > 1:
		return contracts.Result{}, mistake("%d goals start with %q, so give more of the id: %w", len(results), prefix, ErrUnknown)
	case strings.ToLower(prefix) != prefix:
		return c.Find(ctx, strings.ToLower(prefix))
	default:
		return contracts.Result{}, mistake("there is no goal %q: %w", prefix, ErrUnknown)
	}
}

// Current is Find for a result that is up to date: it first fires the overdue timers of a goal that no process runs.
func (c *Client) Current(ctx context.Context, prefix string) (contracts.Result, error) {
	r, err := c.Find(ctx, prefix)
	if err != nil {
		return r, err
	}
	isOverdue := !r.Until.IsZero() && !time.Now().Before(r.Until)
	if !isOverdue || !c.Host.IsUnheld(r.ID) {
		return r, nil
	}
	return c.Attend(context.WithoutCancel(ctx), r.ID, Attention{onlyCatchUp: true})
}

// FromLog returns a goal's result so far from its own log, and so needs no ledger. It takes only a whole id.
func (c *Client) FromLog(ctx context.Context, id string) (r contracts.Result, err error) {
	if !contracts.ValidID(id) {
		return r, mistake("%q is not a goal's id", id)
	}
	records, err := c.Host.Stream(ctx, id)
	if err == nil && len(records) == 0 {
		return r, mistake("there is no goal %q: %w", id, ErrUnknown)
	}
	for _, record := range records {
		r = journal.FoldRecord(r, record)
	}
	return r, err
}

// Stalled reports whether a goal that has not ended has no process to run it.
func (c *Client) Stalled(r contracts.Result) bool {
	return r.Outcome == contracts.Running && c.Host.IsUnheld(r.ID)
}

// Records returns a goal's log so far.
func (c *Client) Records(ctx context.Context, id string) ([]journal.Sealed, error) {
	return c.Host.Records(ctx, id, 0)
}

// Evidence returns what one measurement found.
func (c *Client) Evidence(ctx context.Context, digest contracts.Digest) (contracts.Evidence, error) {
	return blob.GetJSON[contracts.Evidence](ctx, c.Blobs, digest)
}

// specOf is empty for a goal that has yet to open.
func (c *Client) specOf(ctx context.Context, r contracts.Result) (contracts.Spec, error) {
	if r.Spec == "" {
		return contracts.Spec{}, nil
	}
	return blob.GetJSON[contracts.Spec](ctx, c.Blobs, r.Spec)
}

// ExitCode returns the status of a command that has seen a goal through. A push that failed fails it, whatever the outcome.
func ExitCode(r contracts.Result, requireProof bool) int {
	if r.Pushed != nil && r.Pushed.Error != "" {
		return contracts.Rejected.ExitCode(requireProof)
	}
	return r.Outcome.ExitCode(requireProof)
}
