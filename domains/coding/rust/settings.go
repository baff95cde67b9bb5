package rust

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/semver"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// manifestSettings are the keys of Cargo.toml that decide which tests and lints run, and how.
var manifestSettings = []string{
	"test", "lints", "workspace.lints", "package.autotests", "lib.test", "lib.doctest", "lib.harness", "profile.test", "profile.dev",
}

// settings implements language.Language.Settings. Of the settings for lints, into keeps those that are no looser than from's.
func settings(name string, into, from []byte) ([]byte, bool) {
	switch {
	case path.Base(name) == "Cargo.toml" && from != nil:
		return language.TOML.Graft(into, amended(from, into, keepStricterLints), manifestSettings...), true
	case language.Named(name, "*clippy.toml"):
		return amended(from, into, keepLaterRust), true
	default:
		return from, language.Named(name, "*rustfmt.toml") || path.Base(path.Dir(name)) == ".cargo"
	}
}

// amended returns their document after a function has given it some of what ours says. The function reports whether it did.
func amended(theirs, ours []byte, amend func(theirs, ours language.Table) bool) []byte {
	theirTable := language.Table{}
	ourTable := language.Table{}
	if cmp.Or(language.TOML.Decode(string(theirs), &theirTable), language.TOML.Decode(string(ours), &ourTable)) != nil {
		return theirs
	}
	if !amend(theirTable, ourTable) {
		return theirs
	}
	text, err := toml.Marshal(theirTable)
	if err != nil {
		return theirs
	}
	return text
}

// keepLaterRust keeps a later minimum version of Rust. That turns lints on, and under the earlier one clippy would object to newer API.
func keepLaterRust(theirs, ours language.Table) bool {
	theirVersion, _ := theirs["msrv"].(string)
	ourVersion, _ := ours["msrv"].(string)
	if theirVersion == "" || semver.Compare("v"+ourVersion, "v"+theirVersion) <= 0 {
		return false
	}
	theirs["msrv"] = ourVersion
	return true
}

func keepStricterLints(theirs, ours language.Table) (isAmended bool) {
	ourWorkspace := tableIn(ours, "workspace")
	theirWorkspace := tableIn(theirs, "workspace")
	// The table stays even if nothing is left in it, since cargo refuses a member that inherits from none.
	if theirWorkspace != nil && ourWorkspace["lints"] != nil {
		theirWorkspace["lints"] = stricterLints(tableIn(theirWorkspace, "lints"), tableIn(ourWorkspace, "lints"))
		isAmended = true
	}
	// A package that inherits its lints may have none of its own.
	inherits := tableIn(ours, "lints")["workspace"] != nil || tableIn(theirs, "lints")["workspace"] != nil
	if ours["lints"] != nil && !inherits {
		theirs["lints"] = stricterLints(tableIn(theirs, "lints"), tableIn(ours, "lints"))
		isAmended = true
	}
	return isAmended
}

func tableIn(table language.Table, key string) language.Table {
	inner, _ := table[key].(language.Table)
	return inner
}

// stricterLints joins two tables of lints by tool, with the stricter setting of each lint.
func stricterLints(theirs, ours language.Table) language.Table {
	joined := language.Table{}
	for _, tool := range keysOfBoth(theirs, ours) {
		lints := language.Table{}
		for _, lint := range keysOfBoth(tableIn(theirs, tool), tableIn(ours, tool)) {
			if setting := stricterSetting(tableIn(theirs, tool)[lint], tableIn(ours, tool)[lint]); setting != nil {
				lints[lint] = setting
			}
		}
		joined[tool] = lints
	}
	return joined
}

func keysOfBoth(a, b language.Table) []string {
	return lists.SortedSet(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b)))
}

// levels are those of a lint, from the loosest to the strictest.
var levels = []any{"allow", "warn", "deny", "forbid"}

// stricterSetting chooses between two settings of one lint, each of which is a level, a table with a level, or nil.
func stricterSetting(theirs, ours any) any {
	rank := func(setting any) int {
		if table, isTable := setting.(language.Table); isTable {
			setting = table["level"]
		}
		level, _ := setting.(string)
		return slices.Index(levels, any(level))
	}
	floor := rank(theirs)
	if theirs == nil {
		// Without a setting, a group or the lint's own default may deny it.
		floor = rank("deny")
	}
	// To declare the names that #[cfg] may use is to tell the compiler about the code, and silences nothing else.
	ourTable, _ := ours.(language.Table)
	if ourTable["check-cfg"] != nil && theirs == nil {
		floor = rank("warn")
	}
	if rank(ours) >= floor {
		return ours
	}
	return theirs
}
