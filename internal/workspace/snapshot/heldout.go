package snapshot

import (
	"context"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// heldOut returns the store for held-out tests. It can read this one's objects and not the other
// way round, so no snapshot that a client or a model makes up can name one of its files.
func (s *Store) heldOut(ctx context.Context) (*Store, error) {
	heldOut, err := Open(ctx, filepath.Join(s.dir, "held-out"), s.blobs.HeldOut())
	if err != nil {
		return nil, err
	}
	heldOut.untracked = s.untracked
	heldOut.isHeldOut = true
	alternates := filepath.Join(heldOut.dir, "objects", "info", "alternates")
	if _, err := os.Stat(alternates); err == nil {
		return heldOut, nil
	}
	return heldOut, disk.WriteBytes(alternates, []byte("../../objects\n"))
}

// CaptureHeldOut is Capture for held-out tests. It takes their keys too, since no model or bundle gets any of them.
func (s *Store) CaptureHeldOut(ctx context.Context, dir string) (*contracts.Snapshot, error) {
	release, err := s.Hold(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	heldOut, err := s.heldOut(ctx)
	if err != nil {
		return nil, err
	}
	held, err := heldOut.Capture(ctx, dir, Selection{})
	return held.Snapshot, err
}

// LoadHeldOut is Load for held-out tests.
func (s *Store) LoadHeldOut(ctx context.Context, snapshot contracts.Snapshot) (Tree, error) {
	heldOut, err := s.heldOut(ctx)
	if err != nil {
		return Tree{}, err
	}
	return heldOut.Load(ctx, snapshot)
}

// Over returns another tree with t's files laid over it, in t's store.
func (t Tree) Over(ctx context.Context, under Tree) (Tree, error) {
	under.store = t.store
	return under.Under(ctx, t.Entries)
}

// Store returns the store that the tree was listed in, or nil.
func (t Tree) Store() *Store { return t.store }
