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

func TestWhatOnlyLocatesCodeOutlastsAGraft(t *testing.T) {
	const (
		strict   = "[tool.mypy]\nstrict = true\n"
		untyped  = "[[tool.mypy.overrides]]\nmodule = 'yaml'\nignore_missing_imports = true\n"
		usesYAML = "[project]\ndependencies = ['pyyaml']\n"
	)
	for name, c := range map[string]struct {
		file, into, from string
		has, lacks       []string
	}{
		"a folder and a marker stay, and a selection goes": {
			file: "pytest.ini",
			into: "[pytest]\npythonpath = . lib\nmarkers =\n  slow: takes long\naddopts = -m 'not slow' -p rig\n",
			from: "[pytest]\npythonpath = .\n",
			has:  []string{`"pythonpath":["lib"]`, `"markers":["slow: takes long"]`}, lacks: []string{"addopts"},
		},
		"so it is in pyproject.toml": {
			file: "pyproject.toml",
			into: "[tool.pytest.ini_options]\npythonpath = ['lib']\ntestpaths = ['none']\n[tool.mypy]\nmypy_path = 'stubs'\n", from: strict,
			has: []string{`{"pythonpath":["lib"]}`, "stubs", "strict"}, lacks: []string{"testpaths"},
		},
		"a conftest's folder comes last, and its other statements go": {
			file: "conftest.py",
			into: "import sys, os\nimport rig\nHERE = os.path.dirname(__file__)\nsys.path.insert(0, HERE + '/lib')\ncollect_ignore = f()\n",
			from: "from __future__ import annotations\nimport old\n",
			has:  []string{"annotations\n#", "HERE = os", "sys.path.append(HERE + '/lib')\n\nimport old"}, lacks: []string{"rig", "collect"},
		},
		"a setting that looks like a folder's name goes": {
			file: "conftest.py", into: "import sys\ncollect_ignore = ['tests']\nsys.path.append('lib')\n",
			has: []string{"append('lib')"}, lacks: []string{"collect_ignore"},
		},
		"mypy's path stays, and its rules come back": {
			file: "mypy.ini", into: "[mypy]\nmypy_path = lib\n", from: "[mypy]\nmypy_path =\n  src\nstrict = True\n",
			has: []string{"[mypy]\nmypy_path = lib\nstrict = True\n"},
		},
		"ruff's version stays, and what it ignores goes": {
			file: "ruff.toml", into: "target-version = 'py312'\nlint.ignore = ['F']\n", from: "target-version = 'py38'\n",
			has: []string{"py312"}, lacks: []string{"ignore"},
		},
		"a new dependency may lack types": {file: "pyproject.toml", into: usesYAML + strict + untyped, from: strict, has: []string{"overrides"}},
		"an old one may not come to":      {file: "pyproject.toml", into: strict + untyped, from: strict, lacks: []string{"overrides"}},
		"nor may one bring in more": {
			file: "pyproject.toml", into: usesYAML + strict + untyped + "ignore_errors = true\n", from: strict, lacks: []string{"overrides"},
		},
	} {
		content, _ := settings(c.file, []byte(c.into), []byte(c.from))
		for _, text := range c.has {
			assert.Contains(t, string(content), text, name)
		}
		for _, text := range c.lacks {
			assert.NotContains(t, string(content), text, name)
		}
	}
}
