package maven

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func openRoot(t *testing.T, dir string) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	t.Cleanup(func() { root.Close() })
	return root
}

func TestClassesAreKeptOnlyAsTheCompilerLeftThem(t *testing.T) {
	const class = "target/classes/A.class"
	for name, test := range map[string]struct {
		statusAge time.Duration
		key       string
		want      fixture.Files
	}{
		"the same files":   {-time.Minute, "a", fixture.Files{class: "A"}},
		"other files":      {-time.Minute, "b", fixture.Files{}},
		"a test has added": {time.Minute, "a", fixture.Files{}},
	} {
		top := &module{dir: ".", file: pomFile}
		built := openRoot(t, fixture.Dir(t, fixture.Files{class: "A", "target/maven-status/list": "", "target/output.txt": ""}))
		compiled := time.Now().Add(-test.statusAge)
		require.NoError(t, built.Chtimes("target/maven-status/list", compiled, compiled))
		require.NoError(t, built.Chtimes("target/maven-status", compiled, compiled))
		scratch := openRoot(t, t.TempDir())
		classCache{checkout: built, scratch: scratch, parts: []part{{"a", []string{"classes"}}}}.save(top)

		fresh := t.TempDir()
		classCache{checkout: openRoot(t, fresh), scratch: scratch, parts: []part{{test.key, []string{"classes"}}}}.restore(top)
		assert.Equal(t, test.want, fixture.Read(t, fresh), name)
	}
}
