// Package export writes audit trails as text.
package export

import (
	"fmt"
	"io"

	"example.com/audit/store"
)

const pageSize = 50

// Write prints an actor's events and returns how many it printed.
func Write(w io.Writer, source store.Lister, actor string) (int, error) {
	written := 0
	query := store.Query{Actor: actor, Scan: pageSize}
	for {
		page, err := source.List(query)
		if err != nil {
			return written, fmt.Errorf("list events: %w", err)
		}
		for _, e := range page.Events {
			if _, err := fmt.Fprintf(w, "%d\t%s\n", e.ID, e.Action); err != nil {
				return written, err
			}
			written++
		}
		if page.Next == "" {
			return written, nil
		}
		query.Cursor = page.Next
	}
}
