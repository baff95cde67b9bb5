package audit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// needed returns the blobs that the events of a log name, with the packs of their snapshots.
// A store that lacks one has lost a part of the goal.
func needed(ctx context.Context, blobs blob.Store, records []journal.Sealed) []contracts.Digest {
	named := map[contracts.Digest]bool{}
	firstPacks := map[contracts.Digest]bool{}
	for _, record := range records {
		for _, e := range record.Events {
			documents, snapshots := namedBy(e)
			for _, s := range snapshots {
				if s != nil && len(s.Packs) > 0 {
					firstPacks[s.Packs[0]] = true
					documents = append(documents, s.Packs...)
				}
			}
			for _, digest := range documents {
				named[digest] = true
			}
		}
	}
	for first := range firstPacks {
		// A first pack may be a list of others. One that cannot be read is among those named, so it is reported itself.
		packs, _ := snapshot.Listed(ctx, blobs, first)
		for _, pack := range packs {
			named[pack] = true
		}
	}
	delete(named, "")
	return slices.Sorted(maps.Keys(named))
}

// namedBy returns the blobs and the snapshots that an event names. Some of them may be empty or nil.
func namedBy(e contracts.Event) (documents []contracts.Digest, snapshots []*contracts.Snapshot) {
	switch e.Kind() {
	case contracts.EventOpened:
		// What a refused goal names may never have been stored.
		if e.Opened.Refusal == nil {
			documents = []contracts.Digest{e.Opened.Spec, e.Opened.Workspace.Start}
			snapshots = []*contracts.Snapshot{e.Opened.Workspace.Snapshot, e.Opened.Start}
			documents, snapshots = plusTakenOver(documents, snapshots, e.Opened.Continues)
		}
	case contracts.EventThought:
		documents = []contracts.Digest{e.Thought.Message}
	case contracts.EventActed:
		documents = []contracts.Digest{e.Acted.Output}
		snapshots = []*contracts.Snapshot{&e.Acted.Draft}
	case contracts.EventMeasured:
		documents = []contracts.Digest{e.Measured.Evidence}
	case contracts.EventJudged:
		documents = []contracts.Digest{e.Judged.Packet, e.Judged.Standing}
	case contracts.EventEnded:
		snapshots = []*contracts.Snapshot{e.Ended.Delivered, e.Ended.Draft}
	default:
		// No result rests on a blob that only some other event names.
	}
	return documents, snapshots
}

// plusTakenOver adds the conversation and the draft that a goal took over. They must outlive the goal that made them.
func plusTakenOver(
	documents []contracts.Digest, snapshots []*contracts.Snapshot, c *contracts.Continuation,
) ([]contracts.Digest, []*contracts.Snapshot) {
	if c == nil {
		return documents, snapshots
	}
	for _, entry := range c.Transcript {
		documents = append(documents, entry.Blob)
	}
	return documents, append(snapshots, c.Draft)
}

// BlobChecker checks the blobs of one goal after another, and reads each blob once.
type BlobChecker struct {
	Blobs blob.Store
	// faults holds what came of each blob that has been read.
	faults map[contracts.Digest]error
}

// Check returns an error if a blob that a log needs is missing, or one that it leads to is corrupt.
func (c *BlobChecker) Check(ctx context.Context, records []journal.Sealed) error {
	digests := needed(ctx, c.Blobs, records)
	found := map[contracts.Digest]bool{}
	for _, record := range records {
		if err := c.Blobs.Reach(ctx, record.Bytes, found); err != nil {
			return err
		}
	}
	for digest, isStored := range found {
		if isStored {
			digests = append(digests, digest)
		}
	}
	digests = lists.SortedSet(digests)

	var first error
	damaged := 0
	for _, digest := range digests {
		if fault := c.read(ctx, digest); fault != nil {
			first = cmp.Or(first, fault)
			damaged++
		}
	}
	if damaged > 1 {
		return fmt.Errorf("%d of its %d blobs are damaged. The first is %w", damaged, len(digests), first)
	}
	return first
}

func (c *BlobChecker) read(ctx context.Context, digest contracts.Digest) error {
	if c.faults == nil {
		c.faults = map[contracts.Digest]error{}
	}
	fault, isKnown := c.faults[digest]
	if !isKnown {
		fault = c.Blobs.Copy(ctx, io.Discard, digest)
		c.faults[digest] = fault
	}
	return fault
}
