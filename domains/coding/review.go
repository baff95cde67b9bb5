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

func (ls languages) review(name string, before, after []byte) (r contracts.Review) {
	l, isSource := ls.ofSource(name)
	if isSource && l.Review != nil && before != nil && after != nil {
		r = l.Review(before, after)
	}
	if isSource {
		r.Source = !language.Foreign(name)
		r.Removed = without(ls.declared(name, before), ls.declared(name, after))
		r.Declared = without(ls.declared(name, ls.code(name, after)), ls.declared(name, before))
	}
	for _, l := range ls {
		if l.Dependencies != nil && ls.isManifest(name) {
			r.Dependencies = append(r.Dependencies, compare(name, l.Dependencies(name, before), l.Dependencies(name, after))...)
		}
	}
	return r
}

// declared counts a source file's own name, by which others import it.
func (ls languages) declared(name string, content []byte) []string {
	l, isSource := ls.ofSource(name)
	if !isSource || content == nil {
		return nil
	}
	return append(l.Declarations(content), strings.TrimSuffix(path.Base(name), path.Ext(name)))
}

func without(names, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(lists.SortedSet(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found
	})
}

func compare(manifest string, before, after map[string]string) (changes []string) {
	for _, name := range lists.SortedSet(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))) {
		old, had := before[name]
		switch now, has := after[name]; {
		case !had:
			changes = append(changes, strings.TrimSpace(manifest+": added "+name+" "+now))
		case !has:
			changes = append(changes, manifest+": dropped "+name)
		case old != now:
			changes = append(changes, manifest+": "+name+" "+old+" → "+now)
		}
	}
	return changes
}
