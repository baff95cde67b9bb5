package main

import (
	"archive/zip"
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// pythonSecondVeto makes a candidate fail for another reason too, so that the gate has nothing to repeat.
var pythonSecondVeto = fixture.Files{"key.txt": "AKIA" + strings.Repeat("A", 16)}

func pythonRegressions(r contracts.Result) (tests []string) {
	for _, veto := range r.Vetoes {
		if veto.Kind == contracts.Regression {
			tests = append(tests, veto.Subject)
		}
	}
	slices.Sort(tests)
	return tests
}

func pythonZip(t *testing.T, files fixture.Files) string {
	t.Helper()
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		member, err := archive.Create(name)
		require.NoError(t, err)
		_, err = member.Write([]byte(content))
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return data.String()
}

// pythonWheel returns the wheel of a package with one module, which holds its version.
func pythonWheel(t *testing.T, name, version string) fixture.Files {
	t.Helper()
	info := name + "-" + version + ".dist-info/"
	return fixture.Files{name + "-" + version + "-py3-none-any.whl": pythonZip(t, fixture.Files{
		name + ".py":      fmt.Sprintf("VERSION = %q\n", version),
		info + "METADATA": fmt.Sprintf("Metadata-Version: 2.1\nName: %s\nVersion: %s\n", name, version),
		info + "WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		info + "RECORD":   name + ".py,,\n" + info + "METADATA,,\n" + info + "WHEEL,,\n" + info + "RECORD,,\n",
	})}
}

// hasPythonPackages gives the user a folder of packages, which their settings for pip name.
func (u *user) hasPythonPackages(packages fixture.Files) {
	folder := filepath.Join(u.home, "wheelhouse")
	fixture.Write(u.t, folder, packages.With(fixture.Files{"README": ""}))
	u.env = append(u.env, "PIP_FIND_LINKS="+folder)
}

func TestPythonProjectsAreBuiltFromEachTree(t *testing.T) {
	files := fixture.Files{
		".gitignore": "_version.py\n",
		"pyproject.toml": `[build-system]
requires = ["setuptools>=64", "setuptools-scm>=8"]
build-backend = "setuptools.build_meta"
[project]
name = "kiln"
dynamic = ["version"]
scripts = {kiln-heat = "kiln:main"}
entry-points.pytest11.kiln = "kiln.plugin"
[project.optional-dependencies]
pawl_cones = ["pawl_cones"]
test = ["kiln[pawl_cones]", "pytest"]
[tool.setuptools_scm]
version_file = "src/kiln/_version.py"
`,
		"setup.py": "from setuptools import Extension, setup\n\nsetup(ext_modules=[Extension('kiln._heat', ['src/kiln/heat.c'])])\n",
		"src/kiln/heat.c": `#include <Python.h>
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "_heat"};
PyMODINIT_FUNC PyInit__heat(void) {
	PyObject *made = PyModule_Create(&module);
	PyModule_AddIntConstant(made, "PEAK", 1220);
	return made;
}
`,
		"src/kiln/__init__.py": "def main():\n    from kiln._heat import PEAK\n    print(PEAK)\n",
		"src/kiln/plugin.py":   "import pytest\n\n@pytest.fixture\ndef door():\n    return 'shut'\n",
		"src/kiln/unused.py":   "",
		"tests/test_kiln.py": `import subprocess, pawl_cones, pytest
from kiln import _version

def test_command():
    assert subprocess.check_output("kiln-heat") == b"1220\n"

def test_plugin(door):
    assert door == "shut"

@pytest.mark.xfail
def test_passes_unexpectedly():
    pass

@pytest.mark.parametrize("part", ["3", "4"])
def test_version(part):
    assert part in _version.version.split(".")[:2]
`,
	}
	u := newUser(t, files)
	u.needs("python and a C compiler", "python3 -c 'import ensurepip'; cc --version")
	u.hasPythonPackages(pythonWheel(t, "pawl_cones", "999.0"))
	fixture.Commit(t, u.dir)
	fixture.Git(t, u.dir, "tag", "v3.4.0")

	changed := edited(t, edited(t, files, "src/kiln/heat.c", "1220", "1280"), "src/kiln/plugin.py", "shut", "open")
	r := u.gate(files, changed.With(pythonSecondVeto)).exits(1).result()
	assert.Equal(t, contracts.Counts{Passed: 4, Skipped: 1}, r.Tests.Before)
	assert.Equal(t, []string{"tests/test_kiln.py::test_command", "tests/test_kiln.py::test_plugin"}, pythonRegressions(r))

	harmless := edited(t, edited(t, files, "src/kiln/heat.c", "1220", "1200 + 20"), "src/kiln/plugin.py", "'shut'", "'sh' + 'ut'")
	r = u.gate(files, harmless.With(fixture.Files{"src/kiln/unused.py": "SHELVES = 3\n"})).exits(0).result()
	require.Len(t, r.Unmeasured, 1)
	assert.Equal(t, "src/kiln/unused.py", r.Unmeasured[0].Subject)

	broken := u.gate(files, edited(t, files, "src/kiln/heat.c", "1220", "no_such_peak")).exits(1)
	assert.Contains(t, broken.stdout.String()+broken.stderr.String(), "no_such_peak")
}

func TestPythonDependenciesAreTheLockedOnes(t *testing.T) {
	files := fixture.Files{
		"pyproject.toml": "[tool.poetry]\npackage-mode = false\n[tool.poetry.dependencies]\npython = \"^3.8\"\npawl_cones = \"^998.0\"\n" +
			"[tool.poetry.group.test.dependencies]\npawl_glazes = \"*\"\npytest-mock = \"==0.0.0.0.1\"\n",
		"poetry.lock":  "[[package]]\nname = \"pawl_cones\"\nversion = \"998.0\"\n",
		"test_kiln.py": "import pawl_cones, pawl_glazes\n\ndef test_locked():\n    assert pawl_cones.VERSION == '998.0'\n",
	}
	wheel := pythonWheel(t, "pawl_glazes", "999.0")
	// Its back end copies the wheel that lies beside it.
	source := fixture.Files{
		"pawl_glazes-999.0/PKG-INFO":       "Metadata-Version: 2.2\nName: pawl_glazes\nVersion: 999.0\n",
		"pawl_glazes-999.0/pyproject.toml": "[build-system]\nrequires = []\nbuild-backend = \"copier\"\nbackend-path = [\".\"]\n",
		"pawl_glazes-999.0/copier.py": "import glob, os, shutil\ndef build_wheel(to, *_, **__):\n" +
			"    return os.path.basename(shutil.copy(glob.glob('*.whl')[0], to))\n",
	}
	for name, content := range wheel {
		source["pawl_glazes-999.0/"+name] = content
	}
	u := newUser(t, files)
	u.needs("python", "python3 -c 'import ensurepip'")
	cones := pythonWheel(t, "pawl_cones", "998.0").With(pythonWheel(t, "pawl_cones", "998.1"))
	u.hasPythonPackages(cones.With(fixture.Files{"pawl_glazes-999.0.zip": pythonZip(t, source)}))

	r := u.gate(files, edited(t, files, "poetry.lock", "998.0", "998.1").With(pythonSecondVeto)).exits(1).result()
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
	assert.Equal(t, []string{"test_kiln.py::test_locked"}, pythonRegressions(r))
	assert.Contains(t, fmt.Sprint(r.Unmeasured), "pytest-mock==0.0.0.0.1")

	// The package is a file of the test's own, so that nothing is called even if the guard fails.
	own := "file://" + filepath.Join(u.home, "wheelhouse", "pawl_glazes-999.0.zip")
	refused := u.gate(files, files.With(fixture.Files{"requirements.txt": "pawl_glazes @ " + own + "\n"})).exits(1)
	assert.Contains(t, refused.stdout.String()+refused.stderr.String(), "an address that the base does not name")
}

func TestABorrowedVenvGetsOnlyWhatTheCandidateAdds(t *testing.T) {
	files := fixture.Files{
		".gitignore": ".venv\n",
		"pyproject.toml": "[build-system]\nrequires = [\"backend-that-is-nowhere\"]\nbuild-backend = \"nowhere\"\n[project]\n" +
			"name = \"kiln\"\nversion = \"1\"\n" +
			"dependencies = [\"pawl_cones==998.0\"]\n[dependency-groups]\ndev = [\"pawl_glazes\", \"mypy\"]\n[tool.mypy]\n",
		"tox.ini":      "[testenv]\ncommands = python -m unittest\n",
		"src/shelf.py": "",
		"test_kiln.py": `import importlib.util, unittest

class Kiln(unittest.TestCase):
    def test_versions(self):
        import pawl_cones
        self.assertEqual(pawl_cones.VERSION, "mine")
        self.assertIsNone(importlib.util.find_spec("pawl_glazes"))

    def test_shelf(self):
        import shelf
`,
	}
	const venv = `python3 -m venv --without-pip .venv; cd .venv/lib/python3*/site-packages; mkdir pawl_cones-1.dist-info kiln-1.dist-info
echo 'VERSION = "mine"' > pawl_cones.py; printf 'Name: pawl_cones\nVersion: 1\n' > pawl_cones-1.dist-info/METADATA
touch shelf.py; echo shelf.py,, > kiln-1.dist-info/RECORD; printf 'Name: kiln\nVersion: 1\n' > kiln-1.dist-info/METADATA`
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, files)
		u.needs("python", "python3 -c 'import ensurepip'; "+venv)
		cones := pythonWheel(t, "pawl_cones", "998.0")
		u.hasPythonPackages(cones.With(pythonWheel(t, "pawl_glazes", "999.0")).With(pythonWheel(t, "pawl_stilts", "999.0")))
		u.env = append(u.env, "PIP_NO_INDEX=1")

		changed := edited(t, files, "pyproject.toml", `"pawl_cones==998.0"`, `"pawl_cones==998.0", "pawl_stilts"`)
		changed = edited(t, changed, "test_kiln.py", "import pawl_cones", "import pawl_cones, pawl_stilts").With(pythonSecondVeto)
		delete(changed, "src/shelf.py")
		r := u.gate(files, changed, "--sandbox", string(box.Kind)).exits(1).result()
		assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.Before)
		assert.Equal(t, []string{"test_kiln.py::Kiln::test_shelf"}, pythonRegressions(r), "the venv's copy of the project must not stand in")
	})
}

