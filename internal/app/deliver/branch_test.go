package deliver_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/app/deliver"
	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

var project = fixture.Files{"cart.go": "wrong\n", "notes.txt": "notes\n", "docs/guide.md": "guide\n", "held/test.go": "held out\n"}

func committed(t *testing.T, files fixture.Files) string {
	dir := fixture.Dir(t, files)
	fixture.Commit(t, dir)
	return dir
}

// goal starts one in a folder, and returns the branch for a change to some files.
func goal(t *testing.T, dir string, selection snapshot.Selection, changes fixture.Files) deliver.Branch {
	store := newStore(t)
	workspace, base := capture(t, store, dir, selection)
	start, err := store.ReadStart(t.Context(), workspace)
	require.NoError(t, err)
	written := map[string][]byte{}
	for name, content := range changes {
		written[name] = []byte(content)
	}
	measured, err := base.With(t.Context(), written, base)
	require.NoError(t, err)
	return deliver.Branch{Dir: dir, Name: "fix", Message: "Mend it", Start: start, Base: base, Measured: measured}
}

func create(t *testing.T, b deliver.Branch) deliver.Branched {
	status := fixture.Git(t, b.Dir, "status", "--short")
	made, err := b.Create(t.Context())
	require.NoError(t, err)
	require.Equal(t, status, fixture.Git(t, b.Dir, "status", "--short"))
	return made
}

// history returns each commit of the branch since another, newest first, with the files that it changes.
func history(t *testing.T, dir, since string) string {
	return strings.Join(strings.Fields(fixture.Git(t, dir, "log", "--format=[%s]", "--name-status", since+"..fix")), " ")
}

var mended = fixture.Files{"cart.go": "right\n"}

const onlyTheChange = "[Mend it] M cart.go"

func TestUncommittedWorkIsSetApartAndNamed(t *testing.T) {
	repository := committed(t, fixture.Files{"outside": "kept", "api/cart.go": "wrong\n", "api/notes.txt": "old", "api/gone": "old"})
	dir := filepath.Join(repository, "api")
	fixture.Write(t, repository, fixture.Files{"outside": "edited", "api/notes.txt": "edited", "api/new": "new", "api/.env": "KEY=1"})
	require.NoError(t, os.Remove(filepath.Join(dir, "gone")))

	made := create(t, goal(t, dir, snapshot.Selection{Include: []string{".env"}}, mended))
	require.Equal(t, []string{"gone", "new", "notes.txt"}, made.Uncommitted)
	const want = "[Mend it] M api/cart.go [Uncommitted work that Pawl started from] D api/gone A api/new M api/notes.txt"
	require.Equal(t, want, history(t, dir, "main"))
	require.ErrorContains(t, deliver.CheckBranch(t.Context(), dir, "fix"), "already exists")
}

func TestACommitMadeWhileTheGoalRanIsNotReverted(t *testing.T) {
	dir := committed(t, project)
	started := strings.TrimSpace(fixture.Git(t, dir, "rev-parse", "HEAD"))
	b := goal(t, dir, snapshot.Selection{}, mended)
	fixture.Write(t, dir, fixture.Files{"notes.txt": "later\n", "later": "later"})
	fixture.Commit(t, dir)

	made := create(t, b)
	tip := strings.TrimSpace(fixture.Git(t, dir, "rev-parse", "fix"))
	require.Equal(t, deliver.Branched{Commit: started, Tip: tip}, made)
	require.Equal(t, onlyTheChange, history(t, dir, started))

	// A goal of an earlier release has no start on record.
	fixture.Git(t, dir, "branch", "--delete", "--force", "fix")
	b.Start = snapshot.Start{}
	create(t, b)
	require.Equal(t, onlyTheChange, history(t, dir, "main"))
}

