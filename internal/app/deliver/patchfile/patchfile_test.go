package patchfile_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/deliver/patchfile"
	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

// diffOf returns what git diff says of some edits, and takes them back.
func diffOf(t *testing.T, dir string, edits fixture.Files, flags ...string) []byte {
	fixture.Write(t, dir, edits)
	fixture.Git(t, dir, "add", "--all", ":/")
	patch := fixture.Git(t, dir, append([]string{"diff", "--cached", "--binary"}, flags...)...)
	fixture.Git(t, dir, "reset", "--quiet", "--hard")
	return []byte(patch)
}

// read returns the trees before and after a patch of the user's.
func read(t *testing.T, dir string, patch []byte) (base, patched snapshot.Tree, err error) {
	store, err := snapshot.Open(t.Context(), filepath.Join(t.TempDir(), "objects"), blob.InDir(t.TempDir()))
	require.NoError(t, err)
	workspace, err := store.Capture(t.Context(), dir, snapshot.Selection{})
	require.NoError(t, err)
	patch, err = patchfile.Read(t.Context(), store, workspace, patch)
	if err != nil {
		return base, patched, err
	}
	base, err = store.Load(t.Context(), *workspace.Snapshot)
	require.NoError(t, err)
	id, err := store.Patched(t.Context(), base.ID, patch, workspace.Prefix)
	require.NoError(t, err)
	patched, err = base.Next(t.Context(), id)
	return base, patched, err
}

func TestAPatchOfFilesOutsideTheWorkspaceIsRefused(t *testing.T) {
	top := fixture.Dir(t, fixture.Files{"a.txt": "same\n", "sub/a.txt": "same\n", "sub/own.txt": "own\n"})
	fixture.Commit(t, top)
	sub := filepath.Join(top, "sub")
	for _, edits := range []fixture.Files{{"a.txt": "new\n"}, {"added.txt": "new\n"}, {"a.txt": "new\n", "sub/own.txt": "new\n"}} {
		_, _, err := read(t, sub, diffOf(t, top, edits))
		require.ErrorContains(t, err, "outside the workspace sub/")
	}
	for _, flags := range [][]string{nil, {"--relative"}} {
		base, patched, err := read(t, sub, diffOf(t, sub, fixture.Files{"own.txt": "new\n"}, flags...))
		require.NoError(t, err)
		require.Equal(t, []string{"own.txt"}, base.Changed(patched))
	}
}

func TestAPatchGoesInAndComesOutAsGitHasIt(t *testing.T) {
	for name, c := range map[string]struct {
		attributes    string
		config        []string
		before, after string
	}{
		"eol=crlf":       {attributes: "*.txt text eol=crlf\n", before: "one\r\ntwo\r\n", after: "one\r\nthree\r\n"},
		"core.autocrlf":  {config: []string{"core.autocrlf", "true"}, before: "one\r\ntwo\r\n", after: "one\r\nthree\r\n"},
		"stored in CRLF": {before: "one\r\ntwo\r\n", after: "one\r\nthree\r\n"},
		"a filter": {
			attributes: "*.txt filter=shift\n", before: "one\ntwo\n", after: "one\nthree\n",
			config: []string{"filter.shift.clean", "tr a-z A-Z", "filter.shift.smudge", "tr A-Z a-z"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			top := fixture.Dir(t, fixture.Files{".gitattributes": c.attributes, "sub/a.txt": c.before})
			sub := filepath.Join(top, "sub")
			fixture.Git(t, top, "init", "--quiet")
			for i := 0; i < len(c.config); i += 2 {
				fixture.Git(t, top, "config", c.config[i], c.config[i+1])
			}
			fixture.Commit(t, top)
			edits := fixture.Files{"a.txt": c.after, "new.txt": c.after}

			base, patched, err := read(t, sub, diffOf(t, sub, edits))
			require.NoError(t, err)
			for name, want := range edits {
				require.Equal(t, want, patched.Files(t.Context()).Text(name), name)
			}

			written, err := patchfile.Write(t.Context(), sub, "sub/", base, patched)
			require.NoError(t, err)
			file := filepath.Join(fixture.Dir(t, fixture.Files{"out.diff": string(written)}), "out.diff")
			fixture.Git(t, top, "apply", file)
			require.Equal(t, edits, fixture.Read(t, sub))
		})
	}
}
