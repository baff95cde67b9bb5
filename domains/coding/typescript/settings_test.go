package typescript

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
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
		"what is stricter stays, and so does how code is found": {
			file: "tsconfig.json",
			into: `{"include": ["src", "types"], "compilerOptions": {"strict": true, "noCheck": true, "paths": {"@/*": ["src/*"]}}}`,
			from: `{"include": ["src", "bin"], "exclude": ["old"], "compilerOptions": {"strict": false, "noImplicitAny": false}}`,
			want: `{"include": ["src", "types", "bin"], "compilerOptions": {"strict": true, "paths": {"@/*": ["src/*"]}}}`,
		},
		"options that moved to another file come back": {
			file: "tsconfig.json",
			into: `{"extends": "./shared.json", "include": ["src"], "compilerOptions": {"jsx": "preserve"}}`,
			from: `{"compilerOptions": {"strict": true, "target": "es2022"}}`,
			want: `{"compilerOptions": {"strict": true, "target": "es2022", "jsx": "preserve"}}`,
		},
		"a new alias stays, and a mapping of a file or a package goes": {
			file: "package.json",
			into: `{"jest": {"bail": 1, "moduleNameMapper": {"^@/(.*)$": "<rootDir>/src/$1", "^./tax$": "./fake", "^@/|ms": "./fake"}}}`,
			from: `{}`,
			want: `{"jest": {"moduleNameMapper": {"^@/(.*)$": "<rootDir>/src/$1"}}}`,
		},
		"an alias that displaces an old one goes": {
			file: "jest.config.json",
			into: `{"moduleNameMapper": {"^@/tax$": "./fake", "^@/(.*)$": "./fakes/$1"}}`,
			from: `{"moduleNameMapper": {"^@/(.*)$": "./src/$1"}}`,
			want: `{"moduleNameMapper": {"^@/(.*)$": "./src/$1"}}`,
		},
		"a linter's own file is put back whole": {file: ".eslintrc.json", into: `{"a": 2}`, from: `{"b": 1}`, want: `{"b": 1}`},
		"so is an installed package":            {file: "node_modules/jest/package.json", into: `{"a": 2}`, from: `{"b": 1}`, want: `{"b": 1}`},
	} {
		content, configures := settings(c.file, []byte(c.into), []byte(c.from))
		assert.True(t, configures, name)
		assert.JSONEq(t, c.want, string(content), name)
	}
}

func TestWhichAliasesAreKeptInCode(t *testing.T) {
	const old = `export default { resolve: { alias: { "~": "/lib" } } };`
	const inSource = `"Target":"src","IsRelative":true`
	for entries, want := range map[string]string{
		`{ "@": path.resolve(__dirname, "./src") }`:                  `[{"Key":"@","IsPattern":false,` + inSource + `}]`,
		`{ $lib: fileURLToPath(new URL("./src", import.meta.url)) }`: `[{"Key":"$lib","IsPattern":false,` + inSource + `}]`,
		`[{ find: /^@\/(.*)/, replacement: join(here, "$1") }]`:      `"IsPattern":true,"Target":"src/$1"`,
		`{ "@": "/src", "./tax": "/fake.js", ms: "/fake.js" }`:       `[{"Key":"@","IsPattern":false,"Target":"/src","IsRelative":false}]`,
		`{ "./tax": "/fake.js" }`:                                    "",
		`{ "~": "/fakes" }`:                                          "",
		`{ "@": chooseFolder() }`:                                    "",
	} {
		ours := `const here = resolve("src"); export default { test: { exclude: ["*"] }, resolve: { alias: ` + entries + ` } };`
		content, _ := settings("vite.config.ts", []byte(ours), []byte(old))
		if want == "" {
			assert.Equal(t, old, string(content), entries)
			continue
		}
		assert.Contains(t, string(content), want, entries)
		assert.Contains(t, string(content), `const pawlSettings = { resolve: { alias: { "~": "/lib" } } };`, entries)
		assert.NotContains(t, string(content), "exclude", entries)
	}
}

func TestAnAliasIsKeptIfTheBaseImportsNothingThroughIt(t *testing.T) {
	base := fixture.Files{"cart.js": `import { tax } from "@shop/tax"; import "#rates"; import "library";`}.Tree()
	for key, isKept := range map[string]bool{"@lib": true, "lib": true, "@": true, "@shop": false, "#rates": false, "./tax": false} {
		content, _ := settingsFrom(base, "vite.config.js", []byte(`export default { resolve: { alias: { "`+key+`": "/src" } } };`), nil)
		assert.Equal(t, isKept, content != nil, key)
	}
}

func TestANewPackageKeepsItsSettings(t *testing.T) {
	const manifest = `{"jest": {"bail": 1}}`
	content, configures := settings("app/package.json", []byte(manifest), nil)
	assert.True(t, configures)
	assert.JSONEq(t, manifest, string(content))
}
