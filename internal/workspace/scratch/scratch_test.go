package scratch_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/scratch"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func newSpace(t *testing.T) *scratch.Space {
	t.Helper()
	space, err := scratch.Open(t.TempDir(), contracts.Ref{Goal: "goal", Request: 1}, "")
	require.NoError(t, err)
	return space
}

func TestWhatIsRestoredReplacesNoFileAndFollowsNoLink(t *testing.T) {
	space := newSpace(t)
	first := fixture.Dir(t, fixture.Files{"src/kept.log": "kept", "taken": "old", "linked/file": "old"})
	require.NoError(t, space.Keep(first, []string{"src/kept.log", "taken", "linked/"}))
	assert.Empty(t, fixture.Read(t, first))

	outside := t.TempDir()
	second := fixture.Dir(t, fixture.Files{"src/a": "a", "taken": "new"})
	require.NoError(t, os.Symlink(outside, filepath.Join(second, "linked")))
	require.NoError(t, space.Restore(second))
	require.NoError(t, os.Remove(filepath.Join(second, "linked")))
	assert.Equal(t, fixture.Files{"src/a": "a", "src/kept.log": "kept", "taken": "new"}, fixture.Read(t, second))
	assert.Empty(t, fixture.Read(t, outside))
	assert.False(t, space.WasReset)
}

func TestNothingIsKeptFromBehindALink(t *testing.T) {
	files := fixture.Files{"objects/a": "a", "refs/stash": "b"}
	outside := fixture.Dir(t, files)
	checkout := t.TempDir()
	require.NoError(t, os.Symlink(outside, filepath.Join(checkout, ".git")))
	require.NoError(t, newSpace(t).KeepStash(checkout))
	assert.Equal(t, files, fixture.Read(t, outside))
}

func TestASpaceThatCannotBeRestoredIsReset(t *testing.T) {
	space := newSpace(t)
	require.NoError(t, space.Keep(fixture.Dir(t, fixture.Files{"a": "a"}), []string{"a"}))
	require.NoError(t, space.Restore(filepath.Join(t.TempDir(), "missing")))
	assert.True(t, space.WasReset)
	assert.Zero(t, space.Size())
}
