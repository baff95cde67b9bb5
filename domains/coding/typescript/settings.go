package typescript

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/domains/coding/typescript/alias"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

var (
	// settingsFiles hold nothing but the settings of a runner, a linter or the package manager.
	settingsFiles = []string{
		"jest.setup.*", "vitest.*.*", "setupTests.*", ".mocharc*", "ava.config.*", ".taprc",
		".c8rc*", ".nycrc*", "eslint.config.*", ".eslintrc*", ".eslintignore", "eslint-suppressions.json", ".npmrc",
	}
	// manifestSettings are the keys of package.json that do the same.
	manifestSettings = []string{"jest", "mocha", "ava", "eslintConfig", "tap", "c8", "nyc", "xo", "eslintIgnore", "scripts.pretest"}
)

// settings implements language.Language.Settings.
func settings(name string, into, from []byte) ([]byte, bool) {
	// These take more aliases from tsconfig.json, which are not seen here, and which a new one could displace.
	takesCompilerPaths := bytes.Contains(from, []byte("tsconfig-paths")) || bytes.Contains(from, []byte("pathsToModuleNameMapper"))
	return graftSettings(name, into, from, func(a alias.Alias) bool { return alias.NamesNoModule(a) && !takesCompilerPaths })
}

// settingsFrom implements language.Language.SettingsFrom. It also keeps an alias of any other name that the tree never imports.
func settingsFrom(tree domain.Files, name string, into, from []byte) ([]byte, bool) {
	return graftSettings(name, into, from, func(a alias.Alias) bool { return !mayRedirect(a, tree) })
}

// mayRedirect reports whether an alias could take one of a tree's imports.
func mayRedirect(a alias.Alias, tree domain.Files) bool {
	prefix := a.Prefix()
	if prefix == "" || strings.HasPrefix(prefix, ".") || strings.HasPrefix(prefix, "/") {
		return true
	}
	mentioning, err := tree.Containing(prefix)
	if err != nil {
		return true
	}
	isTaken := func(found []string) bool { return a.Takes(found[1]) }
	return slices.ContainsFunc(mentioning, func(name string) bool {
		return !language.Named(name, "*.md", "*.json") && slices.ContainsFunc(specifiers.FindAllStringSubmatch(tree.Text(name), -1), isTaken)
	})
}

// graftSettings gives our file their settings. Of the import aliases that only we have, it keeps those that are harmless.
func graftSettings(name string, into, from []byte, isHarmless func(alias.Alias) bool) ([]byte, bool) {
	switch {
	case inModules(name):
		return from, true
	case from == nil && language.Named(name, "package.json", "tsconfig*.json"):
		return into, true
	case language.Named(name, "package.json"):
		keys := slices.Concat(manifestSettings, scriptKeys(from))
		return language.JSON.Graft(into, withOurMapper(into, from, "jest", isHarmless), keys...), true
	case language.Named(name, "tsconfig*.json"):
		return graftCompilerSettings(into, from), true
	case language.Named(name, "jest.config.json"):
		return withOurMapper(into, from, "", isHarmless), true
	case language.Named(name, "jest.config.*"):
		return withOurAliases(alias.Jest, into, from, isHarmless), true
	case language.Named(name, "vite.config.*", "vitest.config.*"):
		return withOurAliases(alias.Vite, into, from, isHarmless), true
	default:
		return from, language.Named(name, settingsFiles...)
	}
}

// withOurAliases returns their version of settings that are written as code, with our harmless aliases.
func withOurAliases(runner alias.Runner, into, from []byte, isHarmless func(alias.Alias) bool) []byte {
	text, isGrafted := alias.Graft(runner, grammar.Parse(string(into)), grammar.Parse(string(from)), isHarmless)
	if !isGrafted {
		return from
	}
	return []byte(text)
}

// withOurMapper does the same for jest's settings in JSON. They lie under a key, or at the top if that is "".
func withOurMapper(into, from []byte, key string, isHarmless func(alias.Alias) bool) []byte {
	ours := language.Table{}
	theirs := language.Table{}
	if language.JSON.Decode(string(into), &ours) != nil || (from != nil && language.JSON.Decode(string(from), &theirs) != nil) {
		return from
	}
	const mapperKey = "moduleNameMapper"
	mapper := alias.GraftMapper(tableAt(tableAt(ours, key), mapperKey), tableAt(tableAt(theirs, key), mapperKey), isHarmless)
	if mapper == nil || theirs == nil {
		return from
	}
	jest := tableAt(theirs, key)
	jest[mapperKey] = mapper
	if key != "" {
		theirs[key] = jest
	}
	return []byte(asJSON(theirs))
}

// tableAt returns the table under a key, or an empty one. With no key, it returns the table itself.
func tableAt(table language.Table, key string) language.Table {
	if key == "" {
		return table
	}
	if inner, isTable := table[key].(language.Table); isTable {
		return inner
	}
	return language.Table{}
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
