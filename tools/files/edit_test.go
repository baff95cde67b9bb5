package files

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEditTakesTheFilesIndentation(t *testing.T) {
	for _, c := range []struct{ name, file, old, replacement, want string }{
		{
			name:        "spaces for tabs, with a deeper line",
			file:        "if a {\n\tb()\n}\n",
			old:         "if a {\n    b()\n",
			replacement: "if a {\n    if c {\n        b()\n    }\n",
			want:        "if a {\n\tif c {\n\t\tb()\n\t}\n}\n",
		},
		{
			name:        "a tab for spaces, with only one line to go by",
			file:        "def f():\n    return 1\n",
			old:         "\treturn 1",
			replacement: "\tif x:\n\t\treturn 2",
			want:        "def f():\n    if x:\n        return 2\n",
		},
		{
			name:        "four spaces for two, in a file with CRLF",
			file:        "a:\r\n  b:\r\n    c: 1\r\n",
			old:         "    b:\n        c: 1\n",
			replacement: "    b:\n        c:\n            d: 1\n",
			want:        "a:\r\n  b:\r\n    c:\r\n      d: 1\r\n",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			edited, _, err := replace(c.file, c.old, c.replacement)
			require.NoError(t, err)
			assert.Equal(t, c.want, edited)
		})
	}
}

func TestADiffIsReadWithoutItsCounts(t *testing.T) {
	files, err := parseDiff(`Here is the change:
--- a/tax.py
+++ b/tax.py
@@ -90,1 +90,1 @@
 def tax():

-    return 1
+    return 2
\ No newline at end of file
--- /dev/null
+++ b/notes.txt
@@
+new
`)
	require.NoError(t, err)
	assert.Equal(t, []fileDiff{
		{from: "tax.py", to: "tax.py", hunks: []hunk{{old: "def tax():\n\n    return 1\n", new: "def tax():\n\n    return 2"}}},
		{to: "notes.txt", hunks: []hunk{{new: "new\n"}}},
	}, files)
}