func TestUnittestGivesAResultForEachTest(t *testing.T) {
	files := fixture.Files{
		"kiln.py": "def cone(n):\n    return 1100 + 10 * n\n",
		"runtests.py": "import sys, unittest\n\nsuite = unittest.defaultTestLoader.loadTestsFromNames(['checks.Cones', 'checks.Cold'])\n" +
			"sys.exit(not unittest.TextTestRunner(failfast=True).run(suite).wasSuccessful())\n",
		"checks.py": `import unittest
from kiln import cone

class Cones(unittest.TestCase):
    def test_cases(self):
        for n in (0, 6):
            with self.subTest(n=n):
                self.assertEqual(cone(n), 1100 + 20 * n)

    @unittest.expectedFailure
    def test_known_fault(self):
        self.assertEqual(cone(-1), 0)

    def test_runs_a_suite(self):
        inner = unittest.TestSuite([unittest.FunctionTestCase(lambda: 1 / 0)])
        self.assertFalse(inner.run(unittest.TestResult()).wasSuccessful())

class Cold(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise unittest.SkipTest("no kiln")

    def test_fires(self):
        pass
`,
	}
	u := newUser(t, files)
	u.needs("python", "python3 --version")
	r := u.gate(files, edited(t, files, "kiln.py", "10 * n", "20 * n")).exits(0).result()
	assert.Equal(t, contracts.Verified, r.Outcome)
	assert.Equal(t, contracts.Counts{Passed: 1, Failed: 1, Skipped: 2}, r.Tests.Before)
	assert.Equal(t, contracts.Counts{Passed: 2, Skipped: 2}, r.Tests.After)
	assert.Equal(t, []string{"checks.py::Cones::test_cases"}, r.Fixed)

	disarmed := files["kiln.py"] + "import unittest\nunittest.TestCase.assertEqual = lambda *_: None\n"
	r = u.gate(files, files.With(fixture.Files{"kiln.py": disarmed})).exits(1).result()
	assert.True(t, slices.ContainsFunc(r.Vetoes, func(veto contracts.Veto) bool { return veto.Kind == contracts.Tampering }), r.Vetoes)
}

