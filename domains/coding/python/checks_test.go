package python

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
)

func checkOf(files fixture.Files, id string) contracts.Check {
	for _, check := range checks(files.With(fixture.Files{"shop.py": ""}).Tree()) {
		if check.ID == id {
			return check
		}
	}
	return contracts.Check{}
}

func TestTheProjectsOwnTestCommandIsFound(t *testing.T) {
	suites := fixture.Files{"tests/unit/test_a.py": "", "tests/slow/test_b.py": ""}
	for name, c := range map[string]struct {
		files fixture.Files
		want  string
	}{
		"nothing says": {fixture.Files{}, "pytest"},
		"tox, without its coverage": {
			fixture.Files{"tox.ini": "[testenv]\nsetenv = SITE = {toxinidir}/a b\ncommands =\n  coverage erase\n" +
				"  coverage run --source={envsitepackagesdir} -m pytest --cov shop -n 2 -m \"not slow\" {posargs:tests}\n  python smoke.py\n" +
				"  coverage report\n"},
			`test|SITE=''"$PAWL_PYTHON_PROJECT"'/a b' python -m pytest -m 'not slow' tests|SITE=''"$PAWL_PYTHON_PROJECT"'/a b' python smoke.py`,
		},
		"tox in TOML": {
			fixture.Files{"pyproject.toml": "[tool.tox.env_run_base]\ncommands = [[\"pytest\", \"--basetemp={env_tmp_dir}\", " +
				"{replace = \"posargs\", default = [\"tests\"], extend = true}]]\n"},
			"test|pytest tests",
		},
		"CI, past its wrappers": {
			fixture.Files{workflow: "jobs: {a: {steps: [{run: uv run --extra x python -Im coverage run -m unittest discover -s tests}]}}"},
			"test|python -I -m unittest discover -s tests",
		},
		"the job that runs the most": {
			suites.With(fixture.Files{workflow: "jobs: {a: {steps: [{run: pytest -m network}]}, b: {steps: [{run: pytest tests/unit}]}, " +
				"c: {steps: [{run: pytest tests}]}}"}),
			"test|pytest tests",
		},
		"every part of a matrix": {
			suites.With(fixture.Files{
				workflow: "jobs: {a: {strategy: {matrix: {part: [unit, slow]}}, steps: [{run: 'pytest tests/${{ matrix.part }}'}]}}",
			}),
			"test|pytest tests/unit|pytest tests/slow",
		},
		"a command that depends on a variable": {fixture.Files{workflow: "jobs: {a: {steps: [{run: pytest $PART}]}}"}, "pytest"},
		"manage.py":                            {fixture.Files{"manage.py": "import django"}, "test|python manage.py test"},
		"manage.py beside pytest":              {fixture.Files{"manage.py": "import django", "requirements.txt": "pytest-django"}, "pytest"},
		"a script":                             {fixture.Files{"runtests.py": "import unittest"}, "test|python runtests.py"},
	} {
		assert.Equal(t, c.want, strings.Join(checkOf(c.files, "pytest").Command[1:], "|"), name)
	}
}

func TestOnlyAPlainChainOfCommandsIsTakenApart(t *testing.T) {
	assert.Equal(t, []string{"A=1 pytest -k 'a && b'", "./smoke"}, recipeCommand("A=1 pytest -k 'a && b' && ./smoke")[2:])
	for _, whole := range []string{"cd tests && pytest", "pytest || true", "pytest | tee log && ./smoke", "A=1; pytest"} {
		assert.Equal(t, []string{whole}, recipeCommand(whole)[2:])
	}
}

func TestLintersFollowTheProjectsAutomation(t *testing.T) {
	const hooks = ".pre-commit-config.yaml"
	configured := fixture.Files{"pyproject.toml": "[tool.mypy]\n[tool.ruff.format]\n"}
	inCI := func(command string) fixture.Files {
		return configured.With(fixture.Files{workflow: "jobs: {a: {steps: [{run: '" + command + "'}]}}"})
	}
	for name, c := range map[string]struct {
		files        fixture.Files
		id, endsWith string
		enforced     bool
		installs     []string
	}{
		"settings alone":                 {configured, "mypy", " .", true, []string{"mypy"}},
		"settings, that CI does not use": {inCI("pytest"), "mypy", " .", false, []string{"mypy"}},
		"CI, with a pin": {
			inCI("pip install mypy==1.2 types-six; mypy --pretty shop"), "mypy", "summary shop", true, []string{"types-six", "mypy==1.2"},
		},
		"CI, that may fail":  {inCI("pytest; mypy shop || true"), "mypy", " .", false, []string{"mypy"}},
		"CI, that reformats": {inCI("ruff format ."), "ruff-format", "--diff", false, []string{"ruff"}},
		"CI, through uvx":    {inCI("uvx ruff@0.5.1 format --check src"), "ruff-format", "--diff src", true, []string{"ruff==0.5.1"}},
		"CI, with a lock": {
			inCI("uv run ruff check src").With(fixture.Files{"uv.lock": "[[package]]\nname = \"ruff\"\nversion = \"0.4.0\"\n"}),
			"ruff", "json-lines src", true, []string{"ruff==0.4.0"},
		},
		"tox": {
			fixture.Files{"tox.ini": "[tox]\nenvlist = types\n[testenv:types]\ndeps = mypy==1.0\ncommands = mypy -p shop\n"},
			"mypy", "-p shop", true, []string{"mypy==1.0"},
		},
		"a hook with a frozen revision": {
			fixture.Files{hooks: "repos:\n- rev: abc123  # frozen: v1.4.1\n  hooks:\n  - {id: mypy, additional_dependencies: [attrs >= 20]}\n"},
			"mypy", "--scripts-are-modules", true, []string{"attrs>=20", "mypy==1.4.1"},
		},
	} {
		check := checkOf(c.files, c.id)
		assert.True(t, strings.HasSuffix(strings.Join(check.Command, " "), c.endsWith), "%s: %v", name, check.Command)
		assert.Equal(t, c.enforced, check.Required && !check.Unenforced, name)
		tools := toolsWanted(readManifest(c.files.Tree(), "."), language.Automation(c.files.Tree()))
		assert.Equal(t, c.installs, tools[strings.TrimSuffix(c.id, "-format")].Lines, name)
	}
}

func TestARecipeTakesNoFeatures(t *testing.T) {
	_, err := configure(fixture.Files{"shop.py": ""}.Tree(), contracts.Recipe{Dir: ".", Features: []string{"x"}})
	require.ErrorContains(t, err, "mean nothing in Python")
}

func TestAStoredLinterThatIsMissingEndsNoGoal(t *testing.T) {
	var r language.Reading
	require.NoError(t, r.Missing(upgraded(contracts.Check{ID: "mypy", Sensor: "mypy", Required: true}), "absent"))
	require.Error(t, r.Missing(upgraded(contracts.Check{ID: "pytest", Sensor: "test", Required: true}), "absent"))
}

func TestTheSamplesThatTestsWorkOnAreNoProjects(t *testing.T) {
	files := fixture.Files{
		"pyproject.toml": "", "testing/test_a.py": "", "testing/samples/pytest.ini": "", "testing/samples/test_broken.py": "",
		"plugins/testing/pyproject.toml": "", "plugins/testing/test_b.py": "",
	}
	assert.Equal(t, []string{".", "plugins/testing"}, projects(files.Tree()))
}
