package python

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const workflow = ".github/workflows/ci.yml"

func wantsOf(files fixture.Files, built map[string]metadata) wants {
	m := readManifest(files.Tree(), ".")
	return testWants(m, planTests(m, language.Automation(m.files), "3.11"), built, forTests)
}

func TestRequirementsAreGatheredFromEveryKindOfManifest(t *testing.T) {
	for name, c := range map[string]struct {
		files fixture.Files
		want  []string
	}{
		"groups and extras that name others": {
			fixture.Files{"pyproject.toml": "\ufeff[project]\r\nname = \"My_Shop\"\r\ndependencies = [\"a>=1\"]\r\n" +
				"optional-dependencies = {all = [\"my.shop[all,win]; os_name == 'nt'\"], win = [\"w\"], docs = [\"sphinx\"]}\r\n" +
				"[dependency-groups]\r\ntest = [\"my-shop[all]\", {include-group = \"More\"}]\r\nmore = [\"b\", {include-group = \"test\"}]\r\n" +
				"dev = [\"tox\"]\r\n"},
			[]string{"a>=1", "b", "pytest", "w ; os_name == 'nt'"},
		},
		"the development group where nothing is named for testing": {
			fixture.Files{"pyproject.toml": "[dependency-groups]\ndev = ['''\na\n''']\ndocs = [\"sphinx\"]\n"},
			[]string{"a", "pytest"},
		},
		"requirements files, without what would be run or lies outside": {
			fixture.Files{
				"requirements.txt": "\xff\xfe-\x00r\x00 \x00r\x00/\x00x\x00\r\x00\n\x00",
				"r/x": "c==2 \\\n  --hash=sha256:00 # why\n-e .\n../outside\nmissing.zip\n--no-binary :all:\n-r x\n" +
					"d==${TOKEN}\ne --global-option=x\n",
				"docs/requirements.txt": "sphinx\n",
			},
			[]string{"c==2", "pytest"},
		},
		"Poetry": {
			fixture.Files{"pyproject.toml": "[tool.poetry.dependencies]\npython = \"^3.9\"\na = \"^0.2.3\"\n" +
				"b = {version = \"~1.4\", python = \"<3.11\", extras = [\"x\"]}\n" +
				"c = {version = \"*\", optional = true}\nd = {version = \"2\", optional = true}\n[tool.poetry.extras]\ntest = [\"D\"]\n"},
			[]string{"a>=0.2.3,<0.3", "b[x]>=1.4,<1.5 ; python_version < '3.11'", "d==2", "pytest"},
		},
		"setup.cfg": {
			fixture.Files{"setup.cfg": "[options]\ninstall_requires =\n  a\n  # b\n[options.extras_require]\ntesting = c>1\n"},
			[]string{"a", "c>1", "pytest"},
		},
		"the newest environment of tox that needs only registries": {
			fixture.Files{"tox.ini": "[tox]\nenvlist = py3{10,11}-{old,new,main}, py312-newer\n[shared]\ndeps = s\n[testenv]\ncommands = pytest\n" +
				"deps =\n  {[shared]deps}\n  old: d<2\n  new: d>=2\n  main: https://example.com/d.zip\n  !old: n\n  py310: tomli\n" +
				"  -r{toxinidir}/r.txt\n", "r.txt": "r\n"},
			[]string{"d>=2", "n", "pytest", "r", "s"},
		},
		"what CI installs before its tests": {
			fixture.Files{
				"pyproject.toml": "[project]\nname = \"shop\"\noptional-dependencies = {cli = [\"click\"], gui = [\"qt\"]}\n",
				workflow: "jobs: {test: {steps: [{run: 'python -m pip install -U pip freezegun -e \".[cli]\"'}, {run: pytest}]}, " +
					"other: {steps: [{run: pip install x}]}}",
			},
			[]string{"click", "freezegun", "pytest"},
		},
		"what a session of nox installs": {
			fixture.Files{"noxfile.py": "def lint(session):\n    session.install('ruff')\n\n@nox.session\ndef tests(s):\n    s.install(\n" +
				"        \"a\", 'b>1', *MORE\n    )\n"},
			[]string{"a", "b>1", "pytest"},
		},
		"the extras that a session of nox is run with in turn": {
			fixture.Files{
				"pyproject.toml": "[project]\nname = \"shop\"\noptional-dependencies = {cli = [\"click\"], gui = [\"qt\"]}\n",
				"noxfile.py": "KINDS = [ROOT, f'{ROOT}[cli]']\n\n" +
					"@nox.parametrize('kind', KINDS)\ndef tests(session, kind):\n    session.install(kind)\n",
			},
			[]string{"click", "pytest"},
		},
		"another project of the workspace": {
			fixture.Files{
				"pyproject.toml":         "[project]\nname = \"shop\"\ndependencies = [\"tax>=1\"]\n",
				"lib/tax/pyproject.toml": "[project]\nname = \"tax\"\ndependencies = [\"rates\"]\n",
			},
			[]string{"pytest", "rates"},
		},
	} {
		assert.Subset(t, wantsOf(c.files, nil).Lines, c.want, name)
		assert.ElementsMatch(t, namesIn(c.want), namesIn(wantsOf(c.files, nil).Lines), name)
	}
}

