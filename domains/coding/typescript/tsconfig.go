package typescript

import (
	"maps"
	"reflect"
	"slices"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var (
	// lenientOptions are the globs of the compiler's options that hide errors when they are true, and strictOptions of those that show more.
	lenientOptions = []string{"allowUn*", "suppress*", "noCheck", "noStrictGenericChecks"}
	strictOptions  = []string{
		"strict*", "alwaysStrict", "noImplicit*", "noUn*", "noFallthrough*", "noPropertyAccess*",
		"checkJs", "useUnknownInCatchVariables", "exactOptional*",
	}
)

// graftCompilerSettings returns our tsconfig.json, made to check at least the files that theirs does, and at least as strictly.
// What only says how code is found or compiled stays ours, and so does what is stricter, because our code may need either.
func graftCompilerSettings(into, from []byte) []byte {
	var ours, theirs language.Table
	if language.JSON.Decode(string(into), &ours) != nil || language.JSON.Decode(string(from), &theirs) != nil || ours == nil {
		return into
	}
	grafted := maps.Clone(ours)
	graftOptions(grafted, theirs)
	graftFileLists(grafted, theirs)
	copyKey(grafted, theirs, "extends")
	if reflect.DeepEqual(grafted, ours) {
		return into
	}
	return []byte(asJSON(grafted))
}

func graftOptions(ours, theirs language.Table) {
	ourOptions, _ := ours["compilerOptions"].(language.Table)
	theirOptions, _ := theirs["compilerOptions"].(language.Table)
	// An option that we lack may have moved to the file that we extend, which the graft will not.
	extendsAnother := !reflect.DeepEqual(ours["extends"], theirs["extends"])
	options := language.Table{}
	maps.Copy(options, ourOptions)
	for _, option := range lists.SortedSet(slices.Collect(maps.Keys(ourOptions)), slices.Collect(maps.Keys(theirOptions))) {
		isLooser := strictness(option, ourOptions[option]) < strictness(option, theirOptions[option])
		if isLooser || (extendsAnother && ourOptions[option] == nil) {
			copyKey(options, theirOptions, option)
		}
	}
	if len(options)+len(ourOptions) > 0 {
		ours["compilerOptions"] = options
	}
}

// strictness is 1 for a value that shows errors, and -1 for one that hides them. It is 0 for no value, and for any other option.
func strictness(option string, value any) int {
	isOn, isSet := value.(bool)
	isLenient := language.Named(option, lenientOptions...)
	switch {
	case !isSet || (!isLenient && !language.Named(option, strictOptions...)):
		return 0
	case isOn == isLenient:
		return -1
	default:
		return 1
	}
}

func graftFileLists(ours, theirs language.Table) {
	listsFiles := func(config language.Table) bool { return config["include"] != nil || config["files"] != nil }
	switch {
	case !listsFiles(theirs):
		// With no list, the compiler takes every file.
		delete(ours, "include")
		delete(ours, "files")
	case listsFiles(ours) || ours["extends"] != nil:
		addEntries(ours, theirs, "include")
		addEntries(ours, theirs, "files")
	}
	addEntries(ours, theirs, "references")
	if len(extraEntries(ours, theirs, "exclude")) > 0 || !reflect.DeepEqual(ours["extends"], theirs["extends"]) {
		copyKey(ours, theirs, "exclude")
	}
}

// addEntries adds to one of our lists the entries that only theirs has.
func addEntries(ours, theirs language.Table, key string) {
	own, _ := ours[key].([]any)
	if extra := extraEntries(theirs, ours, key); len(extra) > 0 {
		ours[key] = slices.Concat(own, extra)
	}
}

// extraEntries returns the entries of a list that one table has and the other lacks.
func extraEntries(table, other language.Table, key string) []any {
	entries, _ := table[key].([]any)
	others, _ := other[key].([]any)
	return lists.Without(entries, func(entry any) bool {
		return slices.ContainsFunc(others, func(known any) bool { return reflect.DeepEqual(known, entry) })
	})
}

// copyKey gives our table their value for a key, or none if they have none.
func copyKey(ours, theirs language.Table, key string) {
	if theirs[key] == nil {
		delete(ours, key)
		return
	}
	ours[key] = theirs[key]
}
