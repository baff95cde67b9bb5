package deliver_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/deliver"
	"github.com/pawl-dev/pawl/internal/fixture"
	"github.com/pawl-dev/pawl/internal/snapshot"
)

var (
	before = fixture.Files{"run.sh": "#!/bin/sh\nfalse\n", "gone/old": "old", "becomes-folder": "file", "same": "same"}
	after  = fixture.Files{"run.sh": "#!/bin/sh\ntrue\n", "new/deep/file": "\xdf\r\n", "becomes-folder/in": "in", "same": "same"}
)

func trees(t *testing.T) (from, to snapshot.Tree) {
	store, err := snapshot.Open(t.Context(), filepath.Join(t.TempDir(), "objects"), blob.InDir(t.TempDir()))
	require.NoError(t, err)
	load := func(files fixture.Files) snapshot.Tree {
		workspace, err := store.Capture(t.Context(), fixture.Dir(t, files))
		require.NoError(t, err)
		tree, err := store.Load(t.Context(), *workspace.Snapshot)
		require.NoError(t, err)
		return tree
	}
	return load(before), load(after)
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
		_, err := deliver.Switch(t.Context(), dir, step.from, step.to)
		require.NoError(t, err)
		require.Equal(t, step.want, fixture.Read(t, dir))
		info, err := os.Stat(script)
		require.NoError(t, err)
		require.Equal(t, fs.FileMode(0o750), info.Mode())

		_, err = deliver.Switch(t.Context(), dir, step.from, step.to)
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
		_, err := deliver.Switch(t.Context(), dir, from, to)
		require.ErrorContains(t, err, want)
		require.Equal(t, untouched, fixture.Read(t, dir))
	}
}

func TestABranchHoldsTheMeasuredTreeAndSetsUncommittedWorkApart(t *testing.T) {
	from, to := trees(t)
	repository := fixture.Dir(t, fixture.Files{"outside": "kept", "api/same": "committed"})
	fixture.Commit(t, repository)
	dir := filepath.Join(repository, "api")
	fixture.Write(t, dir, before)
	status := fixture.Git(t, repository, "status", "--short")

	require.NoError(t, deliver.CheckBranch(t.Context(), dir, "fix"))
	require.NoError(t, deliver.Branch(t.Context(), dir, "api/", "fix", "Mend it", from, to))
	require.Equal(t, status, fixture.Git(t, repository, "status", "--short"))
	require.Equal(t, "Mend it\nUncommitted work that Pawl started from\nwork\n", fixture.Git(t, repository, "log", "--format=%s", "fix"))
	require.Equal(t, to.ID+"\n", fixture.Git(t, repository, "rev-parse", "fix:api"))
	require.Equal(t, "kept", fixture.Git(t, repository, "show", "fix:outside"))
	require.ErrorContains(t, deliver.CheckBranch(t.Context(), dir, "fix"), "already exists")
}
