package typescript

import (
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

var settingsFiles = []string{
	"jest.config.*", "jest.setup.*", "vitest.*.*", "vite.config.*", "setupTests.*", ".mocharc*", "ava.config.*", ".taprc", ".c8rc*", ".nycrc*",
	"eslint.config.*", ".eslintrc*", ".eslintignore", "eslint-suppressions.json", ".npmrc",
}

func settings(name string, into, from []byte) ([]byte, bool) {
	switch {
	case strings.Contains("/"+name, "/node_modules/"):
		return from, true
	case from == nil && language.Named(name, "package.json", "tsconfig*.json"):
		return into, true
	case language.Named(name, "package.json"):
		keys := []string{"jest", "mocha", "ava", "eslintConfig", "tap", "c8", "nyc", "xo", "eslintIgnore", "scripts.pretest"}
		// A script that is new runs in no check of the base's.
		for script := range parseManifest(string(from)).Scripts {
			keys = append(keys, "scripts."+strings.NewReplacer(".", "?", "[", "?", `\`, "?").Replace(script))
		}
		return language.JSON.Graft(into, from, keys...), true
	case language.Named(name, "tsconfig*.json"):
		return language.JSON.Graft(into, from, "include", "exclude", "files", "references", "extends", "compilerOptions.strict*", "compilerOptions.no[A-DF-Z]*",
			"compilerOptions.checkJs", "compilerOptions.allowUn*", "compilerOptions.suppress*", "compilerOptions.useUnknownInCatchVariables", "compilerOptions.exactOptional*"), true
	default:
		return from, language.Named(name, settingsFiles...)
	}
}
