package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// javascriptUser has Node.js and can reach the npm registry.
func javascriptUser(t *testing.T, files fixture.Files) *user {
	t.Helper()
	u := newUser(t, files)
	u.needs("typescript", "npm --version")
	return u
}

// withoutRepeats adds a second cause for a veto to a change, so that the gate does not repeat the tests that it breaks.
func withoutRepeats(change fixture.Files) fixture.Files {
	return change.With(fixture.Files{"key.txt": "AKIA" + strings.Repeat("A", 16)})
}

// regressedTests returns the subjects of a result's regression vetoes.
func regressedTests(r contracts.Result) (subjects []string) {
	for _, veto := range r.Vetoes {
		if veto.Kind == contracts.Regression {
			subjects = append(subjects, veto.Subject)
		}
	}
	return subjects
}

func TestEveryCommandOfATestScriptCounts(t *testing.T) {
	files := fixture.Files{
		"package.json": `{"type": "module", "scripts":
			{"test": "npm run unit && npm run smoke", "unit": "node --test", "smoke": "node smoke.js"}}`,
		"fare.js": "export const child = 3;\nexport const adult = 5;\n",
		"fare.test.js": "import assert from 'node:assert';\nimport test from 'node:test';\nimport { adult } from './fare.js';\n" +
			"test('adult', () => assert.equal(adult, 5));\ntest('old', () => assert.fail());\n",
		"smoke.js":  "import { child } from './fare.js';\nprocess.exitCode = child === 3 ? 0 : 1;\n",
		"unused.js": "export const spare = 1;\n",
	}
	u := javascriptUser(t, files)
	r := u.gate(files, withoutRepeats(edited(t, files, "fare.js", "3", "4"))).exits(1).result()
	assert.Equal(t, contracts.Counts{Passed: 1, Failed: 1}, r.Tests.Before, "the counts are the runner's own")
	assert.Equal(t, []string{"package.json > node smoke.js"}, regressedTests(r))

	changed := edited(t, edited(t, files, "unused.js", "1", "2"), "fare.js", "5", "2 + 3")
	var unreached []string
	for _, entry := range u.gate(files, changed).exits(0).result().Unmeasured {
		if entry.Kind == contracts.NotReached {
			unreached = append(unreached, entry.Subject)
		}
	}
	assert.Equal(t, []string{"unused.js"}, unreached)
}

func TestAnUnhandledRejectionCountsBesideAnOldFailure(t *testing.T) {
	files := fixture.Files{
		"package.json": `{"type": "module", "scripts": {"test": "vitest run --bail 1"}, "devDependencies": {"vitest": "^3.2.0"}}`,
		"fare.js":      "export const adult = () => 5;\n",
		"fare.test.js": "import { expect, test } from 'vitest';\nimport { adult } from './fare.js';\n" +
			"test('old \\u0001', () => { throw new Error('\\u0000\\u001b'); });\ntest('adult', () => expect(adult()).toBe(5));\n",
	}
	broken := edited(t, files, "fare.js", "=> 5", "=> { Promise.reject(new Error('no ticket')); return 5; }")
	gate := javascriptUser(t, files).gate(files, broken).exits(1)
	assert.Equal(t, contracts.Counts{Passed: 1, Failed: 1}, gate.result().Tests.Before)
	assert.Contains(t, gate.stdout.String(), "no ticket")
}

func TestAnExitStatusThatNoTestExplainsCounts(t *testing.T) {
	files := fixture.Files{
		"package.json": `{"scripts": {"test": "sh run.sh"}}`,
		"run.sh":       "NODE_OPTIONS=--no-warnings node launch.js\nstatus=$?\nnode fare.js || exit 4\nexit $status\n",
		"launch.js": "const child = require('child_process').spawn(process.execPath, ['--test', '--test-reporter', 'dot']);\n" +
			"child.on('exit', (code) => process.exit(code));\n",
		"fare.js":      "process.exitCode = 0;\n",
		"fare.test.js": "const test = require('node:test');\ntest('new', () => {});\ntest('old', () => { throw new Error('old'); });\n",
	}
	gate := javascriptUser(t, files).gate(files, edited(t, files, "fare.js", "0", "1")).exits(1)
	assert.Equal(t, contracts.Counts{Passed: 1, Failed: 1}, gate.result().Tests.Before, "the runner is found behind two launchers")
	assert.Contains(t, gate.stdout.String(), "exited with status 4")
}

