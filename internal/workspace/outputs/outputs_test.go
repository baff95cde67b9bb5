package outputs_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/outputs"
)

// bench is a checkout of a tree, with a keeper.
type bench struct {
	*outputs.Keeper
	t    *testing.T
	tree fixture.Files
	dir  string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	b := &bench{t: t, tree: fixture.Files{"src/main.c": "code", "version.txt": "dev"}}
	b.dir = fixture.Dir(t, b.tree)
	b.Keeper = &outputs.Keeper{Dir: t.TempDir(), Checkout: outputs.Checkout{
		Dir:    b.dir,
		Object: func(path string) string { return b.tree[path] },
		Reset: func(paths []string) error {
			for _, path := range paths {
				b.write(fixture.Files{path: b.tree[path]})
			}
			return nil
		},
	}}
	return b
}

// write waits first, since some kernels keep a file's times only to the tick.
func (b *bench) write(files fixture.Files) {
	time.Sleep(20 * time.Millisecond)
	fixture.Write(b.t, b.dir, files)
}

func (b *bench) build(key string, edits outputs.Edits, files fixture.Files) {
	require.NoError(b.t, b.Record(key, edits, func() error { b.write(files); return nil }))
}

func (b *bench) restores(key string) bool {
	restored, err := b.Restore(key)
	require.NoError(b.t, err)
	return restored
}

func TestOutputsLeaveTheCheckoutAndComeBack(t *testing.T) {
	b := newBench(t)
	installed := fixture.Files{"modules/a/index": "a"}
	built := fixture.Files{"modules/own": "link", "src/main.so": "binary", "version.txt": "1.2"}
	b.build("install", outputs.DropEdits, installed.With(fixture.Files{"src/main.c": "rewritten"}))
	b.build("build", outputs.KeepEdits, built)
	whole := b.tree.With(installed).With(built)
	assert.Equal(t, whole, fixture.Read(t, b.dir))

	for range 2 {
		b.write(fixture.Files{"modules/a/cache/left by a check": "x"})
		require.NoError(t, b.PutAside())
		assert.Equal(t, b.tree, fixture.Read(t, b.dir))

		assert.True(t, b.restores("install"))
		assert.True(t, b.restores("build"))
		assert.Equal(t, whole, fixture.Read(t, b.dir))
	}
}

func TestAStepWhoseFilesACheckTouchedIsForgotten(t *testing.T) {
	for name, touch := range map[string]func(b *bench, file string){
		"rewritten under its old size and time": func(b *bench, file string) {
			info, err := os.Stat(file)
			require.NoError(t, err)
			b.write(fixture.Files{"modules/runner": "pass"})
			require.NoError(t, os.Chtimes(file, info.ModTime(), info.ModTime()))
		},
		"removed": func(_ *bench, file string) { require.NoError(t, os.Remove(file)) },
	} {
		b := newBench(t)
		b.build("install", outputs.DropEdits, fixture.Files{"modules/runner": "test"})
		touch(b, filepath.Join(b.dir, "modules", "runner"))
		require.NoError(t, b.PutAside())
		assert.Equal(t, b.tree, fixture.Read(t, b.dir), name)
		assert.False(t, b.restores("install"), name)
	}
}

func TestAnEditAfterTheBuildIsKept(t *testing.T) {
	b := newBench(t)
	b.build("build", outputs.KeepEdits, fixture.Files{"version.txt": "1.2", "dist/out": "x"})
	b.write(fixture.Files{"version.txt": "the model's"})
	require.NoError(t, b.PutAside())
	assert.Equal(t, b.tree.With(fixture.Files{"version.txt": "the model's"}), fixture.Read(t, b.dir))
}

func TestAFileThatTheBuildRemovedComesBack(t *testing.T) {
	b := newBench(t)
	require.NoError(t, b.Record("build", outputs.KeepEdits, func() error { return os.Remove(filepath.Join(b.dir, "version.txt")) }))
	require.NoError(t, b.PutAside())
	assert.Equal(t, b.tree, fixture.Read(t, b.dir))
}

func TestAFailedStepIsClearedAwayAndNeverRestored(t *testing.T) {
	b := newBench(t)
	failure := errors.New("the compiler stopped")
	err := b.Record("build", outputs.KeepEdits, func() error { b.write(fixture.Files{"dist/half": "x"}); return failure })
	require.ErrorIs(t, err, failure)
	require.NoError(t, b.PutAside())
	assert.Equal(t, b.tree, fixture.Read(t, b.dir))
	assert.False(t, b.restores("build"))
}

func TestOutputsNeverCoverAnotherTreesFiles(t *testing.T) {
	for _, change := range []fixture.Files{{"version.txt": "edited"}, {"dist/out": "committed"}} {
		b := newBench(t)
		b.build("build", outputs.KeepEdits, fixture.Files{"version.txt": "1.2", "dist/out": "x"})
		require.NoError(t, b.PutAside())
		b.tree = b.tree.With(change)
		b.write(change)
		assert.False(t, b.restores("build"))
		assert.Equal(t, b.tree, fixture.Read(t, b.dir))
	}
}

func TestALinkLeadsNothingOutOfTheCheckout(t *testing.T) {
	b := newBench(t)
	outside := fixture.Files{"main.so": "the user's"}
	elsewhere := fixture.Dir(t, outside)
	b.build("build", outputs.KeepEdits, fixture.Files{"src/main.so": "binary"})
	require.NoError(t, os.RemoveAll(filepath.Join(b.dir, "src")))
	require.NoError(t, os.Symlink(elsewhere, filepath.Join(b.dir, "src")))
	require.NoError(t, b.PutAside())
	assert.Equal(t, outside, fixture.Read(t, elsewhere))
}
