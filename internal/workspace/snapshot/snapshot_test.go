package snapshot_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/blob"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func open(t *testing.T, blobs blob.Store) *snapshot.Store {
	store, err := snapshot.Open(t.Context(), filepath.Join(t.TempDir(), "objects"), blobs)
	require.NoError(t, err)
	return store
}

func checkout(t *testing.T, store *snapshot.Store, pool, tree string) *snapshot.Slot {
	slot, err := store.Checkout(t.Context(), pool, tree)
	require.NoError(t, err)
	t.Cleanup(slot.Release)
	return slot
}

func capture(t *testing.T, dir string) (*snapshot.Store, contracts.Snapshot) {
	store := open(t, blob.InDir(t.TempDir()))
	workspace, err := store.Capture(t.Context(), dir, snapshot.Selection{LeaveOut: []string{filepath.Join(dir, "state")}})
	require.NoError(t, err)
	return store, *workspace.Snapshot
}

func captured(t *testing.T, dir string) fixture.Files {
	store, base := capture(t, dir)
	return fixture.Read(t, checkout(t, store, t.TempDir(), base.Tree).Dir)
}

func TestCaptureTakesTheWorkspaceAsItStandsAndLeavesItAlone(t *testing.T) {
	dir := fixture.Dir(t, fixture.Files{"staged": "0", "unstaged": "0", "deleted": "0", "tracked.log": "0"})
	fixture.Commit(t, dir)
	fixture.Write(t, dir, fixture.Files{"staged": "1"})
	fixture.Git(t, dir, "add", "staged")
	fixture.Write(t, dir, fixture.Files{
		"unstaged": "1", "ünt\xffracked \n": "1", ".gitignore": "*.log", "ignored.log": "1", "state/ledger": "1",
	})
	require.NoError(t, os.Remove(filepath.Join(dir, "deleted")))
	require.NoError(t, syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o644))
	before := fixture.Read(t, dir)

	store, base := capture(t, dir)
	tree, err := store.Load(t.Context(), base)
	require.NoError(t, err)
	require.Equal(t, []string{".gitignore", "staged", "tracked.log", "unstaged", "ünt\xffracked \n"}, tree.Paths())
	content, err := tree.Read(t.Context(), "unstaged")
	require.NoError(t, err)
	require.Equal(t, "1", string(content))
	require.Equal(t, before, fixture.Read(t, dir))
}

func TestCaptureNeedsNoRepositoryAndWorksInAFolderThatOneIgnores(t *testing.T) {
	want := fixture.Files{".gitignore": "*.log", "a": "1"}
	dir := fixture.Dir(t, fixture.Files{".gitignore": "play/", "play/in/.gitignore": "*.log", "play/in/a": "1", "play/in/b.log": "1"})
	require.Equal(t, want, captured(t, filepath.Join(dir, "play/in")))
	fixture.Commit(t, dir)
	require.Equal(t, want, captured(t, filepath.Join(dir, "play/in")))
}

func TestSubmodulesAndNestedRepositoriesAreInTheSnapshot(t *testing.T) {
	library := fixture.Dir(t, fixture.Files{"lib.go": "library"})
	fixture.Commit(t, library)
	dir := fixture.Dir(t, fixture.Files{"main.go": "main"})
	fixture.Commit(t, dir)
	fixture.Git(t, dir, "-c", "protocol.file.allow=always", "submodule", "add", library, "third/sub")
	fixture.Write(t, dir, fixture.Files{"nested/n.go": "nested"})
	fixture.Commit(t, filepath.Join(dir, "nested"))

	files := captured(t, dir)
	delete(files, ".gitmodules")
	require.Equal(t, fixture.Files{"main.go": "main", "third/sub/lib.go": "library", "nested/n.go": "nested"}, files)
}