func TestWhatTheSnapshotLeftOutIsNotDeleted(t *testing.T) {
	t.Run("outside a sparse checkout", func(t *testing.T) {
		dir := committed(t, project)
		fixture.Git(t, dir, "sparse-checkout", "set", "--sparse-index", "held")
		require.NoFileExists(t, filepath.Join(dir, "docs/guide.md"))
		create(t, goal(t, dir, snapshot.Selection{}, mended))
		require.Equal(t, onlyTheChange, history(t, dir, "main"))
	})
	t.Run("held-out tests", func(t *testing.T) {
		dir := committed(t, project)
		create(t, goal(t, dir, snapshot.Selection{LeaveOut: []string{filepath.Join(dir, "held")}}, mended))
		require.Equal(t, onlyTheChange, history(t, dir, "main"))
	})
}

func TestAnEditThatGitOverlooksStaysOutOfTheBranch(t *testing.T) {
	dir := committed(t, project)
	fixture.Git(t, dir, "update-index", "--skip-worktree", "notes.txt")
	fixture.Write(t, dir, fixture.Files{"notes.txt": "my password\n"})

	_, err := goal(t, dir, snapshot.Selection{}, fixture.Files{"notes.txt": "my password\nmore\n"}).Create(t.Context())
	require.ErrorContains(t, err, "did not start from notes.txt")
	create(t, goal(t, dir, snapshot.Selection{}, mended))
	require.Equal(t, onlyTheChange, history(t, dir, "main"))
}

func TestLineEndsAndModesThatGitConvertsAreNoChange(t *testing.T) {
	dir := committed(t, fixture.Files{".gitattributes": "* text eol=crlf\n", "cart.go": "wrong\r\n", "notes.txt": "notes\r\n"})
	fixture.Git(t, dir, "config", "core.fileMode", "false")
	require.NoError(t, os.Chmod(filepath.Join(dir, "notes.txt"), 0o755))
	create(t, goal(t, dir, snapshot.Selection{}, fixture.Files{"cart.go": "right\r\n"}))
	require.Equal(t, onlyTheChange, history(t, dir, "main"))
	require.Equal(t, "right\n", fixture.Git(t, dir, "show", "fix:cart.go"))
}

func TestAJudgedBranchIsBuiltOnItsMergeBase(t *testing.T) {
	dir := committed(t, project)
	fixture.Git(t, dir, "switch", "--quiet", "--create", "pr")
	fixture.Write(t, dir, mended)
	fixture.Git(t, dir, "commit", "--quiet", "--all", "--message=pr")
	fixture.Git(t, dir, "switch", "--quiet", "main")
	fixture.Write(t, dir, fixture.Files{"notes.txt": "later\n"})
	fixture.Commit(t, dir)

	store := newStore(t)
	workspace, _, err := store.CaptureCommits(t.Context(), dir, "main", "pr")
	require.NoError(t, err)
	start, err := store.ReadStart(t.Context(), workspace)
	require.NoError(t, err)
	create(t, deliver.Branch{Dir: dir, Name: "fix", Message: "Mend it", Start: start})
	require.Equal(t, onlyTheChange, history(t, dir, "main"))
	require.Equal(t, fixture.Git(t, dir, "rev-parse", "main^"), fixture.Git(t, dir, "rev-parse", "fix^"))
}

func TestAChangeInASubmoduleIsCommittedThere(t *testing.T) {
	dir := committed(t, project)
	fixture.Git(t, dir, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", committed(t, project), "lib/shop")
	fixture.Commit(t, dir)
	inner := filepath.Join(dir, "lib/shop")

	made := create(t, goal(t, dir, snapshot.Selection{}, fixture.Files{"lib/shop/cart.go": "right\n"}))
	require.Equal(t, []string{"lib/shop"}, made.Submodules)
	require.Empty(t, made.Uncommitted)
	require.Equal(t, onlyTheChange, history(t, inner, "HEAD"))
	require.Equal(t, "[Mend it] M lib/shop", history(t, dir, "main"))
	require.Equal(t, fixture.Git(t, inner, "rev-parse", "fix"), fixture.Git(t, dir, "rev-parse", "fix:lib/shop"))
}
