package objectstore_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/blob/objectstore"
	"github.com/pawl-dev/pawl/internal/testkit/bustest"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func open(t *testing.T) blob.Store {
	t.Helper()
	store, err := objectstore.Open(t.Context(), bustest.New(t, bustest.Server(t)).JetStream())
	require.NoError(t, err)
	return store
}

func put(t *testing.T, store blob.Store, text string) contracts.Digest {
	t.Helper()
	digest, err := store.Put(t.Context(), []byte(text))
	require.NoError(t, err)
	return digest
}

func TestABlobOfNoChunkOrOfManyIsReadAsItWasPut(t *testing.T) {
	store := open(t)
	for _, data := range [][]byte{{}, bytes.Repeat([]byte("Stra\xdfe"), 500_000)} {
		digest := put(t, store, string(data))
		require.Equal(t, contracts.DigestOf(data), digest)
		read, err := store.Get(t.Context(), digest)
		require.NoError(t, err)
		require.True(t, bytes.Equal(data, read))
	}
}

func TestHeldOutTestsAreNotInTheMainBucket(t *testing.T) {
	store := open(t)
	digest := put(t, store.HeldOut(), "a hidden test")
	_, err := store.Get(t.Context(), digest)
	require.ErrorIs(t, err, blob.ErrNotFound)
	read, err := store.HeldOut().Get(t.Context(), digest)
	require.NoError(t, err)
	require.Equal(t, "a hidden test", string(read))
}

func TestASweepRemovesOnlyWhatIsOldAndUnreached(t *testing.T) {
	store := open(t)
	inner := put(t, store, "inner")
	outer := put(t, store, "this names "+string(inner))
	orphan := put(t, store, "orphan")
	reached := map[contracts.Digest]bool{}
	require.NoError(t, store.Reach(t.Context(), []byte(outer), reached))

	swept, err := store.Sweep(t.Context(), reached, time.Now().Add(-time.Hour))
	require.NoError(t, err)
	require.Zero(t, swept)

	swept, err = store.Sweep(t.Context(), reached, time.Now().Add(time.Hour))
	require.NoError(t, err)
	require.Equal(t, blob.Swept{Blobs: 1, Bytes: 6}, swept)
	_, err = store.Get(t.Context(), orphan)
	require.ErrorIs(t, err, blob.ErrNotFound)
	_, err = store.Get(t.Context(), inner)
	require.NoError(t, err)
}