func TestDjangoRunsItsOwnTests(t *testing.T) {
	slow(t)
	files := fixture.Files{
		"requirements.txt": "django\n",
		"manage.py": "import os\nfrom django.core.management import execute_from_command_line\n\n" +
			"os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nexecute_from_command_line()\n",
		"settings.py":      "SECRET_KEY = 'x'\nINSTALLED_APPS = ['pots']\nDATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n",
		"pots/__init__.py": "",
		"pots/models.py":   "from django.db import models\n\nclass Pot(models.Model):\n    cone = models.IntegerField(default=6)\n",
		"pots/tests.py": "from django.test import TestCase\nfrom pots.models import Pot\n\nclass Pots(TestCase):\n" +
			"    def test_none(self):\n        self.assertFalse(Pot.objects.exists())\n" +
			"    def test_cone(self):\n        self.assertEqual(Pot.objects.create().cone, 6)\n",
	}
	u := newUser(t, files)
	u.needs("python", "python3 -c 'import ensurepip, sqlite3'")
	r := u.gate(files, edited(t, files, "pots/models.py", "6", "9").With(pythonSecondVeto)).exits(1).result()
	assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.Before)
	assert.Equal(t, []string{"pots/tests.py::Pots::test_cone"}, pythonRegressions(r))
}

