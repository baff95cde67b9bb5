// Package client submits, follows and looks up goals, whether they run inside
// this process or on a cluster.
package client

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/internal/snapshot"
	"github.com/pawl-dev/pawl/internal/stack"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Client reaches the goals of one home folder or one cluster.
type Client struct {
	stack.Stack
	Snapshots *snapshot.Store

	host host
}

// host is where goals run.
type host interface {
	// submit makes a goal durable.
	submit(ctx context.Context, submission contracts.Submission) error
	// join returns the bus that a goal is on. With idle, it starts no work that is not under way.
	join(ctx context.Context, id string, idle bool) (*session, error)
	query(ctx context.Context, query contracts.Query) (contracts.Answer, error)
	// unrecorded adds to the ledger's results those of goals that it has yet to hear of.
	unrecorded(prefix string, recorded []contracts.Result) ([]contracts.Result, error)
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
	results, seen := []contracts.Result{}, map[string]bool{}
	for query, more := (contracts.Query{Prefix: prefix}), true; more; {
		answer, err := c.host.query(ctx, query)
		if err != nil {
			return nil, err
		}
		for _, r := range answer.Results {
			// A goal that starts between two pages shifts them.
			if !seen[r.ID] {
				results, seen[r.ID] = append(results, r), true
			}
		}
		query.Skip, more = query.Skip+len(answer.Results), answer.More
	}
	return c.host.unrecorded(prefix, results)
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

// Audit has the ledger check its chains.
func (c *Client) Audit(ctx context.Context) (contracts.Audit, error) {
	answer, err := c.host.query(ctx, contracts.Query{Verify: true})
	if err != nil {
		return contracts.Audit{}, err
	}
	return *answer.Audit, nil
}

// Observer is shown each of a goal's records once, in order.
type Observer func(journal.Sealed)
