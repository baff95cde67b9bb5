package dashboard

import (
	"slices"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// badgeOrder is the order of the shares of a batch's bar: from what has passed to what has yet to start.
var badgeOrder = []string{
	"verified", "unproven", "no_change", "partial", "rejected", "error", "cancelled",
	"waiting", "interrupted", "running", "queued", "not_started",
}

// batch is the progress of goals that were submitted together.
type batch struct {
	ID          string
	Size, Ended int
	Shares      []share
	Spent       contracts.Usage

	// isRecent says that some goal is, and isBeingRun that some goal which was submitted with the batch is running.
	isRecent, isBeingRun bool
	badgeCounts          map[string]int
	// members holds the ids of the batch's goals and of their successors.
	members map[string]bool
}

// share is the goals of a batch that have one badge. Start and Count are also its place in the bar.
type share struct {
	Badge        string
	Start, Count int
}

// batchesOf sums up each batch, the newest first. A goal counts as its latest successor stands, and the spend is that of them all.
func batchesOf(entries []entry) (batches []*batch) {
	byID := map[string]entry{}
	for _, e := range entries {
		byID[e.ID] = e
	}
	known := map[string]*batch{}
	for _, e := range entries {
		if e.Batch == "" {
			continue
		}
		if known[e.Batch] == nil {
			known[e.Batch] = &batch{ID: e.Batch, badgeCounts: map[string]int{}, members: map[string]bool{}}
			batches = append(batches, known[e.Batch])
		}
		known[e.Batch].add(lineOf(e, byID))
	}
	for _, b := range batches {
		b.shareOut()
	}
	return batches
}

// lineOf returns a goal and its successors, in order.
func lineOf(first entry, byID map[string]entry) []entry {
	line := []entry{first}
	for {
		next, found := byID[line[len(line)-1].Successor]
		// A client on a bus names whatever goal it likes as the one that it continues, so the line may be a circle.
		_, isRepeat := lists.Find(line, func(e entry) bool { return e.ID == next.ID })
		if !found || isRepeat {
			return line
		}
		line = append(line, next)
	}
}

func (b *batch) add(line []entry) {
	for _, e := range line {
		if !b.members[e.ID] {
			b.Spent = b.Spent.Plus(e.Usage)
		}
		b.members[e.ID] = true
	}
	latest := line[len(line)-1]
	b.Size++
	b.badgeCounts[latest.Badge()]++
	if latest.State == ended {
		b.Ended++
	}
	b.isRecent = b.isRecent || latest.IsRecent
	b.isBeingRun = b.isBeingRun || line[0].State == running
}

func (b *batch) shareOut() {
	start := 0
	for _, badge := range badgeOrder {
		if count := b.badgeCounts[badge]; count > 0 {
			b.Shares = append(b.Shares, share{Badge: badge, Start: start, Count: count})
			start += count
		}
	}
}

// isNextInLine reports whether a goal that has not started is in a batch that some process is working through.
func isNextInLine(e entry, batches []*batch) bool {
	return e.State == notStarted && slices.ContainsFunc(batches, func(b *batch) bool { return b.ID == e.Batch && b.isBeingRun })
}
