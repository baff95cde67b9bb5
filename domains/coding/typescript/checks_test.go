package typescript

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// summary returns a line for each check.
func summary(found []contracts.Check) (lines []string) {
	for _, c := range found {
		line := fmt.Sprintf("%s %s: %s", c.Dir, c.ID, c.Command[2])
		if c.Unenforced {
			line += " (unenforced)"
		}
		lines = append(lines, line)
	}
	return lines
}

func TestEveryCommandOfTheTestScriptIsKept(t *testing.T) {
	others := `"preunit": "node gen.js", "unit": "jest -w 2", "part:b": "node b.js", "part:a": "node a.js", "loop": "npm run loop"`
	for script, want := range map[string]string{
		"vitest run --bail 1":                     "vitest: vitest run --bail 1",
		"node --test && node smoke.js":            "node-test: node --test && node smoke.js",
		"npm run -s unit -- --ci 'a b'":           "jest: node gen.js && jest -w 2 --ci 'a b'",
		"yarn unit --ci":                          "jest: node gen.js && jest -w 2 --ci",
		"cross-env TZ=UTC npm run part:a; ava":    "npm-test: (export TZ=UTC && node a.js) && ava",
		"run-s part:* && pnpm run '/^part:a/'":    "npm-test: node b.js && node a.js && node a.js",
		"c8 --100 npm run unit":                   "jest: c8 --100 sh -c 'node gen.js && jest -w 2'",
		"nyc --reporter lcov mocha":               "mocha: nyc --reporter lcov mocha",
		"cd lib && tape *.js | faucet":            "npm-test: (cd lib && (tape *.js | faucet))",
		"rm -r out; node test/jest.js":            "npm-test: (rm -r out || true) && node test/jest.js",
		"node serve.js & mocha":                   "npm-test: eval 'node serve.js & mocha'",
		"npm run unit --mode=x":                   "npm-test: npm run unit --mode=x",
		"node node_modules/jest/bin/jest.js":      "jest: node node_modules/jest/bin/jest.js",
		"node a.js $npm_package_name":             "npm-test: (export npm_package_name=shop && node a.js $npm_package_name)",
		"npm run loop":                            "npm-test: npm run loop",
		"[ -f a ] && node a.js || node --test b/": "npm-test: ([ -f a ] && node a.js || node --test b/)",
	} {
		files := fixture.Files{"package.json": fmt.Sprintf("\ufeff{\r\n\"name\": \"shop\", \"scripts\": {\"test\": %q, %s}}", script, others)}
		found := checks(files.Tree())
		require.Equal(t, []string{". " + want}, summary(found), script)
		assert.Equal(t, found[0].Command[2], joined(split(".", found[0].Command[2])), "a check's command comes apart as it was put together")
	}
}

func workflow(commands ...string) string {
	return "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: " + strings.Join(commands, "\n      - run: ") + "\n"
}

const ci = ".github/workflows/ci.yml"

func TestAProjectWithNoTestScriptIsTestedAsItsCIDoes(t *testing.T) {
	files := fixture.Files{
		"package.json": `{"scripts": {"test:unit": "vitest run", "test:watch": "vitest",
			"test:cov": "vitest run --coverage", "test:cli": "sh cli.sh"}}`,
	}
	assert.Equal(t, []string{". vitest: vitest run && sh cli.sh"}, summary(checks(files.Tree())))
	files[ci] = workflow("npm ci", "npm run test:cov", "npm publish")
	assert.Equal(t, []string{". vitest: vitest run --coverage"}, summary(checks(files.Tree())))
}

