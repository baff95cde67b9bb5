package python

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGraftingDoctests(t *testing.T) {
	function := func(name, doc, body string) string {
		return "def " + name + "(x='a:'):\n    \"\"\"" + doc + "\"\"\"\n    " + body + "\n"
	}
	for name, c := range map[string]struct{ into, from, want string }{
		"an edited example is put back, and the code stays": {
			into: function("tax", ">>> tax()\n2", "return 2"),
			from: function("tax", ">>> tax()\n1", "return 1"),
			want: function("tax", ">>> tax()\n1", "return 2"),
		},
		"a docstring that had no example stays": {
			into: function("tax", "New.", "pass"),
			from: function("tax", "Old.", "pass"),
			want: function("tax", "New.", "pass"),
		},
		"docstrings are matched by name, and not by place": {
			into: function("fresh", ">>> 3", "pass") + function("b", "", "pass") + function("a", "", "pass"),
			from: function("a", ">>> 1", "pass") + function("b", ">>> 2", "pass"),
			want: function("fresh", ">>> 3", "pass") + function("b", ">>> 2", "pass") + function("a", ">>> 1", "pass"),
		},
		"those of one name are matched in order": {
			into: function("run", "New.", "pass") + function("run", "", "pass"),
			from: function("run", "Old.", "pass") + function("run", ">>> 2", "pass"),
			want: function("run", "New.", "pass") + function("run", ">>> 2", "pass"),
		},
		"the module's own docstring counts": {
			into: "# Taxes.\n'''Gone.'''\nx = 2\n",
			from: "r'''>>> x'''\nx = 1\n",
			want: "# Taxes.\nr'''>>> x'''\nx = 2\n",
		},
	} {
		assert.Equal(t, c.want, string(graftDoctests([]byte(c.into), []byte(c.from))), name)
	}
}

func TestGraftingSettings(t *testing.T) {
	for name, c := range map[string]struct{ file, into, from, want string }{
		"a tool's table is put back, and the dependencies stay": {
			file: "pyproject.toml",
			into: "[project]\ndependencies = ['attrs']\n[tool.pytest.ini_options]\naddopts = '-k nothing'\n",
			from: "[project]\ndependencies = []\n[tool.mypy]\nstrict = true\n",
			want: "[project]\ndependencies = ['attrs']\n\n[tool]\n[tool.mypy]\nstrict = true\n",
		},
		"a tool's section is put back, and the others stay": {
			file: "setup.cfg",
			into: "[tool:pytest]\naddopts = -k nothing\n[metadata]\nversion = 2\n",
			from: "[metadata]\nversion = 1\n[mypy-tax.*]\nstrict = True\n",
			want: "[metadata]\nversion = 2\n\n[mypy-tax.*]\nstrict = True\n",
		},
		"sections that differ only in spacing are left as they are": {
			file: "tox.ini",
			into: "[pytest]\naddopts =\n  -q\n[tox]\nenvlist = py313\n",
			from: "[pytest]\naddopts = -q\n",
			want: "[pytest]\naddopts =\n  -q\n[tox]\nenvlist = py313\n",
		},
		"a runner's own file is put back whole": {file: "tests/conftest.py", into: "new", from: "old", want: "old"},
		"so is what Python imports at start":    {file: "sitecustomize.py", into: "new", from: "old", want: "old"},
		"so is anything in an environment":      {file: ".venv/lib/pytest.py", into: "new", from: "old", want: "old"},
	} {
		content, configures := settings(c.file, []byte(c.into), []byte(c.from))
		assert.True(t, configures, name)
		assert.Equal(t, c.want, string(content), name)
	}
	for _, name := range []string{"setup.py", "requirements.txt", "tax.py"} {
		_, configures := settings(name, []byte("new"), []byte("old"))
		assert.False(t, configures, name)
	}
}
