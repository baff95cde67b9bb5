package store

import (
	"cmp"
	"slices"
)

// Cursor is a replica's position. The zero value is the beginning.
type Cursor struct {
	Seq int64 `json:"seq"`
	// Start is the head when the replica was last empty. It never held a key
	// that was deleted by then, so it does not need those tombstones.
	Start int64 `json:"start"`
}

// Page is a run of changes, oldest first.
type Page struct {
	Changes []Change `json:"changes"`
	Cursor  Cursor   `json:"cursor"`
	More    bool     `json:"more"`
	// Reset tells the replica to discard its data before applying the page.
	Reset bool `json:"reset"`
}

// Changes returns up to limit changes after the cursor. The limit is positive.
func (s *Store) Changes(after Cursor, limit int) Page {
	reset := after.Seq == 0 || s.purged > max(after.Seq, after.Start)
	if reset {
		after = Cursor{Start: s.head}
	}
	page := Page{Changes: []Change{}, Cursor: after, Reset: reset}
	for _, c := range s.latest {
		if c.Seq > after.Seq {
			page.Changes = append(page.Changes, c)
		}
	}
	slices.SortFunc(page.Changes, func(a, b Change) int { return cmp.Compare(a.Seq, b.Seq) })
	if len(page.Changes) > limit {
		page.Changes, page.More = page.Changes[:limit], true
	}
	if n := len(page.Changes); n > 0 {
		page.Cursor.Seq = page.Changes[n-1].Seq
	}
	return page
}
