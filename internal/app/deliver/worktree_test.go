package deliver_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

var (
	before = fixture.Files{"run.sh": "#!/bin/sh\nfalse\n", "gone/old": "old", "becomes-folder": "file", "same": "same"}
	after  = fixture.Files{"run.sh": "#!/bin/sh\ntrue\n", "new/deep/file": "\xdf\r\n", "becomes-folder/in": "in", "same": "same"}
)

func newStore(t *testing.T) *snapshot.Store {
	store, err := snapshot.Open(t.Context(), filepath.Join(t.TempDir(), "objects"), blob.InDir(t.TempDir()))
	require.NoError(t, err)
	return store
}

func capture(t *testing.T, store *snapshot.Store, dir string, selection snapshot.Selection) (contracts.Workspace, snapshot.Tree) {
	workspace, err := store.Capture(t.Context(), dir, selection)
	require.NoError(t, err)
	tree, err := store.Load(t.Context(), *workspace.Snapshot)
	require.NoError(t, err)
	return workspace, tree
}

func treesOf(t *testing.T, fromDir, toDir string) (from, to snapshot.Tree) {
	store := newStore(t)
	_, from = capture(t, store, fromDir, snapshot.Selection{})
	_, to = capture(t, store, toDir, snapshot.Selection{})
	return from, to
}

func trees(t *testing.T) (from, to snapshot.Tree) {
	return treesOf(t, fixture.Dir(t, before), fixture.Dir(t, after))
}

func TestApplyAndUndoKeepBytesAndPermissions(t *testing.T) {
	from, to := trees(t)
	dir := fixture.Dir(t, before)
	script := filepath.Join(dir, "run.sh")
	require.NoError(t, os.Chmod(script, 0o750))
	for _, step := range []struct {
		from, to snapshot.Tree
		want     fixture.Files
	}{{from, to, after}, {to, from, before}} {
		_, err := deliver.Switch(t.Context(), dir, t.TempDir(), step.from, step.to)
		require.NoError(t, err)
		require.Equal(t, step.want, fixture.Read(t, dir))
		info, err := os.Stat(script)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o750), info.Mode())

		_, err = deliver.Switch(t.Context(), dir, t.TempDir(), step.from, step.to)
		require.ErrorIs(t, err, deliver.ErrAlreadyThere)
	}
	require.NoDirExists(t, filepath.Join(dir, "new"))
}

func TestNothingIsWrittenUnlessAllCanBe(t *testing.T) {
	from, to := trees(t)
	for want, since := range map[string]fixture.Files{
		"changed since: run.sh":        {"run.sh": "edited"},
		"changed since: new/deep/file": {"new/deep/file": "mine"},
		"were put back":                {"new/deep/file/mine": "a folder is in the way"},
	} {
		dir := fixture.Dir(t, before)
		fixture.Write(t, dir, since)
		untouched := fixture.Read(t, dir)
		_, err := deliver.Switch(t.Context(), dir, t.TempDir(), from, to)
		require.ErrorContains(t, err, want)
		require.Equal(t, untouched, fixture.Read(t, dir))
	}
}

func TestAFolderThatBecomesALinkIsNeverFollowed(t *testing.T) {
	files := fixture.Files{"conf/app.conf": "same", "shared/app.conf": "same"}
	linked := fixture.Dir(t, fixture.Files{"shared/app.conf": "same"})
	require.NoError(t, os.Symlink("shared", filepath.Join(linked, "conf")))
	dir := fixture.Dir(t, files)
	from, to := treesOf(t, dir, linked)

	_, err := deliver.Switch(t.Context(), dir, t.TempDir(), from, to)
	require.NoError(t, err)
	_, err = deliver.Switch(t.Context(), dir, t.TempDir(), from, to)
	require.ErrorIs(t, err, deliver.ErrAlreadyThere)
	require.Equal(t, fixture.Files{"shared/app.conf": "same"}, fixture.Read(t, dir))

	_, err = deliver.Switch(t.Context(), dir, t.TempDir(), to, from)
	require.NoError(t, err)
	require.Equal(t, files, fixture.Read(t, dir))
}

func TestNothingIsWrittenThroughALinkThatTheUserHasMade(t *testing.T) {
	from, to := trees(t)
	dir := fixture.Dir(t, before.With(fixture.Files{"elsewhere/mine": "mine"}))
	require.NoError(t, os.Symlink("elsewhere", filepath.Join(dir, "new")))
	untouched := fixture.Read(t, dir)
	_, err := deliver.Switch(t.Context(), dir, t.TempDir(), from, to)
	require.ErrorContains(t, err, "changed since: new")
	require.Equal(t, untouched, fixture.Read(t, dir))
}

func TestNewFilesFollowTheUmaskAndRootGivesThemToTheFoldersOwner(t *testing.T) {
	from, to := trees(t)
	dir := fixture.Dir(t, before)
	folderOwner := os.Geteuid()
	scriptOwner := os.Geteuid()
	if os.Geteuid() == 0 {
		folderOwner = 1234
		scriptOwner = 5678
	}
	require.NoError(t, os.Chown(dir, folderOwner, -1))
	require.NoError(t, os.Chown(filepath.Join(dir, "run.sh"), scriptOwner, -1))
	defer syscall.Umask(syscall.Umask(0o027))

	_, err := deliver.Switch(t.Context(), dir, t.TempDir(), from, to)
	require.NoError(t, err)
	for name, want := range map[string]string{
		"run.sh":        fmt.Sprint("-rwxr-xr-x ", scriptOwner),
		"new/deep":      fmt.Sprint("drwxr-x--- ", folderOwner),
		"new/deep/file": fmt.Sprint("-rw-r----- ", folderOwner),
	} {
		info, err := os.Stat(filepath.Join(dir, name))
		require.NoError(t, err)
		require.Equal(t, want, fmt.Sprint(info.Mode(), " ", info.Sys().(*syscall.Stat_t).Uid), name)
	}
}

func TestAtNoMomentDoesTheWorkspaceHoldAFileOfPawls(t *testing.T) {
	many := fixture.Files{}
	for i := range 200 {
		many[fmt.Sprint("file", i)] = strings.Repeat("x", 100_000)
	}
	dir := t.TempDir()
	from, to := treesOf(t, dir, fixture.Dir(t, many))
	done := make(chan error)
	go func() {
		_, err := deliver.Switch(t.Context(), dir, t.TempDir(), from, to)
		done <- err
	}()
	for {
		entries, err := os.ReadDir(dir)
		require.NoError(t, err)
		for _, entry := range entries {
			require.True(t, strings.HasPrefix(entry.Name(), "file"), entry.Name())
		}
		select {
		case err := <-done:
			require.NoError(t, err)
			return
		default:
		}
	}
}

func TestFilesArePreparedBesideThemselvesWhereNoOtherFolderWillDo(t *testing.T) {
	from, to := trees(t)
	dir := fixture.Dir(t, before.With(fixture.Files{".pawl-unfinished": "left by a kill"}))
	_, err := deliver.Switch(t.Context(), dir, filepath.Join(dir, "no-such-folder"), from, to)
	require.NoError(t, err)
	require.Equal(t, after, fixture.Read(t, dir))
}
