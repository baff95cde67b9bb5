package python

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestATestCommandThatCannotFail(t *testing.T) {
	tox := func(settings string) fixture.Files {
		return fixture.Files{"tox.ini": "[tox]\nenvlist = py311, py314\n[testenv]\n" + settings + "\n"}
	}
	recipe := func(line string) fixture.Files {
		return fixture.Files{"Makefile": "RUN ?= python -m pytest\ntest: unit ## all\nunit:\n\t" + line + "\n"}
	}
	script := func(text string) fixture.Files { return recipe("sh ci.sh").With(fixture.Files{"ci.sh": text}) }
	workflow := func(steps string) fixture.Files {
		return fixture.Files{".github/workflows/ci.yml": "on: push\njobs:\n  all:\n    steps:\n" + steps}
	}
	for _, files := range []fixture.Files{
		tox("commands = - pytest {posargs}"),
		tox("commands = pytest\nignore_outcome = true"),
		tox(`commands = sh -c "pytest || true"`),
		recipe("@-$(RUN)"),
		recipe("pytest || echo failed"),
		recipe("pytest; exit 0"),
		recipe("pytest | tee log"),
		recipe("pytest\n.IGNORE:"),
		script("set -e\npytest || :\n"),
		script("pytest\necho done\n"),
		workflow("    - run: tox || true\n"),
		workflow("    - run: pytest\n      continue-on-error: true\n"),
		{"pyproject.toml": "[tool.hatch.envs.default.scripts]\ntest = '- pytest'\n"},
	} {
		assert.True(t, cannotFail(readManifest(files.Tree(), ".")), files)
	}
	for _, files := range []fixture.Files{
		{},
		tox("commands =\n  - coverage erase\n  pytest"),
		tox("commands = pytest\n[testenv:py314]\nignore_outcome = true"),
		recipe("-rm -r build\n\t$(RUN) -q"),
		recipe("cd tests && pytest && echo done"),
		recipe("pytest || { echo failed; exit 1; }"),
		recipe("pytest; status=$$?; rm log; exit $$status"),
		recipe("pytest\ncover:\n\t-pytest --cov"),
		script("set -euo pipefail\npytest | tee log\necho done\n"),
		script("if pytest; then echo done; else exit 1; fi\n"),
		workflow("    - run: pytest\n    - run: pytest --pre || true\n"),
		workflow("    - run: bazel test\n    - run: pytest --pre || true\n"),
	} {
		assert.False(t, cannotFail(readManifest(files.Tree(), ".")), files)
	}
}
