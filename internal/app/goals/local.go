package goals

import (
	"cmp"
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
	"time"

	"github.com/pawl-dev/pawl/internal/app/stack"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/ledger"
)

// Local returns a client that runs goals itself. Each has a folder under home
// with a bus of its own, so two runs never take each other's work.
func Local(ctx context.Context, s stack.Stack, home string, log *slog.Logger) (*Client, error) {
	s.Local = true
	s.Blobs = blob.InDir(filepath.Join(home, "blobs"))
	s.Ledger = ledger.Ledger(filepath.Join(home, "ledger.db"))
	return newClient(ctx, s, local{stack: s, home: home, log: cmp.Or(log, slog.New(slog.DiscardHandler))})
}

type local struct {
	stack stack.Stack
	home  string
	log   *slog.Logger
}

// ticket is a submission as it waits on disk, so that a goal exists before its bus does.
type ticket struct {
	Format     int                  `json:"format"`
	Submitted  time.Time            `json:"submitted"`
	Submission contracts.Submission `json:"submission"`
}

func (l local) dir(id string) string { return filepath.Join(l.home, "goals", id) }

func (l local) ticketFile(id string) string { return filepath.Join(l.dir(id), "goal.json") }

func (l local) submit(ctx context.Context, submission contracts.Submission) error {
	submission.Goal = redact.Text(submission.Goal)
	submission.Sources = slices.Clone(submission.Sources)
	for i, source := range submission.Sources {
		submission.Sources[i].Text = redact.Text(source.Text)
	}
	switch owner, err := l.owner(ctx, submission.ID); {
	case err != nil || owner == submission.Digest():
		return err
	case owner != "":
		return fmt.Errorf("the id %s %w", submission.ID, eventlog.ErrTaken)
	}
	data, err := json.Marshal(ticket{Format: contracts.Format, Submitted: time.Now().UTC(), Submission: submission})
	if err != nil {
		return err
	}
	return disk.WriteBytes(l.ticketFile(submission.ID), data)
}

func (l local) ticket(id string) (t ticket, err error) {
	data, err := os.ReadFile(l.ticketFile(id))
	if err == nil {
		err = json.Unmarshal(data, &t)
	}
	if err != nil {
		return t, fmt.Errorf("goal %s cannot be read: %w", id, err)
	}
	return t, contracts.CheckFormat(l.ticketFile(id), t.Format)
}

// owner returns the digest of the submission that has an id, or "" if the id is free.
func (l local) owner(ctx context.Context, id string) (contracts.Digest, error) {
	if !contracts.ValidID(id) {
		return "", errors.New("id: it must be 1 to 64 letters, digits, - or _")
	}
	if _, err := os.Stat(l.tombstoneFile(id)); err == nil {
		records, err := l.records(ctx, id)
		if err != nil {
			return "", err
		}
		return records[0].Submission(), nil
	}
	t, err := l.ticket(id)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return t.Submission.Digest(), err
}

func (l local) query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	if query.Verify {
		return l.audit(ctx)
	}
	return l.stack.Ledger.Answer(query)
}

func (l local) ids(prefix string) (ids []string, err error) {
	entries, err := os.ReadDir(l.dir(""))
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

// unrecorded first gives the ledger what it lacks, as after its file was deleted.
func (l local) unrecorded(ctx context.Context, prefix string) (results []contracts.Result, err error) {
	ids, err := l.ids(prefix)
	if err == nil {
		ids, err = l.stack.Ledger.Lacks(ids)
	}
	for _, id := range ids {
		restored, fault := l.restore(ctx, id)
		if fault != nil {
			l.log.Warn("a goal's log cannot be restored to the ledger", "goal", id, "error", fault)
		}
		switch t, fault := l.ticket(id); {
		case restored:
		case fault == nil:
			opened := contracts.Opened{ID: id, Goal: t.Submission.Goal, Workspace: t.Submission.Workspace, Batch: t.Submission.Batch}
			results = append(results, journal.Begin(opened, t.Submitted))
		case !errors.Is(fault, fs.ErrNotExist):
			l.log.Warn("a goal is left out", "error", fault)
		}
	}
	return results, err
}

func (l local) stalled(id string) bool { return !embedded.Held(l.dir(id)) }

func (local) close() {}
