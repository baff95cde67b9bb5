// Package lists names the few things that Pawl does to slices again and again. None of them changes the slice that it is given.
package lists

import (
	"cmp"
	"slices"
)

// Without returns the entries that are not unwanted, in their order.
func Without[S ~[]E, E any](list S, unwanted func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(list), unwanted)
}

// Only returns the entries that are wanted, in their order.
func Only[S ~[]E, E any](list S, wanted func(E) bool) S {
	return Without(list, func(entry E) bool { return !wanted(entry) })
}

// All reports whether something holds for every entry. It does for an empty list.
func All[S ~[]E, E any](list S, holds func(E) bool) bool {
	return !slices.ContainsFunc(list, func(entry E) bool { return !holds(entry) })
}

// Find returns the first entry that is wanted, and whether there is one.
func Find[S ~[]E, E any](list S, wanted func(E) bool) (entry E, found bool) {
	i := slices.IndexFunc(list, wanted)
	if i < 0 {
		return entry, false
	}
	return list[i], true
}

// SortedSet returns the entries of some lists in order, each once.
func SortedSet[S ~[]E, E cmp.Ordered](parts ...S) S {
	all := slices.Concat(parts...)
	slices.Sort(all)
	return slices.Compact(all)
}

// Plus returns a list with more entries at its end. Unlike append, it never writes into memory that the given list shares.
func Plus[S ~[]E, E any](list S, more ...E) S {
	return append(slices.Clip(list), more...)
}

// First returns the first n entries, or all of them if there are fewer.
func First[S ~[]E, E any](list S, n int) S {
	return list[:min(len(list), n)]
}

// Last returns the last n entries, or all of them if there are fewer.
func Last[S ~[]E, E any](list S, n int) S {
	return list[max(len(list)-n, 0):]
}
