package blob_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestABlobIsReadAsItWasPut(t *testing.T) {
	store := blob.InDir(t.TempDir())
	for _, data := range [][]byte{{}, []byte("Stra\xdfe")} {
		digest, err := store.Put(t.Context(), data)
		require.NoError(t, err)
		require.Equal(t, contracts.DigestOf(data), digest)
		read, err := store.Get(t.Context(), digest)
		require.NoError(t, err)
		require.Equal(t, string(data), string(read))
	}
}

func TestAnAbsentOrMalformedDigestIsNotFound(t *testing.T) {
	for _, digest := range []contracts.Digest{contracts.DigestOf([]byte("absent")), "sha256:../../x", ""} {
		_, err := blob.InDir(t.TempDir()).Get(t.Context(), digest)
		require.ErrorIs(t, err, blob.ErrNotFound)
	}
}

func TestADocumentOfAnotherFormatIsRefused(t *testing.T) {
	store := blob.InDir(t.TempDir())
	later, err := store.PutJSON(t.Context(), contracts.Spec{Format: contracts.Format + 1})
	require.NoError(t, err)
	_, err = blob.GetJSON[contracts.Spec](t.Context(), store, later)
	require.ErrorContains(t, err, "has format 2")
}

func TestAnEditedBlobIsRefused(t *testing.T) {
	dir := t.TempDir()
	digest, err := blob.InDir(dir).Put(t.Context(), []byte("failed"))
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(dir, digest.Hex()[:2], digest.Hex()[2:]), []byte("passed"), 0o600))
	_, err = blob.InDir(dir).Get(t.Context(), digest)
	require.ErrorContains(t, err, "corrupt")
}
