// Package local runs goals inside the user's own process. It is the goals.Host of a laptop or a CI job.
//
// Each goal has a folder under the home, with a NATS server's store and a lock of its own, so two runs
// never take each other's work. Whoever holds the lock runs the six services for that goal (holder.go).
//
//	HOME/goals/ID/goal.json        the submission, so that the goal exists before its bus does
//	HOME/goals/ID/tombstone.json   all that is left once pawl ledger gc has removed the goal
//	HOME/blobs, HOME/ledger.db     shared by all goals
package local

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/detector"
	"github.com/pawl-dev/pawl/services/ledger"
)

// Client is a client whose goals run in this process, so that its detector can be asked directly.
type Client struct {
	*goals.Client
	Detector *detector.Service
}

// Open returns a client of the goals in the stack's home.
func Open(ctx context.Context, s stack.Stack, log *slog.Logger) (Client, error) {
	s.Local = true
	s.Blobs = blob.InDir(filepath.Join(s.Dirs.Home, "blobs"))
	s.Ledger = ledger.Ledger(filepath.Join(s.Dirs.Home, "ledger.db"))
	h := &host{stack: s, log: log}
	c, err := s.Client(ctx, h)
	if err != nil {
		return Client{}, err
	}
	h.detector = s.Detector(c.Snapshots)
	return Client{Client: c, Detector: h.detector}, nil
}

// host implements goals.Host.
type host struct {
	stack    stack.Stack
	detector *detector.Service
	log      *slog.Logger
	// warned holds the text of each error that has been logged.
	warned sync.Map
}

// warnOnce logs an error the first time that it is met. A dashboard lists the goals every second, and would meet it each time.
func (h *host) warnOnce(message, goal string, err error) {
	_, wasLogged := h.warned.LoadOrStore(goal+err.Error(), true)
	if !wasLogged {
		h.log.Warn(message, "goal", goal, "error", err)
	}
}

// ticket is a submission as it waits on disk.
type ticket struct {
	Format     int                  `json:"format"`
	Submitted  time.Time            `json:"submitted"`
	Submission contracts.Submission `json:"submission"`
}

func (h *host) folder(id string) string { return filepath.Join(h.stack.Dirs.Home, "goals", id) }

func (h *host) ticketFile(id string) string { return filepath.Join(h.folder(id), "goal.json") }

func (h *host) tombstoneFile(id string) string { return filepath.Join(h.folder(id), "tombstone.json") }

func (*host) IsLocal() bool { return true }

func (*host) Close() {}

func (h *host) IsUnheld(id string) bool { return !embedded.Held(h.folder(id)) }

func (h *host) Check(ctx context.Context, submission contracts.Submission) error {
	_, err := h.detector.Plan(ctx, submission)
	return err
}

func (h *host) Submit(ctx context.Context, submission contracts.Submission) error {
	submission = redacted(submission)
	owner, err := h.owner(ctx, submission.ID)
	switch {
	case err != nil:
		return err
	case owner == submission.Digest():
		return nil
	case owner != "":
		return fmt.Errorf("the id %s %w", submission.ID, eventlog.ErrTaken)
	}
	data, err := json.Marshal(ticket{Format: contracts.Format, Submitted: time.Now().UTC(), Submission: submission})
	if err != nil {
		return err
	}
	return disk.WriteBytes(h.ticketFile(submission.ID), data)
}

func (h *host) Submission(id string) (contracts.Submission, bool) {
	t, err := h.readTicket(id)
	return t.Submission, err == nil
}

// redacted keeps secrets out of the ticket, which is written before the detector has seen the goal.
func redacted(submission contracts.Submission) contracts.Submission {
	submission.Goal = redact.Text(submission.Goal)
	if submission.Continues != nil {
		continuation := *submission.Continues
		continuation.More = redact.Text(continuation.More)
		submission.Continues = &continuation
	}
	submission.Sources = slices.Clone(submission.Sources)
	for i, source := range submission.Sources {
		submission.Sources[i].Text = redact.Text(source.Text)
	}
	return submission
}

func (h *host) readTicket(id string) (t ticket, err error) {
	data, err := os.ReadFile(h.ticketFile(id))
	if err != nil {
		return t, fmt.Errorf("goal %s cannot be read: %w", id, err)
	}
	if err := json.Unmarshal(data, &t); err != nil {
		return t, fmt.Errorf("goal %s cannot be read: %w", id, err)
	}
	return t, contracts.CheckFormat(h.ticketFile(id), t.Format)
}

// owner returns the digest of the submission that has an id, or "" if the id is free.
func (h *host) owner(ctx context.Context, id string) (contracts.Digest, error) {
	if !contracts.ValidID(id) {
		return "", errors.New("id: it must be 1 to 64 letters, digits, - or _")
	}
	if _, err := os.Stat(h.tombstoneFile(id)); err == nil {
		records, err := h.Stream(ctx, id)
		if err != nil {
			return "", err
		}
		return records[0].Submission(), nil
	}
	t, err := h.readTicket(id)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return t.Submission.Digest(), err
}

// ids lists the goals that have a folder, and whose id starts with a prefix.
func (h *host) ids(prefix string) (ids []string, err error) {
	entries, err := os.ReadDir(h.folder(""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}
