package typescript

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

// described returns each step's folder and shell text.
func described(steps []step) (lines []string) {
	for _, s := range steps {
		lines = append(lines, s.dir+": "+s.String())
	}
	return lines
}

func TestAScriptComesApartIntoStepsThatRunAlone(t *testing.T) {
	for script, want := range map[string][]string{
		"":                               nil,
		"tsc && jest\r\nava":             {".: tsc", ".: jest", ".: ava"},
		"cd app && tsc && jest":          {"app: (cd app && tsc)", "app: (cd app && jest)"},
		"(cd app && tsc) && jest":        {"app: (cd app && tsc)", ".: jest"},
		"tsc; export TZ=UTC; jest":       {".: tsc", ".: (export TZ=UTC && jest)"},
		"set -e; . ./env.sh; jest":       {".: (set -e && . ./env.sh && jest)"},
		"mkdir out; jest; rm out":        {".: (mkdir out || true)", ".: jest", ".: rm out"},
		"jest || ava":                    {".: (jest || ava)"},
		"test -d out && jest":            {".: (test -d out && jest)"},
		"jest; exit $?":                  {".: eval 'jest; exit $?'"},
		"sh -c 'tsc && jest'":            {".: tsc", ".: jest"},
		`sh -c "tsc && $RUNNER"`:         {`.: sh -c "tsc && $RUNNER"`},
		"TZ=UTC sh -c 'tsc && jest'":     {".: (export TZ=UTC && tsc)", ".: (export TZ=UTC && jest)"},
		"sh -c 'tsc && jest' > jest.log": {".: sh -c 'tsc && jest' > jest.log"},
		"jest 'unclosed":                 {`.: sh -c 'jest '\''unclosed'`},
	} {
		assert.Equal(t, want, described(split(".", script)), script)
	}
}

func TestACallToAScriptIsReplacedByItsSteps(t *testing.T) {
	files := fixture.Files{
		"package.json": `{"config": {"port": 80}, "scripts": {
			"preunit": "gen", "unit": "jest", "postunit": "tidy", "serve": "serve $npm_package_config_port", "e2e:b": "b", "e2e:a": "a"}}`,
		"app/package.json": `{"scripts": {"test": "ava"}}`,
	}
	p := readProject(files.Tree(), ".")
	for script, want := range map[string][]string{
		"npm run unit -- --ci":       {".: gen", ".: jest --ci", ".: tidy"},
		"node --run unit":            {".: jest"},
		"npm run serve":              {".: (export npm_package_config_port=80 && serve $npm_package_config_port)"},
		"run-p --silent 'e2e:* --x'": {".: b --x", ".: a --x"},
		"cd app && npm t":            {`app: (cd app && export PATH="$PWD/node_modules/.bin:$PATH" && ava)`},
		"npm --prefix app test":      {`app: (cd app && export PATH="$PWD/node_modules/.bin:$PATH" && ava)`},

		// What Pawl does not understand is left to the project's own tool.
		"npm run missing":            {".: npm run missing"},
		"npm install":                {".: npm install"},
		"run-s --race unit":          {".: run-s --race unit"},
		"pnpm --filter '!docs' unit": {".: pnpm --filter '!docs' unit"},
	} {
		assert.Equal(t, want, described(p.expand(script)), script)
	}
}

func TestWhichRunnerAStepNames(t *testing.T) {
	for script, want := range map[string]string{
		"npx vitest run":                "vitest",
		"pnpm exec jest":                "jest",
		"./node_modules/.bin/_mocha":    "mocha",
		"node node_modules/ava/ava.mjs": "ava",
		"tsx --test":                    "node-test",
		"c8 node --test":                "node-test",
		"nyc sh -c 'tsc && tap'":        "tap",
		"node scripts/jest.js":          "",
		"eslint jest":                   "",
		"deno --test":                   "",
	} {
		assert.Equal(t, want, firstRunner(split(".", script)), script)
	}
}
