// Package goals submits, follows and looks up goals, whether they run inside
// this process or on a cluster.
package goals

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/ledger"
)

// Client reaches the goals of one home folder or one cluster.
type Client struct {
	stack.Stack
	Snapshots *snapshot.Store

	// Bus is the cluster's, and nil for local goals.
	Bus *bus.Bus

	host host
}

// host is where goals run.
type host interface {
	// submit makes a goal durable.
	submit(ctx context.Context, submission contracts.Submission) error
	// join returns the bus that a goal is on. With idle, it starts no work that is not under way.
	join(ctx context.Context, id string, idle bool) (*session, error)
	query(ctx context.Context, query contracts.Query) (contracts.Answer, error)
	// unrecorded returns the results of the goals that the ledger has yet to hear of.
	unrecorded(ctx context.Context, prefix string) ([]contracts.Result, error)
	records(ctx context.Context, id string) ([]journal.Sealed, error)
	// remove leaves only a tombstone of a goal that has ended.
	remove(ctx context.Context, id string, now time.Time) error
	// roots yields every text that can refer to a blob.
	roots(ctx context.Context) iter.Seq2[[]byte, error]
	stalled(id string) bool
	close()
}

// session is a goal's bus, for as long as it is attended.
type session struct {
	bus *bus.Bus
	// alive ends if the bus goes away. Its cause is errHolderGone if joining again will help.
	alive context.Context
	close func()
}

func newClient(ctx context.Context, s stack.Stack, h host) (*Client, error) {
	store, err := s.Store(ctx)
	if err != nil {
		h.close()
		return nil, err
	}
	return &Client{Stack: s, Snapshots: store, host: h}, nil
}

// Close lets go of the cluster, if there is one.
func (c *Client) Close() { c.host.close() }

// Submit makes a goal durable. A local one runs only while it is attended.
func (c *Client) Submit(ctx context.Context, submission contracts.Submission) error {
	return c.host.submit(ctx, submission)
}

// Stalled reports whether a goal that has not ended has no process to run it.
func (c *Client) Stalled(r contracts.Result) bool {
	return r.Outcome == contracts.Running && c.Unheld(r.ID)
}

// Unheld reports whether attending a goal would have this process run it.
func (c *Client) Unheld(id string) bool { return c.host.stalled(id) }

// List returns the results of the goals whose id starts with prefix, newest first.
func (c *Client) List(ctx context.Context, prefix string) ([]contracts.Result, error) {
	return c.Select(ctx, contracts.Query{Prefix: prefix})
}

// Select returns every result that a query matches, newest first.
func (c *Client) Select(ctx context.Context, query contracts.Query) ([]contracts.Result, error) {
	unrecorded, err := c.host.unrecorded(ctx, query.Prefix)
	if err != nil {
		return nil, err
	}
	results := []contracts.Result{}
	seen := map[string]bool{}
	take := func(page []contracts.Result) {
		for _, r := range page {
			// A goal that starts between two pages shifts them.
			if !seen[r.ID] && ledger.Matches(query, r) {
				results = append(results, r)
				seen[r.ID] = true
			}
		}
	}
	for more := true; more; {
		answer, err := c.host.query(ctx, query)
		if err != nil {
			return nil, err
		}
		take(answer.Results)
		query.Skip = query.Skip + len(answer.Results)
		more = answer.More
	}
	take(unrecorded)
	if seen[query.Prefix] {
		results = slices.DeleteFunc(results, func(r contracts.Result) bool { return r.ID != query.Prefix })
	}
	slices.SortStableFunc(results, func(a, b contracts.Result) int { return b.Started.Compare(a.Started) })
	return results, nil
}

// Query returns one page of the ledger.
func (c *Client) Query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	if _, err := c.host.unrecorded(ctx, query.Prefix); err != nil {
		return contracts.Answer{}, err
	}
	return c.host.query(ctx, query)
}

// Records returns a goal's log so far.
func (c *Client) Records(ctx context.Context, id string) ([]journal.Sealed, error) {
	if c.Ledger != "" {
		return c.Ledger.Records(id, 0)
	}
	return c.host.records(ctx, id)
}

// Patch returns the change that a goal delivers or wants approved, and whether it has one.
func (c *Client) Patch(ctx context.Context, r contracts.Result) ([]byte, bool, error) {
	var change [2]contracts.Snapshot
	switch {
	case r.Question != nil && r.Question.Change != nil:
		change = *r.Question.Change
	case r.Delivered != nil:
		change = [2]contracts.Snapshot{*r.Workspace.Snapshot, *r.Delivered}
	default:
		return nil, false, nil
	}
	patch, err := c.Snapshots.Between(ctx, change[0], change[1], r.Workspace.Prefix)
	return patch, true, err
}

// ErrUnknown says that an id names no goal, or several.
var ErrUnknown = errors.New("pawl list shows the ids")

// Find returns the result of the one goal whose id is, or starts with, prefix.
func (c *Client) Find(ctx context.Context, prefix string) (contracts.Result, error) {
	var results []contracts.Result
	var err error
	if contracts.ValidID(prefix) {
		results, err = c.List(ctx, prefix)
	}
	switch lower := strings.ToLower(prefix); {
	case err != nil:
		return contracts.Result{}, err
	case len(results) == 1:
		return results[0], nil
	case len(results) > 1:
		return contracts.Result{}, fmt.Errorf("%d goals start with %q, so give more of the id: %w", len(results), prefix, ErrUnknown)
	case lower != prefix:
		return c.Find(ctx, lower)
	default:
		return contracts.Result{}, fmt.Errorf("there is no goal %q: %w", prefix, ErrUnknown)
	}
}

// Observer is shown each of a goal's records once, in order.
type Observer func(journal.Sealed)