func TestFiltersAndLineEndingRulesAreOff(t *testing.T) {
	dir := fixture.Dir(t, fixture.Files{"a": "0"})
	fixture.Commit(t, dir)
	settings := map[string]string{"filter.lfs.required": "true", "filter.lfs.process": "no-such-program", "core.autocrlf": "true"}
	for key, value := range settings {
		fixture.Git(t, dir, "config", key, value)
	}
	want := fixture.Files{
		".gitattributes": "*.bin filter=lfs\n*.txt text eol=crlf ident\n",
		"a":              "0",
		"big.bin":        "\x00raw",
		"mixed.txt":      "$Id$\r\nb\n",
	}
	fixture.Write(t, dir, want)
	require.Equal(t, want, captured(t, dir))
}

func TestAnOversizeWorkspaceIsRefusedBeforeItIsRead(t *testing.T) {
	dir := fixture.Dir(t, fixture.Files{"huge.iso": ""})
	require.NoError(t, os.Truncate(filepath.Join(dir, "huge.iso"), 1<<40))
	_, err := open(t, blob.InDir(t.TempDir())).Capture(t.Context(), dir, snapshot.Selection{})
	require.ErrorContains(t, err, "size limit of 512 MiB; huge.iso alone")
}

func TestAnotherStoreRebuildsADraftFromTheBaseAndASmallDelta(t *testing.T) {
	var bulk strings.Builder
	for i := range 1000 {
		bulk.WriteString(contracts.DigestOf([]byte{byte(i), byte(i >> 8)}).Hex())
	}
	blobs := blob.InDir(t.TempDir())
	dir := fixture.Dir(t, fixture.Files{"a": "0", "deep/bulk": bulk.String()})
	here := open(t, blobs)
	workspace, err := here.Capture(t.Context(), dir, snapshot.Selection{})
	require.NoError(t, err)
	slot := checkout(t, here, t.TempDir(), workspace.Snapshot.Tree)
	fixture.Write(t, slot.Dir, fixture.Files{"a": "1"})
	tree, err := slot.Commit(t.Context())
	require.NoError(t, err)
	draft, size, err := here.Seal(t.Context(), *workspace.Snapshot, tree)
	require.NoError(t, err)
	require.Less(t, size, int64(500))

	there := open(t, blobs)
	require.NoError(t, there.Fetch(t.Context(), draft))
	require.Equal(t, fixture.Read(t, slot.Dir), fixture.Read(t, checkout(t, there, t.TempDir(), draft.Tree).Dir))
}

func TestASlotForgetsWhatTheLastCommandDidToIt(t *testing.T) {
	want := fixture.Files{".gitignore": "*.log", "a": "0", "sub/b": "0"}
	store, base := capture(t, fixture.Dir(t, want))
	pool := t.TempDir()
	slot := checkout(t, store, pool, base.Tree)
	fixture.Write(t, slot.Dir, fixture.Files{"a": "1", "new": "1", "x.log": "1", "../index.lock": ""})
	fixture.Commit(t, filepath.Join(slot.Dir, "sub"))
	require.NoError(t, syscall.Mkfifo(filepath.Join(slot.Dir, "sub/.gitignore"), 0o644))
	require.NoError(t, os.Chmod(filepath.Join(slot.Dir, "sub"), 0))
	require.NotEqual(t, slot.Dir, checkout(t, store, pool, base.Tree).Dir, "a slot in use was taken")
	slot.Release()

	again := checkout(t, store, pool, base.Tree)
	require.Equal(t, slot.Dir, again.Dir)
	require.Equal(t, want, fixture.Read(t, again.Dir))
}

func TestPatchesApplyHoweverTheyWereSaved(t *testing.T) {
	const patch = "diff --git a/f b/f\n--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n p\n-q\n+r\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct{ file, patch, want string }{
		"clean":               {"p\nq\n", patch, "p\nr\n"},
		"byte-order mark":     {"p\nq\n", "\ufeff" + patch, "p\nr\n"},
		"saved with CRLF":     {"p\nq\n", crlf(patch), "p\nr\n"},
		"no last newline":     {"p\nq\n", strings.TrimSuffix(patch, "\n"), "p\nr\n"},
		"of a CRLF file":      {"p\r\nq\r\n", strings.Replace(patch, " p\n-q\n+r\n", " p\r\n-q\r\n+r\r\n", 1), "p\r\nr\r\n"},
		"CRLF file and patch": {"p\r\nq\r\n", crlf(patch), "p\r\nr\r\n"},
		"from the repository": {"p\nq\n", strings.ReplaceAll(patch, "/f", "/api/v1/f"), "p\nr\n"},
		"empty":               {"p\nq\n", "", "p\nq\n"},
	} {
		t.Run(name, func(t *testing.T) {
			store, base := capture(t, fixture.Dir(t, fixture.Files{"f": c.file}))
			tree, err := store.Patched(t.Context(), base.Tree, []byte(c.patch), "api/v1/")
			require.NoError(t, err)
			require.Equal(t, fixture.Files{"f": c.want}, fixture.Read(t, checkout(t, store, t.TempDir(), tree).Dir))
		})
	}
}

