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

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Client is a connection to a stack. It is safe for concurrent use.
type Client struct {
	bus   *bus.Bus
	blobs blob.Store
}

// ErrTaken says that an id belongs to a goal with other content.
var ErrTaken = eventlog.ErrTaken

// Connect connects to the bus at a URL. The options go over the credentials in the PAWL_NATS_* variables.
func Connect(ctx context.Context, url string, options ...nats.Option) (*Client, error) {
	conn, err := bus.Dial(url, options...)
	if err != nil {
		return nil, err
	}
	c := new(Client)
	c.bus, err = bus.New(conn, bus.Config{})
	if err == nil {
		c.blobs, err = objectstore.Open(ctx, c.bus.JetStream())
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the connection. The goals go on.
func (c *Client) Close() { c.bus.JetStream().Conn().Close() }

// Submit stores a goal on the bus and returns its id. The same goal under the same id starts nothing.
func (c *Client) Submit(ctx context.Context, goal contracts.Submission) (string, error) {
	goal.ID = cmp.Or(goal.ID, journal.NewID())
	return goal.ID, eventlog.On(c.bus).Submit(ctx, goal)
}

// Upload stores a folder as it stands, and returns it as a goal's workspace. It leaves out ignored files and
// untracked ones that usually hold secrets, but for those that include names by their paths in the folder. It needs git.
func (c *Client) Upload(ctx context.Context, dir string, include ...string) (w contracts.Workspace, err error) {
	dir, err = filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return w, err
	}
	err = c.withStore(ctx, func(store *snapshot.Store) (err error) {
		w, err = store.Capture(ctx, dir, snapshot.Selection{Include: include})
		return err
	})
	return w, err
}

// Follow yields a goal's result so far after each of its records, from the first, and stops at its end.
// It waits for a goal that has yet to open. The end of ctx does not cancel the goal.
func (c *Client) Follow(ctx context.Context, id string) iter.Seq2[contracts.Result, error] {
	return func(yield func(contracts.Result, error) bool) {
		var r contracts.Result
		if !contracts.ValidID(id) {
			yield(r, fmt.Errorf("%q is not a goal's id", id))
			return
		}
		for record, err := range eventlog.On(c.bus).Follow(ctx, id) {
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
	return c.bus.Query(ctx, query)
}

// Patch returns a result's patch, or nil if it has none. It needs git.
func (c *Client) Patch(ctx context.Context, r contracts.Result) (patch []byte, err error) {
	if r.Delivered == nil {
		return nil, nil
	}
	err = c.withStore(ctx, func(store *snapshot.Store) (err error) {
		patch, err = store.Between(ctx, *r.Workspace.Snapshot, *r.Delivered, r.Workspace.Prefix)
		return err
	})
	return patch, err
}

// Respond sends a person's word on a goal's question.
func (c *Client) Respond(ctx context.Context, response contracts.Response) error {
	return bus.Publish(ctx, c.bus, contracts.Respond, response)
}

// Cancel asks for the end of a goal that has opened.
func (c *Client) Cancel(ctx context.Context, id string) error {
	return bus.Publish(ctx, c.bus, contracts.Cancel, contracts.Cancellation{Goal: id})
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

func (c *Client) withStore(ctx context.Context, use func(*snapshot.Store) error) error {
	dir, err := os.MkdirTemp("", "pawl-client-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, err := snapshot.Open(ctx, filepath.Join(dir, "objects"), c.blobs)
	if err != nil {
		return err
	}
	return use(store)
}
