package typescript

import (
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

var (
	// settingsFiles hold nothing but the settings of a runner, a linter or the package manager.
	settingsFiles = []string{
		"jest.config.*", "jest.setup.*", "vitest.*.*", "vite.config.*", "setupTests.*", ".mocharc*", "ava.config.*", ".taprc",
		".c8rc*", ".nycrc*", "eslint.config.*", ".eslintrc*", ".eslintignore", "eslint-suppressions.json", ".npmrc",
	}
	// manifestSettings are the keys of package.json that do the same.
	manifestSettings = []string{"jest", "mocha", "ava", "eslintConfig", "tap", "c8", "nyc", "xo", "eslintIgnore", "scripts.pretest"}
	// compilerSettings are the keys of tsconfig.json that decide which files are checked, and how strictly.
	// The glob for the options that start with "no" leaves out noEmit, which only concerns the output.
	compilerSettings = []string{
		"include", "exclude", "files", "references", "extends",
		"compilerOptions.strict*", "compilerOptions.no[A-DF-Z]*", "compilerOptions.checkJs", "compilerOptions.allowUn*",
		"compilerOptions.suppress*", "compilerOptions.useUnknownInCatchVariables", "compilerOptions.exactOptional*",
	}
)

// settings implements language.Language.Settings.
func settings(name string, into, from []byte) ([]byte, bool) {
	switch {
	case inModules(name):
		return from, true
	case from == nil && language.Named(name, "package.json", "tsconfig*.json"):
		return into, true
	case language.Named(name, "package.json"):
		keys := slices.Concat(manifestSettings, scriptKeys(from))
		return language.JSON.Graft(into, from, keys...), true
	case language.Named(name, "tsconfig*.json"):
		return language.JSON.Graft(into, from, compilerSettings...), true
	default:
		return from, language.Named(name, settingsFiles...)
	}
}

// scriptKeys returns a key for each script of a package.json. A script that only the other version has can stay, since no check runs it.
func scriptKeys(content []byte) (keys []string) {
	// These characters mean something in a key, so a wildcard stands for each.
	asGlob := strings.NewReplacer(".", "?", "[", "?", `\`, "?")
	for script := range parseManifest(string(content)).Scripts {
		keys = append(keys, "scripts."+asGlob.Replace(script))
	}
	return keys
}
