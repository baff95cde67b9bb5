package python

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/fixture"
)

func TestRequirementsNameNothingThatPipWouldRun(t *testing.T) {
	files := fixture.Files{
		"pyproject.toml": "\ufeff[project]\r\nname = \"My_Shop\"\r\ndependencies = [\"a>=1\", \"evil @ git+https://example.com/evil\"]\r\n" +
			"[dependency-groups]\r\ntest = [\"my-shop[extra]\", {include-group = \"more\"}]\r\nmore = [\"b; python_version < '4'\"]\r\ndev = [\"tox\"]\r\n",
		"requirements.txt":      "\xff\xfe-\x00r\x00 \x00r\x00/\x00x\x00\r\x00\n\x00",
		"r/x":                   "c==2 \\\n  --hash=sha256:00 # why\n-e .\n./local\nlocal.zip\n--no-binary :all:\n-r x\n",
		"docs/requirements.txt": "sphinx\n",
		"uv.lock":               "[[package]]\nname = \"a\"\nversion = \"1.5\"\n[[package]]\nname = \"my-shop\"\nversion = \"1\"\n",
	}
	m := readManifest(files.Tree(), ".")
	assert.Equal(t, []string{"a>=1", "b; python_version < '4'", "c==2"}, m.requirements())
	assert.Equal(t, []string{"a==1.5"}, m.constraints())
}

func TestProjects(t *testing.T) {
	for want, files := range map[string]fixture.Files{
		"[.]":       {"calc.py": ""},
		"[api]":     {"api/requirements.txt": "", "api/test_a.py": "", "docs/requirements.txt": "", "docs/conf.py": ""},
		"[. lib/b]": {"pyproject.toml": "", "lib/b/setup.py": "", "examples/c/pyproject.toml": "", "tests/d/setup.py": ""},
		"[]":        {"go.mod": "", "scripts/release.py": ""},
	} {
		assert.Equal(t, want, fmt.Sprint(projects(files.Tree())))
	}
}