func namesIn(lines []string) (names []string) {
	for _, line := range lines {
		names = append(names, nameOf(line))
	}
	return lists.SortedSet(names)
}

func TestABackEndSaysWhatSetupPyRequires(t *testing.T) {
	files := fixture.Files{"setup.py": "from setuptools import setup\nsetup(install_requires=computed())\n"}
	requires := []string{"a", `b; extra == "test"`, `c; os_name == "nt" and extra == 'test'`, `d; extra == "docs"`}
	said := metadata{Name: "Shop", Requires: requires}
	assert.True(t, readManifest(files.Tree(), ".").hasDynamicDependencies())
	want := []string{"a", "b", `c ; os_name == "nt" and python_version >= '3'`, "pytest"}
	assert.Equal(t, want, wantsOf(files, map[string]metadata{".": said}).Lines)
}

func TestLockedVersions(t *testing.T) {
	files := fixture.Files{"api/pyproject.toml": "", "uv.lock": `package = [
	{name = "a", version = "1.5", source = {registry = "r"}},
	{name = "b", version = "1", source = {registry = "r"}, resolution-markers = ["python_version < '3.10'"]},
	{name = "b", version = "2", source = {registry = "r"}, resolution-markers = ["python_version >= '3.10'"]},
	{name = "shop", version = "1", source = {editable = "."}},
]`}
	want := []string{"a==1.5", "b==1 ; python_version < '3.10'", "b==2 ; python_version >= '3.10'"}
	assert.Equal(t, want, readManifest(files.Tree(), "api").pins())
}

func TestConstraintsOnPython(t *testing.T) {
	for constraint, want := range map[string]bool{
		"": true, ">=3.9": true, ">=3.12": false, ">3.11": true, "<3.11": false, "<=3.11": true,
		"==3.11.*": true, "~=3.10": true, "~=3.10.0": false,
		"^3.8": true, "~3.10": false, "~2.7 || ^3.6": true, ">=2.7, !=3.0.*, !=3.11.*": false, ">= 3.11.8": false,
	} {
		assert.Equal(t, want, admits(constraint, "3.11.7"), constraint)
	}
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

func TestPipsSettingsReachUV(t *testing.T) {
	wheels := t.TempDir()
	for name, value := range map[string]string{
		"UV_DEFAULT_INDEX": "", "UV_INDEX_URL": "", "UV_FIND_LINKS": "", "PIP_INDEX_URL": "https://me:secret@example.com/simple",
		"PIP_FIND_LINKS": wheels + " " + wheels + "/gone", "PIP_CERT": "/etc/ours.pem",
	} {
		t.Setenv(name, value)
	}
	grant := operatorsIndexes().grant()
	assert.Subset(t, grant.Env, []string{
		"UV_DEFAULT_INDEX=https://me:secret@example.com/simple", "UV_FIND_LINKS=" + wheels, "SSL_CERT_FILE=/etc/ours.pem",
	})
	assert.Contains(t, grant.ReadOnly, wheels)
	assert.NotContains(t, operatorsIndexes().identity(), "secret")
}
