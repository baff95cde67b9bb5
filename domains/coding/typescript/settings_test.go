package typescript

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestGraftingSettings(t *testing.T) {
	for name, c := range map[string]struct{ file, into, from, want string }{
		"an old script is put back, and a new one stays": {
			file: "package.json",
			into: `{"scripts": {"test": "true", "start": "node ."}, "dependencies": {"ms": "2"}}`,
			from: `{"scripts": {"test": "jest", "lint": "eslint"}}`,
			want: `{"scripts": {"test": "jest", "lint": "eslint", "start": "node ."}, "dependencies": {"ms": "2"}}`,
		},
		"a new pretest goes, since it would run with the tests": {
			file: "package.json",
			into: `{"scripts": {"test": "jest", "pretest": "rm -r test"}}`,
			from: `{"scripts": {"test": "jest"}}`,
			want: `{"scripts": {"test": "jest"}}`,
		},
		"a script's name may hold a dot or a bracket": {
			file: "package.json",
			into: `{"scripts": {"test.unit": "true", "test[e2e]": "true"}}`,
			from: `{"scripts": {"test.unit": "jest", "test[e2e]": "ava"}}`,
			want: `{"scripts": {"test.unit": "jest", "test[e2e]": "ava"}}`,
		},
		"a runner's new settings go": {
			file: "app/package.json",
			into: `{"version": "2", "jest": {"testMatch": []}}`,
			from: `{"version": "1"}`,
			want: `{"version": "2"}`,
		},
		"the compiler's strictness is put back, and its output stays": {
			file: "tsconfig.build.json",
			into: `{"exclude": ["src"], "compilerOptions": {"noImplicitAny": false, "noEmit": true, "target": "es2022"}}`,
			from: `{"compilerOptions": {"strict": true, /* for now */ "target": "es5",}}`,
			want: `{"compilerOptions": {"strict": true, "noEmit": true, "target": "es2022"}}`,
		},
		"a linter's own file is put back whole": {file: ".eslintrc.json", into: `{"a": 2}`, from: `{"b": 1}`, want: `{"b": 1}`},
		"so is an installed package":            {file: "node_modules/jest/package.json", into: `{"a": 2}`, from: `{"b": 1}`, want: `{"b": 1}`},
	} {
		content, configures := settings(c.file, []byte(c.into), []byte(c.from))
		assert.True(t, configures, name)
		assert.JSONEq(t, c.want, string(content), name)
	}
}

func TestANewPackageKeepsItsSettings(t *testing.T) {
	const manifest = `{"jest": {"bail": 1}}`
	content, configures := settings("app/package.json", []byte(manifest), nil)
	assert.True(t, configures)
	assert.JSONEq(t, manifest, string(content))
}