func TestLintersRejectOnlyWhereTheProjectEnforcesThem(t *testing.T) {
	const types = "--pretty false --listFiles"
	files := fixture.Files{
		"package.json": `{"devDependencies": {"eslint": "9", "typescript": "5"},
			"scripts": {"test": "mocha", "lint": "eslint --fix -f unix src",
				"all": "eslint lib && prettier -c . && tsc --noEmit -p test && mocha"}}`,
		"tsconfig.json": "{}", "eslint.config.js": "", ci: workflow("npm test"),
	}
	assert.Equal(t, []string{
		". tsc: tsc --noEmit " + types + " (unenforced)", ". eslint: eslint src --format=json (unenforced)", ". mocha: mocha",
	}, summary(checks(files.Tree())))

	delete(files, ci)
	assert.NotContains(t, fmt.Sprint(summary(checks(files.Tree()))), "unenforced", "with no CI, a tool's configuration enforces it")

	files[ci] = workflow("npm run lint", "npx tsc -b")
	assert.Equal(t, []string{
		". tsc: tsc -b --force " + types, ". eslint: eslint src --format=json", ". mocha: mocha",
	}, summary(checks(files.Tree())))

	files[ci] = workflow("npm test")
	found, err := configure(files.Tree(), contracts.Recipe{Dir: ".", Test: "npm run all"})
	require.NoError(t, err)
	assert.Equal(t, []string{
		". tsc: tsc --noEmit -p test " + types, ". eslint: eslint lib --format=json", ". lint: prettier -c .", ". mocha: mocha",
	}, summary(found))

	_, err = configure(files.Tree(), contracts.Recipe{Dir: ".", Tags: []string{"a"}})
	assert.ErrorContains(t, err, "tags mean nothing")
}

func workspace(test string) fixture.Files {
	return fixture.Files{
		"package.json":     fmt.Sprintf(`{"workspaces": ["p/*"], "scripts": {"test": %q, "prepare": "husky && node gen.js"}}`, test),
		"p/a/package.json": `{"name": "a", "dependencies": {"b": "1"}, "scripts": {"test": "jest", "build": "rollup"}}`,
		"p/b/package.json": `{"name": "b", "main": "dist/b.js", "scripts": {"test": "mocha", "build": "tsc"}}`,
	}
}

func TestAWorkspacesTestScriptReachesItsMembers(t *testing.T) {
	both := []string{"p/a jest: jest", "p/b mocha: mocha"}
	for script, want := range map[string][]string{
		"":                                 both,
		"npm test --workspaces":            both,
		"pnpm -r test":                     both,
		"turbo run test":                   both,
		"yarn workspaces foreach run test": both,
		"pnpm --filter b test":             both[1:],
		"vitest":                           {". vitest: vitest"},
		"node gen.js && npm test -w a -w b": {`. mocha: node gen.js && (cd p/b && export PATH="$PWD/node_modules/.bin:$PATH" && mocha) && ` +
			`(cd p/a && export PATH="$PWD/node_modules/.bin:$PATH" && jest)`},
	} {
		assert.Equal(t, want, summary(checks(workspace(script).Tree())), script)
	}
}

func TestAShowcaseWithinAPackageIsNoProject(t *testing.T) {
	const tested = `{"scripts": {"test": "mocha"}}`
	files := fixture.Files{
		"package.json": tested, "server/package.json": tested, "smoke-test/package.json": tested,
		"src/package.json": `{"type": "module"}`, "src/a.test.js": "",
	}
	assert.Equal(t, []string{". mocha: mocha", "server mocha: mocha"}, summary(checks(files.Tree())))
}

func TestOnlyWhatTheTestsNeedIsBuilt(t *testing.T) {
	built := func(files fixture.Files) (texts []string) {
		for _, s := range readProject(files.Tree(), ".").buildSteps() {
			texts = append(texts, s.dir+": "+s.text)
		}
		return texts
	}
	assert.Equal(t, []string{"p/b: tsc", ".: node gen.js"}, built(workspace("")))

	single := fixture.Files{"package.json": `{"name": "a", "main": "dist/a.js", "scripts": {"test": "mocha", "build": "tsc"}}`, "src/a.ts": ""}
	assert.Empty(t, built(single.With(fixture.Files{"test/a.js": `require("../src/a")`})))
	assert.Equal(t, []string{".: tsc"}, built(single.With(fixture.Files{"test/a.js": `require("../dist/a.js")`})))
	assert.Equal(t, []string{".: tsc"}, built(single.With(fixture.Files{"test/a.js": `import a from "a"`})))
	assert.Equal(t, []string{".: tsc"}, built(single.With(fixture.Files{ci: workflow("npm run build", "npm test")})))
	assert.Empty(t, built(single.With(fixture.Files{ci: workflow("npm test", "npm run build")})))
}