// In each file the test "old" always fails, "adult" passes once the fare is mended, and "later" is skipped.
// Of the fares, "adult" is run by a passing test, "child" only by a failing one, and "dog" by none.
func TestEachJavaScriptRunnerGivesAResultForEachTest(t *testing.T) {
	const plain = `("old", () => { require("../fare").child(); throw new Error("old"); });
test("adult", () => { require("node:assert").equal(require("../fare").adult(), 5); });
test.skip("later", () => {});
`
	const tapLike = `("old", (t) => { require("../fare").child(); t.fail("old"); t.end(); });
test("adult", (t) => { t.equal(require("../fare").adult(), 5, "fare"); t.skip("later"); t.end(); });
`
	const fares = "exports.adult = () => %[1]d;\nexports.child = () => %[1]d - 2;\nexports.dog = () => %[1]d - 3;\n"
	for name, runner := range map[string]struct {
		script, packages, source, fixed string
		slow                            bool
		// byFile says that Pawl cannot tell which of a file's tests ran a line.
		byFile bool
	}{
		"node":   {script: "node --test", source: "const test = require('node:test');\ntest" + plain},
		"vitest": {script: "vitest run --globals", packages: `"vitest": "^3.2.0"`, source: "test" + plain, slow: true},
		"jest":   {script: "jest -w 2 --bail", packages: `"jest": "^29.7.0"`, source: "test" + plain, slow: true},
		"mocha": {
			script: "c8 mocha --bail", packages: `"mocha": "^11.0.0", "c8": "^10.1.0"`, slow: true,
			source: "const test = it;\ntest" + plain,
		},
		"uvu": {
			script: "uvu test", packages: `"uvu": "^0.5.6"`,
			source: "const { test } = require('uvu');\ntest" + plain + "test.run();\n",
		},
		"tape": {
			script: "tape test/*.js", packages: `"tape": "^5.9.0"`, fixed: " > fare",
			source: "const test = require('tape');\ntest" + tapLike,
		},
		"tap": {
			script: "tap --no-coverage", packages: `"tap": "^16.3.0"`, fixed: " > fare", slow: true, byFile: true,
			source: "const { test } = require('tap');\ntest" + tapLike,
		},
		"ava": {
			script: "ava --fail-fast", packages: `"ava": "^6.4.0"`, slow: true, byFile: true,
			source: `const test = require("ava");
test("old", (t) => t.is(require("../fare").child(), 0));
test("adult", (t) => t.is(require("../fare").adult(), 5));
test.skip("later", () => {});
`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			if runner.slow {
				slow(t)
			}
			files := fixture.Files{
				"package.json":      fmt.Sprintf(`{"scripts": {"test": %q}, "devDependencies": {%s}}`, runner.script, runner.packages),
				"fare.js":           fmt.Sprintf(fares, 4),
				"test/fare.test.js": runner.source,
			}
			mended := files.With(fixture.Files{"fare.js": fmt.Sprintf(fares, 5)})
			r := javascriptUser(t, files).gate(files, mended).exits(0).result()
			assert.Equal(t, contracts.Verified, r.Outcome)
			assert.Equal(t, contracts.Counts{Failed: 2, Skipped: 1}, r.Tests.Before)
			assert.Equal(t, contracts.Counts{Passed: 1, Failed: 1, Skipped: 1}, r.Tests.After)
			assert.Contains(t, r.Fixed, "test/fare.test.js > adult"+runner.fixed)
			missed := []int{2, 3}
			if runner.byFile {
				missed = []int{3}
			}
			want := contracts.Coverage{Changed: 3, Run: 3 - len(missed), Missed: []contracts.FileLines{{Path: "fare.js", Lines: missed}}}
			assert.Equal(t, &want, r.Coverage)
		})
	}
}