func TestPatchesThatDoNotFitAreRefused(t *testing.T) {
	store, base := capture(t, fixture.Dir(t, fixture.Files{"f": "other\n"}))
	for _, patch := range []string{
		"--- a/f\n+++ b/f\n@@ -1 +1 @@\n-q\n+r\n",
		"--- /dev/null\n+++ b/../out\n@@ -0,0 +1 @@\n+r\n",
		"--- /dev/null\n+++ b/.git/config\n@@ -0,0 +1 @@\n+r\n",
		"not a patch\n",
	} {
		_, err := store.Patched(t.Context(), base.Tree, []byte(patch), "")
		require.ErrorIs(t, err, snapshot.ErrPatch, patch)
	}
}

func TestMerge(t *testing.T) {
	base := fixture.Files{"far": "1\r\n2\r\n3\r\n4\r\n5\r\n", "near": "0\n", "dropped": "0\n", "fought": "0\n", "binary": "\x000"}
	ours := base.With(fixture.Files{
		"far":    "one\r\n2\r\n3\r\n4\r\n5\r\n",
		"near":   "ours\n",
		"fought": fixture.Gone,
		"binary": "\x001",
		"same":   "new",
		"clash":  "file",
	})
	theirs := base.With(fixture.Files{
		"far":         "1\r\n2\r\n3\r\n4\r\nfive\r\n",
		"near":        "theirs\n",
		"dropped":     fixture.Gone,
		"fought":      "1\n",
		"binary":      "\x002",
		"same":        "new",
		"clash/inner": "folder",
	})
	store := open(t, blob.InDir(t.TempDir()))
	tree := func(files fixture.Files) snapshot.Tree {
		workspace, err := store.Capture(t.Context(), fixture.Dir(t, files), snapshot.Selection{})
		require.NoError(t, err)
		tree, err := store.Load(t.Context(), *workspace.Snapshot)
		require.NoError(t, err)
		return tree
	}
	merged, conflicts, err := tree(ours).Merge(t.Context(), tree(base), tree(theirs))
	require.NoError(t, err)
	require.Equal(t, []string{"binary", "clash", "fought", "near"}, conflicts)
	require.Equal(t, fixture.Files{
		"far": "one\r\n2\r\n3\r\n4\r\nfive\r\n", "binary": "\x001", "same": "new", "clash/inner": "folder",
		"near": snapshot.ConflictStart + "\nours\n=======\ntheirs\n" + snapshot.ConflictEnd + "\n",
	}, fixture.Read(t, checkout(t, store, t.TempDir(), merged.ID).Dir))
}

func TestFilesThatAreReadAheadAreExact(t *testing.T) {
	files := fixture.Files{"empty.go": "", "large.go": strings.Repeat("large\n", 50_000), "same.go": "7", "twin.go": "7"}
	for i := range 300 {
		files[fmt.Sprintf("%03d.go", i)] = strings.Repeat("12\n\x00", i)
	}
	store, base := capture(t, fixture.Dir(t, files))
	tree, err := store.Load(t.Context(), base)
	require.NoError(t, err)

	read := fixture.Files{}
	view := tree.Files(t.Context())
	for _, name := range view.Paths {
		content, err := view.Read(name)
		require.NoError(t, err)
		require.NotNil(t, content, name)
		read[name] = string(content)
	}
	require.Equal(t, files, read)
}
