package client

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
	"time"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/journal"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/internal/stack"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/services/ledger"
)

// Local returns a client that runs goals itself. Each has a folder under home
// with a bus of its own, so two runs never take each other's work.
func Local(ctx context.Context, s stack.Stack, home string, log *slog.Logger) (*Client, error) {
	s.Local, s.Blobs, s.Ledger = true, blob.InDir(filepath.Join(home, "blobs")), ledger.Ledger(filepath.Join(home, "ledger.db"))
	return newClient(ctx, s, local{stack: s, goals: filepath.Join(home, "goals"), log: log})
}

type local struct {
	stack stack.Stack
	goals string
	log   *slog.Logger
}

// ticket is a submission as it waits on disk, so that a goal exists before its bus does.
type ticket struct {
	Format     int                  `json:"format"`
	Submitted  time.Time            `json:"submitted"`
	Submission contracts.Submission `json:"submission"`
}

func (l local) dir(id string) string { return filepath.Join(l.goals, id) }

func (l local) ticketFile(id string) string { return filepath.Join(l.dir(id), "goal.json") }

func (l local) submit(_ context.Context, submission contracts.Submission) error {
	submission.Goal, submission.Sources = redact.Text(submission.Goal), slices.Clone(submission.Sources)
	for i, source := range submission.Sources {
		submission.Sources[i].Text = redact.Text(source.Text)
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

func (l local) query(_ context.Context, query contracts.Query) (contracts.Answer, error) {
	return l.stack.Ledger.Answer(query)
}

func (l local) unrecorded(prefix string, results []contracts.Result) ([]contracts.Result, error) {
	entries, err := os.ReadDir(l.goals)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	recorded := map[string]bool{}
	for _, r := range results {
		recorded[r.ID] = true
	}
	for _, entry := range entries {
		if recorded[entry.Name()] || !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		switch t, err := l.ticket(entry.Name()); {
		case err == nil:
			opened := contracts.Opened{ID: t.Submission.ID, Goal: t.Submission.Goal, Workspace: t.Submission.Workspace}
			results = append(results, journal.Begin(opened, t.Submitted))
		case !errors.Is(err, fs.ErrNotExist):
			l.log.Warn("a goal is left out", "error", err)
		}
	}
	slices.SortStableFunc(results, func(a, b contracts.Result) int { return b.Started.Compare(a.Started) })
	return results, nil
}

func (l local) stalled(id string) bool { return !bus.Held(l.dir(id)) }

func (local) close() {}