func TestJavaScriptCoverageFollowsABuildIntoAChildProcess(t *testing.T) {
	files := fixture.Files{
		".gitignore":   "built.js\n",
		"package.json": `{"scripts": {"prepare": "cp fare.js built.js", "test": "node --test"}}`,
		"fare.js":      "console.log(4);\nif (process.argv[2]) console.log(2);\n",
		"fare.test.js": `const { execFileSync } = require("node:child_process");
const fare = () => Number(execFileSync(process.execPath, ["built.js"], { env: {} }));
require("node:test")("fare", () => require("node:assert").equal(fare(), 5));
`,
	}
	mended := files.With(fixture.Files{"fare.js": "console.log(5);\nif (process.argv[2])\n  console.log(3);\n"})
	r := javascriptUser(t, files).gate(files, mended).exits(0).result()
	assert.Equal(t, &contracts.Coverage{Changed: 3, Run: 2, Missed: []contracts.FileLines{{Path: "fare.js", Lines: []int{3}}}}, r.Coverage)
}

func TestNoLineIsMissedBecauseProbesBrokeItsTest(t *testing.T) {
	files := fixture.Files{
		"package.json": `{"scripts": {"test": "node --test"}}`,
		"fare.js":      "exports.adult = () => 2 + 3;\n",
		"fare.test.js": `const assert = require("node:assert");
const { adult } = require("./fare");
require("node:test")("is small enough to inline", () => { assert.ok(String(adult).length < 20); assert.equal(adult(), 5); });
`,
	}
	r := javascriptUser(t, files).gate(files, edited(t, files, "fare.js", "2 + 3", "5")).exits(0).result()
	assert.Nil(t, r.Coverage)
}

// packDependencies makes two archives, one whose install script writes its code and one whose script fails as a download would.
const packDependencies = `cd "$HOME"; mkdir -p package "$OLDPWD/archives"
pack() {
	printf '{"name": "%s", "version": "1.0.0", "scripts": {"postinstall": "%s"}}' "$1" "$2" > package/package.json
	tar czf "$OLDPWD/archives/$1.tgz" package
}
pack made 'echo module.exports = 2 > index.js'
pack browser 'echo getaddrinfo ENOTFOUND; exit 1'`

// builtWorkspace has a package that must be built before another's test can load it.
func builtWorkspace(manager, link string) fixture.Files {
	return fixture.Files{
		".gitignore":          "node_modules\ndist\n",
		"pnpm-workspace.yaml": "packages: [app, fare]\n",
		"package.json":        fmt.Sprintf(`{"name": "top", "private": true, "packageManager": %q, "workspaces": ["app", "fare"]}`, manager),
		"fare/package.json":   `{"name": "fare", "version": "1.0.0", "main": "dist/fare.js", "scripts": {"build": "node build.js"}}`,
		"fare/build.js": `const fs = require('fs');
fs.mkdirSync('dist');
fs.writeFileSync('dist/fare.js', fs.readFileSync('fare.js'));
`,
		"fare/fare.js": "module.exports = 5;\n",
		"app/package.json": fmt.Sprintf(`{"name": "app", "version": "1.0.0", "scripts": {"test": "node --test"}, "dependencies":
			{"fare": %q, "is-number": "7.0.0", "made": "file:../archives/made.tgz", "browser": "file:../archives/browser.tgz"}}`, link),
		"app/app.test.js": `const assert = require("node:assert");
const test = require("node:test");
test("fetched", () => assert.ok(require("is-number")(require("made"))));
test("built", () => assert.equal(require("fare"), 5));
`,
	}
}

