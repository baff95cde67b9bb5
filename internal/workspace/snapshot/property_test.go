package snapshot_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

// Listings and packs are made from differences, and must be what a store that knows nothing makes of the whole.
func TestShortCutsComeToTheSameTree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	ctx := t.Context()
	blobs := blob.InDir(t.TempDir())
	names := []string{"a", "a.b", "a/a", "a/b/c", "a-b/c", "b", "b/a/a", "c d/é\n"}
	store := open(t, blobs)
	pool := t.TempDir()
	workspace, err := store.Capture(ctx, fixture.Dir(t, fixture.Files{"a/b/c": "0", "a.b": "1", "b": "2"}), snapshot.Selection{})
	require.NoError(t, err)
	tree, err := store.Load(ctx, *workspace.Snapshot)
	require.NoError(t, err)
	for range 40 {
		slot := checkout(t, store, pool, tree.ID)
		name := names[random.IntN(len(names))]
		_, revises := tree.Entries[name]
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if _, isFile := tree.Entries[dir]; isFile {
				require.NoError(t, os.Remove(filepath.Join(slot.Dir, dir)))
			}
		}
		if !revises {
			require.NoError(t, os.RemoveAll(filepath.Join(slot.Dir, name)))
		}
		fixture.Write(t, slot.Dir, fixture.Files{name: fmt.Sprint(random.IntN(5))})
		if revises {
			tree, err = slot.Revise(ctx, tree, []string{name})
			slot.LeaveAt(tree.ID)
		} else {
			id, failed := slot.Commit(ctx)
			require.NoError(t, failed)
			tree, err = tree.Next(ctx, id)
		}
		require.NoError(t, err)
		sealed, _, err := store.Seal(ctx, *workspace.Snapshot, tree.ID)
		require.NoError(t, err)

		other := open(t, blobs)
		whole, err := other.Load(ctx, sealed)
		require.NoError(t, err)
		require.Equal(t, []any{whole.Entries, whole.Paths()}, []any{tree.Entries, tree.Paths()})
		require.Equal(t, fixture.Read(t, slot.Dir), fixture.Read(t, checkout(t, other, t.TempDir(), tree.ID).Dir))
		again, err := other.Capture(ctx, slot.Dir, snapshot.Selection{})
		require.NoError(t, err)
		require.Equal(t, again.Snapshot.Tree, tree.ID)
		slot.Release()
	}
}

func TestASlotIsTrustedOnce(t *testing.T) {
	store, base := capture(t, fixture.Dir(t, fixture.Files{"a": "0"}))
	pool := t.TempDir()
	slot := checkout(t, store, pool, base.Tree)
	slot.LeaveAt(base.Tree)
	slot.Release()
	slot = checkout(t, store, pool, base.Tree)
	fixture.Write(t, slot.Dir, fixture.Files{"a": "1", "b": "1"})
	slot.Release()
	require.Equal(t, fixture.Files{"a": "0"}, fixture.Read(t, checkout(t, store, pool, base.Tree).Dir))
}
