package cache

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

const mebibyte = 1 << 20

// fill gives a unit a file of one mebibyte, and makes it look as if it was last used some hours ago.
func fill(t *testing.T, root, name string, hours time.Duration) string {
	dir := filepath.Join(root, name)
	fixture.Write(t, dir, fixture.Files{"read-only/file": strings.Repeat("x", mebibyte)})
	require.NoError(t, os.Chmod(filepath.Join(dir, "read-only"), 0o555))
	t.Cleanup(func() { _ = os.Chmod(filepath.Join(dir, "read-only"), 0o755) })
	then := time.Now().Add(-hours * time.Hour)
	require.NoError(t, os.Chtimes(dir, then, then))
	return dir
}

func TestTheUnitsThatWereUsedLongestAgoGoFirst(t *testing.T) {
	root := t.TempDir()
	trees := fill(t, root, Objects, 4)
	downloads := fill(t, root, "toolchains/go", 3)
	older := fill(t, root, "workspaces/a", 2)
	newer := fill(t, root, "workspaces/b", 1)

	fits, err := Trim(t.Context(), root, 5*mebibyte)
	require.NoError(t, err)
	require.True(t, fits)
	require.DirExists(t, trees)

	fits, err = Trim(t.Context(), root, 3*mebibyte)
	require.NoError(t, err)
	require.True(t, fits)
	require.NoDirExists(t, trees)
	require.NoDirExists(t, downloads)
	require.DirExists(t, older)
	require.DirExists(t, newer)
	require.NoDirExists(t, filepath.Join(root, trashDir))
}

func TestAUnitThatIsHeldStaysAndOneThatGrowsIsMeasuredAgain(t *testing.T) {
	root := t.TempDir()
	dir := fill(t, root, "toolchains/go", 1)
	_, err := Trim(t.Context(), root, 2*mebibyte)
	require.NoError(t, err)

	release, err := Hold(dir)
	require.NoError(t, err)
	fixture.Write(t, dir, fixture.Files{"read-only/../more": strings.Repeat("x", 2*mebibyte)})
	fits, err := Trim(t.Context(), root, 2*mebibyte)
	require.NoError(t, err)
	require.False(t, fits)
	require.FileExists(t, filepath.Join(dir, "more"))

	release()
	fits, err = Trim(t.Context(), root, 2*mebibyte)
	require.NoError(t, err)
	require.True(t, fits)
	require.NoDirExists(t, dir)
}

func TestAWorkspaceGoesAfterAWeekEvenIfThereIsRoom(t *testing.T) {
	root := t.TempDir()
	forgotten := fill(t, root, "workspaces/a", 8*24)
	downloads := fill(t, root, "toolchains/go", 8*24)
	_, err := Trim(t.Context(), root, DefaultLimit)
	require.NoError(t, err)
	require.NoDirExists(t, forgotten)
	require.DirExists(t, downloads)
}

func TestAServiceThatIsNeverIdleIsPausedToMakeRoom(t *testing.T) {
	keeper := &Keeper{Root: t.TempDir(), Limit: mebibyte / 2}
	dir := fill(t, keeper.Root, "toolchains/go", 1)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()

	// Each piece of work takes hold of the unit before the one before it has let go.
	started := make(chan struct{}, 100_000)
	for range 3 {
		go func() {
			for ctx.Err() == nil {
				done := keeper.Work()
				if release, err := Hold(dir); err == nil {
					started <- struct{}{}
					time.Sleep(20 * time.Millisecond)
					release()
				}
				done()
			}
		}()
		<-started
		time.Sleep(7 * time.Millisecond)
	}
	go keeper.Run(ctx, slog.New(slog.DiscardHandler))
	require.Eventually(t, func() bool {
		_, errFile := os.Stat(filepath.Join(dir, "read-only"))
		_, errStamp := os.Stat(filepath.Join(keeper.Root, "trimmed"))
		return errFile != nil && errStamp == nil
	}, time.Minute, 5*time.Millisecond)
	stop()
	keeper.working.Lock()
	defer keeper.working.Unlock()
}
