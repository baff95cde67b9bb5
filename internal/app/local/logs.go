package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"time"

	"github.com/pawl-dev/pawl/internal/app/goals"
	"github.com/pawl-dev/pawl/internal/bus"
	"github.com/pawl-dev/pawl/internal/bus/embedded"
	"github.com/pawl-dev/pawl/internal/bus/eventlog"
	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Each goal's log is in its own stream, and the ledger that all goals share has a copy.

func (h *host) Records(_ context.Context, id string, after int) ([]journal.Sealed, error) {
	return h.stack.Ledger.Records(id, after)
}

// Stream returns no records of a goal that another process holds.
func (h *host) Stream(ctx context.Context, id string) ([]journal.Sealed, error) {
	if data, err := os.ReadFile(h.tombstoneFile(id)); err == nil {
		tombstone, err := journal.Parse(data)
		return []journal.Sealed{tombstone}, err
	}
	if !embedded.Used(h.folder(id)) {
		return nil, nil
	}
	server, err := embedded.Hold(h.folder(id))
	if errors.Is(err, disk.ErrLocked) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer server.Close()
	conn, err := server.Connect()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	b, err := h.stack.NewBus(ctx, conn, bus.Config{})
	if err != nil {
		return nil, err
	}
	records, _, err := eventlog.On(b).Read(ctx, id, 0)
	return records, err
}

// restore copies a goal's stream into the ledger, and reports whether there was any.
func (h *host) restore(ctx context.Context, id string) (bool, error) {
	records, err := h.Stream(ctx, id)
	if err != nil || len(records) == 0 {
		return false, err
	}
	err = h.stack.Ledger.Add(records...)
	return err == nil, err
}

// CatchUp is what builds the ledger again after its file was deleted.
func (h *host) CatchUp(ctx context.Context, prefix string) (unrecorded []contracts.Result, err error) {
	ids, err := h.ids(prefix)
	if err != nil {
		return nil, err
	}
	lacking, err := h.stack.Ledger.Lacks(ids)
	if err != nil {
		return nil, err
	}
	for _, id := range lacking {
		isRestored, err := h.restore(ctx, id)
		if err != nil {
			h.warnOnce("a goal's log cannot be restored to the ledger", id, err)
		}
		if isRestored {
			continue
		}
		t, err := h.readTicket(id)
		switch {
		case err == nil:
			unrecorded = append(unrecorded, goals.Submitted(t.Submission, t.Submitted))
		case !errors.Is(err, fs.ErrNotExist):
			h.warnOnce("a goal is left out", id, err)
		}
	}
	return unrecorded, nil
}

func (h *host) Query(ctx context.Context, query contracts.Query) (contracts.Answer, error) {
	if query.Verify {
		return h.audit(ctx)
	}
	return h.stack.Ledger.Answer(query)
}

// audit also compares with its own stream each goal whose chain no signature vouches for.
func (h *host) audit(ctx context.Context) (contracts.Answer, error) {
	ids, err := h.ids("")
	if err != nil {
		return contracts.Answer{}, err
	}
	var faults []string
	for _, id := range ids {
		// What is wrong with a summary is for the ledger's own audit to say.
		listed, _ := h.stack.Ledger.Answer(contracts.Query{Prefix: id})
		if len(listed.Results) == 1 && listed.Results[0].Signature != nil {
			continue
		}
		if _, err := h.restore(ctx, id); err != nil {
			faults = append(faults, fmt.Sprintf("goal %s: the ledger differs from its log: %v", id, err))
		}
	}
	answer, err := h.stack.Ledger.Answer(contracts.Query{Verify: true})
	answer.Audit.Faults = append(answer.Audit.Faults, faults...)
	return answer, err
}

func (h *host) Remove(ctx context.Context, id string, now time.Time) error {
	records, err := h.Stream(ctx, id)
	if err != nil {
		return err
	}
	release, err := embedded.Lock(h.folder(id))
	if err != nil {
		return err
	}
	defer release()
	if len(records) == 0 {
		records, err = h.Records(ctx, id, 0)
		if err != nil {
			return err
		}
	}
	tombstone, err := journal.TombstoneFor(records, now)
	if err != nil {
		return err
	}
	if err := disk.WriteBytes(h.tombstoneFile(id), tombstone.Bytes); err != nil {
		return err
	}
	if err := errors.Join(embedded.Erase(h.folder(id)), os.RemoveAll(h.ticketFile(id))); err != nil {
		return err
	}
	// The ledger is told last, so that a removal which is cut short is taken up again.
	return h.stack.Ledger.Add(tombstone)
}

func (h *host) Roots(ctx context.Context) iter.Seq2[[]byte, error] {
	return func(yield func([]byte, error) bool) {
		ids, err := h.ids("")
		if err != nil {
			yield(nil, err)
			return
		}
		for _, id := range ids {
			if !yield(h.textOf(ctx, id)) {
				return
			}
		}
	}
}

// textOf returns a goal's ticket and its records, one after another.
func (h *host) textOf(ctx context.Context, id string) ([]byte, error) {
	records, err := h.Records(ctx, id, 0)
	if err != nil {
		return nil, err
	}
	// The ledger can be behind a goal that was killed.
	if len(records) == 0 || records[len(records)-1].Ending() == nil {
		own, err := h.Stream(ctx, id)
		if err != nil {
			return nil, err
		}
		records = append(records, own...)
	}
	// A goal that was removed has no ticket.
	text, _ := os.ReadFile(h.ticketFile(id))
	for _, record := range records {
		text = append(text, record.Bytes...)
	}
	return text, nil
}
