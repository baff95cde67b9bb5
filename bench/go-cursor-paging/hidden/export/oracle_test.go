package export_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"example.com/audit/export"
	"example.com/audit/store"
)

func TestOracleSparseActor(t *testing.T) {
	var events store.Memory
	var want, got strings.Builder
	for id := range 900 {
		e := store.Event{ID: id, Actor: "bo", Action: "read"}
		if id >= 120 && id < 230 || id == 899 {
			e.Actor = "ann"
			fmt.Fprintf(&want, "%d\tread\n", id)
		}
		events = append(events, e)
	}
	if n, err := export.Write(&got, events, "ann"); n != 111 || err != nil || got.String() != want.String() {
		t.Fatalf("got %d, %v", n, err)
	}
	if n, err := export.Write(io.Discard, store.Memory{}, "ann"); n != 0 || err != nil {
		t.Fatalf("empty store: %d, %v", n, err)
	}
}

type oraclePages map[string]store.Page

func (p oraclePages) List(q store.Query) (store.Page, error) {
	page, ok := p[q.Cursor]
	if !ok {
		return page, store.ErrCursor
	}
	delete(p, q.Cursor)
	return page, nil
}

func TestOracleErrors(t *testing.T) {
	pages := oraclePages{"": {Next: "x"}, "x": {Events: []store.Event{{Actor: "ann"}}, Next: "gone"}}
	if n, err := export.Write(io.Discard, pages, "ann"); n != 1 || !errors.Is(err, store.ErrCursor) {
		t.Errorf("store error: %d, %v", n, err)
	}
	r, w := io.Pipe()
	r.Close()
	if n, err := export.Write(w, store.Memory{{Actor: "ann"}}, "ann"); n != 0 || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writer error: %d, %v", n, err)
	}
}
