// Package alias keeps a change's new import aliases when the rest of a test runner's settings are put back.
//
// Suppose that a change maps "@" to the folder src in vite.config.js, and imports "@/floor" in its code. The base's tests
// could not even load that code under the base's settings. So [Graft] gives them the base's settings and that one alias.
// An alias that could send an old import somewhere else, such as to a fake, is not kept.
//
// An alias is read from the file's tokens and written anew, so none of the change's code comes with it.
package alias

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// Alias sends some imports to a place in the project.
type Alias struct {
	// Key is the start of an import. If IsPattern is set, it is a regular expression.
	Key       string
	IsPattern bool
	// Target is as the settings have it. If IsRelative is set, it follows the folder of the settings.
	Target     string
	IsRelative bool
}

// Prefix returns a text with which every import that the alias takes starts. It is "" if there is no such text.
func (a Alias) Prefix() string {
	if !a.IsPattern {
		return a.Key
	}
	unanchored, isAnchored := strings.CutPrefix(a.Key, "^")
	pattern, err := regexp.Compile(unanchored)
	if err != nil || !isAnchored || strings.Contains(a.Key, "|") {
		return ""
	}
	prefix, _ := pattern.LiteralPrefix()
	return prefix
}

// Takes reports whether the alias may apply to an import.
func (a Alias) Takes(specifier string) bool {
	if a.IsPattern {
		pattern, err := regexp.Compile(a.Key)
		return err != nil || pattern.MatchString(specifier)
	}
	return specifier == a.Key || strings.HasPrefix(specifier, strings.TrimSuffix(a.Key, "/")+"/")
}

// NamesNoModule reports whether Node.js could resolve none of the imports that an alias takes. The name of a
// package starts neither with ~ nor with $, and a scope is never empty.
func NamesNoModule(a Alias) bool {
	prefix := a.Prefix()
	isBareScope := prefix == "@" && !a.IsPattern
	return isBareScope || strings.HasPrefix(prefix, "@/") || strings.HasPrefix(prefix, "~") || strings.HasPrefix(prefix, "$")
}

// Runner is the code that adds aliases to one runner's settings. It sees those as settings, and the aliases as added.
// The runners take the first alias that matches, so the old ones come first.
type Runner string

// The runners.
const (
	Vite Runner = `const old = settings.resolve?.alias ?? [];
  const listed = Array.isArray(old) ? old : Object.entries(old).map(([find, replacement]) => ({ find, replacement }));
  const more = added.map((alias) => ({
    find: alias.IsPattern ? new RegExp(alias.Key) : alias.Key,
    replacement: (alias.IsRelative ? __dirname + "/" : "") + alias.Target,
  }));
  return { ...settings, resolve: { ...settings.resolve, alias: [...listed, ...more] } };`
	Jest Runner = `const moduleNameMapper = { ...settings.moduleNameMapper };
  for (const alias of added) moduleNameMapper[alias.Key] ??= (alias.IsRelative ? "<rootDir>/" : "") + alias.Target;
  return { ...settings, moduleNameMapper };`
)

const wrapper = `// @ts-nocheck
%s
%s async (...args) => {
  const settings = await (typeof pawlSettings === "function" ? pawlSettings(...args) : pawlSettings);
  const added = %s;
  %s
};
`

// Graft returns their settings, with those of our aliases that they lack and that are harmless.
// It reports false if there are none. Their file is empty if they have none.
func Graft(runner Runner, ours, theirs *syntax.File, isHarmless func(Alias) bool) (text string, isGrafted bool) {
	old := read(theirs)
	added := lists.Only(read(ours), func(a Alias) bool {
		isOld := slices.ContainsFunc(old, func(known Alias) bool { return known.Key == a.Key })
		return !isOld && isHarmless(a)
	})
	exporter := theirs
	if len(theirs.Tokens) == 0 {
		exporter = ours
	}
	start, end := findExport(exporter)
	if len(added) == 0 || start == end {
		return "", false
	}
	settings := "const pawlSettings = {};"
	if exporter == theirs {
		settings = theirs.Replace(start, end, "const pawlSettings =")
	}
	encoded, _ := json.Marshal(added) // This is plain data, which can always be encoded.
	return fmt.Sprintf(wrapper, settings, exporter.Between(start, end), encoded, runner), true
}

// findExport returns the indexes of the tokens that export a file's settings. They are equal if there are none.
func findExport(file *syntax.File) (start, end int) {
	for _, s := range file.Statements {
		for _, words := range []string{"export default", "module . exports ="} {
			end = s.Start + len(strings.Fields(words))
			if end < s.End && syntax.Joined(file.Tokens[s.Start:end]) == words {
				return s.Start, end
			}
		}
	}
	return 0, 0
}

// GraftMapper is Graft for the value of jest's moduleNameMapper in JSON. It returns nil if there is nothing to add.
func GraftMapper(ours, theirs map[string]any, isHarmless func(Alias) bool) map[string]any {
	grafted := map[string]any{}
	for key, target := range ours {
		if isHarmless(Alias{Key: key, IsPattern: true}) && !overlapsAny(key, theirs) {
			grafted[key] = target
		}
	}
	if len(grafted) == 0 {
		return nil
	}
	maps.Copy(grafted, theirs)
	return grafted
}

// overlapsAny reports whether a pattern starts as another does. A map has no order that could let the older one win.
func overlapsAny(key string, others map[string]any) bool {
	prefix := Alias{Key: key, IsPattern: true}.Prefix()
	for other := range others {
		otherPrefix := Alias{Key: other, IsPattern: true}.Prefix()
		if otherPrefix != "" && (strings.HasPrefix(prefix, otherPrefix) || strings.HasPrefix(otherPrefix, prefix)) {
			return true
		}
	}
	return false
}
