// Package goals is all that a user can do with goals: submit, follow, respond to, cancel, look up and deliver them.
// The command line, the dashboard, the MCP server and pkg/client are thin faces on its Client.
//
// A goal's usual way through it is this:
//
//	err := c.Attach(ctx, &submission, goals.Folders{})   // capture.go: take a snapshot of the user's folder
//	id, err := c.Start(ctx, submission)                   // submit.go
//	result, err := c.Attend(ctx, id, goals.Attention{})   // attend.go: follow it to its end
//	files, err := c.Apply(ctx, result, *result.Delivered) // deliver.go: write its patch into the folder
//
// A goal that ends with changes to tests to approve is judged again as a new one (approve.go). However a goal ends, its last draft
// and its attempts can be had (work.go), and a new goal can go on from that draft (continue.go).
//
// A process that outlives any one goal, as the dashboard does, keeps them going through a Supervisor (supervisor.go).
//
// Where the goals run is a Host: a cluster (cluster.go), or this very process (package local).
package goals

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/catalog"
	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Client reaches the goals of one home folder or one cluster. It is safe for concurrent use.
type Client struct {
	Host      Host
	Blobs     blob.Store
	Snapshots *snapshot.Store

	// Catalog and Operator are those of this machine, which on a cluster need not be the services' own.
	Catalog  catalog.Catalog
	Operator contracts.Options
	// Dirs are Pawl's own folders, which get into no snapshot.
	Dirs config.Dirs
	User User
}

// User says who works through a client.
type User struct {
	// Program is the name by which they run Pawl, for the commands that errors suggest.
	Program string
	// Folder is the workspace that they named, or "".
	Folder string
	// Include lists files to let into a snapshot, though git ignores them or they usually hold secrets.
	Include []string
	// IsElsewhere says that no folder on this machine is theirs, as with a cluster's dashboard.
	IsElsewhere bool
}

// Host is where goals run.
type Host interface {
	// IsLocal reports whether goals run only while a process of the user's own attends them.
	IsLocal() bool
	// Check returns a *contracts.Failure for a goal that could not start, if the host can tell before it is submitted.
	Check(ctx context.Context, submission contracts.Submission) error
	// Submit makes a goal durable.
	Submit(ctx context.Context, submission contracts.Submission) error
	// Submission returns a goal as it was submitted, if the host keeps that.
	Submission(id string) (submission contracts.Submission, isKept bool)
	// Join returns the bus that a goal is on. With idle, it starts no work that is not under way.
	Join(ctx context.Context, id string, idle bool) (*Session, error)
	// IsUnheld reports whether no process runs a goal, so that to attend it would have this one do so.
	IsUnheld(id string) bool

	// Query asks the ledger.
	Query(ctx context.Context, query contracts.Query) (contracts.Answer, error)
	// CatchUp gives the ledger the goals that it lacks, and returns the results of those that have no record yet.
	CatchUp(ctx context.Context, prefix string) ([]contracts.Result, error)
	// Records returns a goal's log after a sequence number, from wherever that is quickest.
	Records(ctx context.Context, id string, after int) ([]journal.Sealed, error)
	// Stream returns a goal's log from its own stream, and not from the ledger's copy.
	Stream(ctx context.Context, id string) ([]journal.Sealed, error)

	// Remove leaves only a tombstone of a goal that has ended.
	Remove(ctx context.Context, id string, now time.Time) error
	// Roots yields every text that can refer to a blob.
	Roots(ctx context.Context) iter.Seq2[[]byte, error]
	Close()
}

// Session is a goal's bus, for as long as the goal is attended.
type Session struct {
	Bus *bus.Bus
	// Alive ends if the bus goes away. Its cause is ErrHolderGone if joining again will help.
	Alive context.Context
	Close func()
}

// ErrHolderGone says that another process ran a local goal, and has ended.
var ErrHolderGone = errors.New("the process that ran the goal has gone")

// IsLocal reports whether the goals run on this machine, and not on a cluster.
func (c *Client) IsLocal() bool { return c.Host.IsLocal() }

// Close lets go of the cluster, if there is one. The goals there go on.
func (c *Client) Close() { c.Host.Close() }
