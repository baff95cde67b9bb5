package snapshot_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// largeWorkspace returns ten megabytes that do not compress.
func largeWorkspace(t *testing.T) string {
	random := rand.NewChaCha8([32]byte{})
	noise := func(size int) string {
		content := make([]byte, size)
		_, _ = random.Read(content)
		return string(content)
	}
	files := fixture.Files{"model.bin": noise(4 << 20), "main.go": "package main\n"}
	for i := range 300 {
		files[fmt.Sprintf("data/%d/%d", i%7, i)] = noise(20 << 10)
	}
	return fixture.Dir(t, files)
}

func bytesIn(t *testing.T, dir string) (size int) {
	for _, content := range fixture.Read(t, dir) {
		size += len(content)
	}
	return size
}

func TestAChangedTreeStoresLittleMoreThanItsChange(t *testing.T) {
	dir := largeWorkspace(t)
	blobDir := t.TempDir()
	take := func(store *snapshot.Store) contracts.Snapshot {
		workspace, err := store.Capture(t.Context(), dir, snapshot.Selection{})
		require.NoError(t, err)
		return *workspace.Snapshot
	}
	store := open(t, blob.InDir(blobDir))
	first := take(store)
	whole := bytesIn(t, blobDir)
	require.Equal(t, first, take(open(t, blob.InDir(blobDir))), "a store with no cache makes the same snapshot")

	fixture.Write(t, dir, fixture.Files{"main.go": "package main // edited\n", "data/3/new": "new"})
	second := take(store)
	require.Less(t, bytesIn(t, blobDir)-whole, whole/10)

	tree, err := open(t, blob.InDir(blobDir)).Load(t.Context(), second)
	require.NoError(t, err)
	for name, content := range fixture.Read(t, dir) {
		stored, err := tree.Read(t.Context(), name)
		require.NoError(t, err)
		require.True(t, bytes.Equal([]byte(content), stored), name)
	}
}

func TestTakingASnapshotAgainMendsItsDamagedPacks(t *testing.T) {
	dir := largeWorkspace(t)
	blobDir := t.TempDir()
	store := open(t, blob.InDir(blobDir))
	_, err := store.Capture(t.Context(), dir, snapshot.Selection{})
	require.NoError(t, err)
	for name := range fixture.Read(t, blobDir) {
		require.NoError(t, os.Truncate(filepath.Join(blobDir, name), 20))
	}
	workspace, err := store.Capture(t.Context(), dir, snapshot.Selection{})
	require.NoError(t, err)
	_, err = open(t, blob.InDir(blobDir)).Load(t.Context(), *workspace.Snapshot)
	require.NoError(t, err)
}

func TestAStoreThatWasTrimmedAwayFetchesAgain(t *testing.T) {
	store := open(t, blob.InDir(t.TempDir()))
	workspace, err := store.Capture(t.Context(), fixture.Dir(t, fixture.Files{"a": "kept"}), snapshot.Selection{})
	require.NoError(t, err)
	require.NoError(t, os.RemoveAll(store.Dir()))
	tree, err := store.Load(t.Context(), *workspace.Snapshot)
	require.NoError(t, err)
	require.Equal(t, "kept", tree.Files(t.Context()).Text("a"))
}
