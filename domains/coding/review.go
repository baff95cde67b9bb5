package coding

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// review says what a change did to one file: which names it declares, and which dependencies it asks for. An absent version is nil.
func (ls languages) review(name string, before, after []byte) (r contracts.Review) {
	l, isSource := ls.ofSource(name)
	if isSource && l.Review != nil && before != nil && after != nil {
		r = l.Review(before, after)
	}
	if isSource {
		oldNames := ls.declared(name, before)
		r.Source = !language.Foreign(name)
		r.Lines, r.Beside = ls.changedLines(name, before, after)
		r.Removed = difference(oldNames, ls.declared(name, after))
		r.Declared = difference(ls.declared(name, ls.withoutTests(name, after)), oldNames)
	}
	if !ls.isManifest(name) {
		return r
	}
	for _, l := range ls {
		if l.Dependencies != nil {
			changes := dependencyChanges(name, l.Dependencies(name, before), l.Dependencies(name, after))
			r.Dependencies = append(r.Dependencies, changes...)
		}
	}
	return r
}

// declared returns the names that a source file declares. Its own name is among them, since others import it by that.
func (ls languages) declared(name string, content []byte) []string {
	l, isSource := ls.ofSource(name)
	if !isSource || content == nil {
		return nil
	}
	return append(l.Declarations(content), strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

// difference returns, in order and each once, the names that are not among the others.
func difference(names, others []string) []string {
	others = lists.SortedSet(others)
	return lists.Without(lists.SortedSet(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}

// dependencyChanges describes each dependency that a manifest has gained, lost, or asks for in another version.
func dependencyChanges(manifest string, before, after map[string]string) (changes []string) {
	names := lists.SortedSet(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	for _, name := range names {
		oldVersion, had := before[name]
		newVersion, has := after[name]
		switch {
		case !had:
			changes = append(changes, strings.TrimSpace(manifest+": added "+name+" "+newVersion))
		case !has:
			changes = append(changes, manifest+": dropped "+name)
		case oldVersion != newVersion:
			changes = append(changes, manifest+": "+name+" "+oldVersion+" → "+newVersion)
		}
	}
	return changes
}