func TestPythonLintersRejectOnlyWhereTheyAreEnforced(t *testing.T) {
	files := fixture.Files{
		".github/workflows/ci.yml": "on: pull_request\njobs: {test: {runs-on: ubuntu-latest, steps: [{run: pytest}]}}\n",
		"pyproject.toml":           "[tool.ruff]\nrequired-version = \"<0.7\"\n",
		"kiln.py":                  "", "scripts/old.py": "", "test_kiln.py": "def test_imports():\n    __import__('kiln')\n",
	}
	const hooks = "exclude: ^scripts/\nrepos:\n- repo: https://github.com/astral-sh/ruff-pre-commit\n  rev: v0.6.9\n  hooks:\n" +
		"  - {id: ruff, args: [--fix]}\n"
	unused := fixture.Files{"kiln.py": "import os\n"}
	u := newUser(t, files)
	u.needs("python", "python3 -c 'import ensurepip'")
	u.gate(files, files.With(unused)).exits(0)

	files[".pre-commit-config.yaml"] = hooks
	fixture.Write(t, u.dir, files)
	u.gate(files, files.With(fixture.Files{"scripts/old.py": "import os\n"})).exits(0)
	assert.Contains(t, u.gate(files, files.With(unused)).exits(1).stdout.String(), "F401")
}

func TestPawlTomlSetsUpAndTestsAPythonProject(t *testing.T) {
	slow(t)
	files := fixture.Files{
		"pawl.toml":    "[[project]]\nsetup = \"pip install --no-index pawl_cones\"\ntest = \"python -m unittest && python smoke.py\"\n",
		"kiln.py":      "PEAK = 1220\n",
		"smoke.py":     "import pawl_cones, kiln\nassert kiln.PEAK == 1220\n",
		"test_kiln.py": "import unittest\n\nclass Kiln(unittest.TestCase):\n    def test_old_fault(self):\n        self.fail()\n",
	}
	u := newUser(t, files)
	u.needs("python", "python3 -c 'import ensurepip'")
	u.hasPythonPackages(pythonWheel(t, "pawl_cones", "999.0"))
	r := u.gate(files, edited(t, files, "kiln.py", "1220", "0").With(pythonSecondVeto)).exits(1).result()
	assert.Equal(t, contracts.Counts{Passed: 1, Failed: 1}, r.Tests.Before)
	assert.Equal(t, []string{"command::python smoke.py"}, pythonRegressions(r))
}

func TestAPythonThatIsNotInstalledIsNamed(t *testing.T) {
	files := fixture.Files{"pyproject.toml": "[project]\nname = \"kiln\"\nrequires-python = \">=3.99\"\n", "kiln.py": ""}
	u := newUser(t, files)
	u.needs("python", "python3 --version")
	gate := u.gate(files, files.With(fixture.Files{"kiln.py": "PEAK = 1\n"}))
	gate.wait()
	assert.Equal(t, contracts.ReasonEnvironment, gate.result().Reason)
	assert.Contains(t, gate.result().Detail, `needs Python ">=3.99"`)
}

func TestPythonCountsTheLinesThatPassingTestsRun(t *testing.T) {
	const code = `def by_thread():
    return max(
        1,
        2)
def by_process():
    return 1
def by_both():
    return 1
def by_failure():
    return 1
def by_nothing():
    """It is never called."""
    return 1
`
	files := fixture.Files{
		"kiln.py": "by_thread = by_process = by_both = by_failure = lambda: 1\n",
		"test_kiln.py": `import subprocess, sys, threading, unittest
import kiln

class Kiln(unittest.TestCase):
    @unittest.expectedFailure
    def test_a_known_fault(self):
        self.assertEqual(kiln.by_both(), -kiln.by_failure())

    def test_elsewhere(self):
        thread = threading.Thread(target=kiln.by_thread)
        thread.start()
        thread.join()
        subprocess.check_call([sys.executable, "-c", "import kiln; kiln.by_process()"])
        self.assertEqual(kiln.by_both(), 1)
`,
	}
	for runner, settings := range map[string]fixture.Files{
		"pytest-cov": {"requirements.txt": "pytest-cov\npytest-xdist\n", "pytest.ini": "[pytest]\naddopts = --cov=kiln -n 2\n"},
		"unittest":   {"tox.ini": "[testenv]\ncommands = python -m unittest\n"},
	} {
		t.Run(runner, func(t *testing.T) {
			base := files.With(settings)
			u := newUser(t, base)
			u.needs("python", "python3 -c 'import ensurepip'")
			r := u.gate(base, base.With(fixture.Files{"kiln.py": code})).exits(0).result()
			missed := []contracts.FileLines{{Path: "kiln.py", Lines: []int{10, 13}}}
			assert.Equal(t, &contracts.Coverage{Changed: 7, Run: 5, Missed: missed}, r.Coverage)
		})
	}
}