func TestEachPackageManagerInstallsAndBuildsAWorkspace(t *testing.T) {
	links := map[string]string{"npm": "1.0.0", "pnpm@10.12.1": "workspace:*", "yarn@1.22.22": "1.0.0", "yarn@4.9.1": "workspace:*"}
	for manager, link := range links {
		t.Run(manager, func(t *testing.T) {
			files := builtWorkspace(manager, link)
			if manager == "npm" {
				delete(files, "pnpm-workspace.yaml")
			}
			sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
				u := newUser(t, files)
				u.needs("typescript", "npm --version; "+packDependencies)
				// A cache of its own makes the manager run under this sandbox.
				u.env = append(u.env, "XDG_CACHE_HOME="+t.TempDir())
				// A manager that ran any of these would fail.
				broken := edited(t, files, "fare/fare.js", "5", "6").With(fixture.Files{
					"trap.cjs": "process.exit(9);\n", ".pnpmfile.cjs": "process.exit(9);\n",
					".yarnrc": "yarn-path ./trap.cjs\n", ".yarnrc.yml": "yarnPath: trap.cjs\nplugins: [trap.cjs]\n",
					"fare/package.json": `{"name": "fare", "version": "1.0.0", "main": "dist/fare.js", "scripts": {"build": "node build.js"},
						"dependencies": {"is-number": "7.0.0"}}`,
				})
				r := u.gate(files, withoutRepeats(broken), "--sandbox", string(box.Kind)).exits(1).result()
				assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.Before)
				assert.Equal(t, []string{"app/app.test.js > built"}, regressedTests(r))
			})
		})
	}
}

func TestABorrowedWorkspaceResolvesToTheJudgedTree(t *testing.T) {
	files := fixture.Files{
		".gitignore":    "node_modules\n",
		"package.json":  `{"workspaces": ["fare"], "scripts": {"test": "node --test"}, "dependencies": {"unpublished-plugin": "1.0.0"}}`,
		"fare/index.js": "module.exports = 5;\n", "fare/package.json": `{"name": "fare"}`,
		"fare.test.js": "require('node:test')('fare', () => require('node:assert').equal(require('unpublished-plugin'), 5));\n",
	}
	sandboxtest.Each(t, func(t *testing.T, box sandbox.Sandbox) {
		u := newUser(t, files)
		u.needs("typescript", `npm --version; mkdir -p node_modules/unpublished-plugin; ln -s "$PWD/fare" node_modules/fare
			echo 'module.exports = require("fare");' > node_modules/unpublished-plugin/index.js`)
		r := u.gate(files, withoutRepeats(edited(t, files, "fare/index.js", "5", "6")), "--sandbox", string(box.Kind)).exits(1).result()
		assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
		assert.Equal(t, []string{"fare.test.js > fare"}, regressedTests(r))
	})
}

func TestALifecycleScriptRunsAndItsFailureCounts(t *testing.T) {
	files := fixture.Files{
		".gitignore":   "fare.js\n",
		"package.json": `{"scripts": {"prepare": "node write.js", "test": "node --test"}}`,
		"write.js":     "require('fs').writeFileSync('fare.js', 'module.exports = 5;');\n",
		"fare.test.js": "require('node:test')('fare', () => require('node:assert').equal(require('./fare'), 5));\n",
	}
	gate := javascriptUser(t, files).gate(files, files.With(fixture.Files{"write.js": files["write.js"] + "process.exit(2);\n"})).exits(1)
	assert.Equal(t, contracts.Counts{Passed: 1}, gate.result().Tests.Before)
	assert.Contains(t, gate.stdout.String(), "the build fails at `node write.js`")
}

func TestEslintRejectsOnlyOnThePathsThatCIChecks(t *testing.T) {
	slow(t)
	files := fixture.Files{
		".github/workflows/ci.yml": "on: push\njobs:\n  ci:\n    runs-on: ubuntu-latest\n    steps:\n      - run: npm run lint\n",
		"package.json": `{"type": "module", "scripts": {"lint": "eslint src --max-warnings 0", "test": "node --test"},
			"devDependencies": {"eslint": "^9.0.0"}}`,
		"eslint.config.js": `export default [{ rules: { "no-var": "warn" } }];`,
		"src/fare.js":      "export const adult = 5;\n",
		"fare.test.js":     "import test from 'node:test';\nimport './src/fare.js';\ntest('loads', () => {});\n",
	}
	u := javascriptUser(t, files)
	u.gate(files, files.With(fixture.Files{"tools/old.js": "export var one = 1;\n"})).exits(0)
	assert.Contains(t, u.gate(files, edited(t, files, "src/fare.js", "const", "var")).exits(1).stdout.String(), "no-var")
}
