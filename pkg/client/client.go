// Package client submits goals to a running Pawl stack from a Go program, and follows them.
package client

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats.go"

	"github.com/pawl-dev/pawl/domains/stock"
	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Client is a connection to a stack. It is safe for concurrent use.
type Client struct {
	goals goals.Client
}

// ErrTaken says that an id belongs to a goal with other content.
var ErrTaken = eventlog.ErrTaken

// Connect connects to the bus at a URL. The options go over the credentials in the PAWL_NATS_* variables.
func Connect(ctx context.Context, url string, options ...nats.Option) (*Client, error) {
	// The domains say which files are litter.
	domains, err := stock.Domains()
	if err != nil {
		return nil, err
	}
	cluster, blobs, err := goals.Dial(ctx, url, options...)
	if err != nil {
		return nil, err
	}
	return &Client{goals: goals.Client{
		Host:    cluster,
		Blobs:   blobs,
		Catalog: catalog.Catalog{Domains: domains},
		User:    goals.User{Program: "pawl", IsElsewhere: true},
	}}, nil
}

// Close closes the connection. The goals go on.
func (c *Client) Close() { c.goals.Close() }

// Submit stores a goal on the bus and returns its id. The same goal under the same id starts nothing.
func (c *Client) Submit(ctx context.Context, goal contracts.Submission) (string, error) {
	return c.goals.Submit(ctx, goal)
}

// Upload stores a folder as it stands, and returns it as a goal's workspace. As pawl run does, it leaves out ignored files,
// tools' litter, and untracked files that usually hold secrets, but for those that include names by their paths in the folder.
// It needs git.
func (c *Client) Upload(ctx context.Context, dir string, include ...string) (w contracts.Workspace, err error) {
	if _, err := os.Stat(cmp.Or(dir, ".")); err != nil {
		return w, err
	}
	err = c.withSnapshots(ctx, func(g *goals.Client) (err error) {
		w, err = g.Capture(ctx, goals.Folders{Workspace: dir, Include: include})
		return err
	})
	return w, err
}

// Follow yields a goal's result so far after each of its records, from the first, and stops at its end.
// It waits for a goal that has yet to open. The end of ctx does not cancel the goal.
func (c *Client) Follow(ctx context.Context, id string) iter.Seq2[contracts.Result, error] {
	return func(yield func(contracts.Result, error) bool) {
		var r contracts.Result
		for record, err := range c.goals.Follow(ctx, id) {
			if err == nil {
				r = journal.FoldRecord(r, record)
			}
			if !yield(r, err) || !r.Ended.IsZero() {
				return
			}
		}
	}
}

// Wait returns a goal's result once it has ended, which one that waits for a person has not.
func (c *Client) Wait(ctx context.Context, id string) (r contracts.Result, err error) {
	for latest, fault := range c.Follow(ctx, id) {
		r = latest
		err = fault
	}
	return r, err
}

// Query asks the ledger for a page of results.
func (c *Client) Query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	return c.goals.Query(ctx, query)
}

// Patch returns a result's patch, or nil if it has none. It needs git.
func (c *Client) Patch(ctx context.Context, r contracts.Result) (patch []byte, err error) {
	if r.Delivered == nil {
		return nil, nil
	}
	err = c.withSnapshots(ctx, func(g *goals.Client) (err error) {
		patch, _, err = g.Patch(ctx, r)
		return err
	})
	return patch, err
}

// Draft returns the patch of a goal's last draft, which the gate need not have accepted, or nil if it has none. It needs git.
func (c *Client) Draft(ctx context.Context, r contracts.Result) ([]byte, error) {
	return c.diff(ctx, r, goals.Which{Draft: true})
}

// Attempt returns the patch of a goal's candidate with a number, from 1 to the result's Attempts, accepted or not. It needs git.
func (c *Client) Attempt(ctx context.Context, r contracts.Result, number int) ([]byte, error) {
	return c.diff(ctx, r, goals.Which{Attempt: &number})
}

func (c *Client) diff(ctx context.Context, r contracts.Result, which goals.Which) (patch []byte, err error) {
	err = c.withSnapshots(ctx, func(g *goals.Client) error {
		diff, err := g.Diff(ctx, r, which)
		patch = diff.Patch
		return err
	})
	return patch, err
}

// Continue starts a new goal from an ended one's last draft and conversation, as pawl continue does, and returns its id.
// More is a follow-up, or "". The options go over the earlier goal's.
func (c *Client) Continue(ctx context.Context, r contracts.Result, more string, options contracts.Options) (string, error) {
	submission, err := c.goals.Continuing(ctx, r, goals.Further{More: more, Options: options})
	if err != nil {
		return "", err
	}
	return c.goals.Submit(ctx, submission)
}

// Respond sends a person's word on a goal's question, and returns once the goal has taken it.
// If the goal refuses it, as when the question is no longer open, the error says why.
func (c *Client) Respond(ctx context.Context, response contracts.Response) error {
	r, err := c.goals.FromLog(ctx, response.Goal)
	if err != nil {
		return err
	}
	return c.goals.Respond(ctx, r, response)
}

// Cancel asks for the end of a goal that has opened.
func (c *Client) Cancel(ctx context.Context, id string) error {
	return c.goals.AskToCancel(ctx, id)
}

// Verify returns an error unless a result's id, outcome and trees are signed with a public key, as pawl ledger key prints it.
func Verify(r contracts.Result, key string) error {
	if err := journal.Verify(r); err != nil {
		return err
	}
	if !strings.EqualFold(r.Signature.Key, strings.TrimSpace(key)) {
		return fmt.Errorf("the result is signed with another key, %s", r.Signature.Key)
	}
	return nil
}

// withSnapshots lends use a client that has a snapshot store, in a temporary folder. No other call needs git or a disk.
func (c *Client) withSnapshots(ctx context.Context, use func(*goals.Client) error) error {
	dir, err := os.MkdirTemp("", "pawl-client-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	g := c.goals
	g.Snapshots, err = goals.OpenSnapshots(ctx, filepath.Join(dir, "objects"), g.Blobs, g.Catalog)
	if err != nil {
		return err
	}
	return use(&g)
}
