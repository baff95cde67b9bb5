package contracts

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// Sketch is the set of words in some code, hashed. Numbers are marked with #.
type Sketch string

const maxSketch = 200

// SketchOf returns the sketch of some words.
func SketchOf(words []string) Sketch {
	marks := make([]string, len(words))
	for i, word := range words {
		marks[i] = mark(word)
	}
	marks = lists.SortedSet(marks)
	return Sketch(strings.Join(lists.First(marks, maxSketch), " "))
}

// mark returns a word's short hash, with # before it if the word is a number.
func mark(word string) string {
	sum := fnv.New32a()
	// Writing to a hash never fails.
	_, _ = sum.Write([]byte(word))
	if word != "" && '0' <= word[0] && word[0] <= '9' {
		return fmt.Sprintf("#%06x", sum.Sum32()>>8)
	}
	return fmt.Sprintf("%06x", sum.Sum32()>>8)
}

// Has reports whether the code has the word.
func (s Sketch) Has(word string) bool { return slices.Contains(strings.Fields(string(s)), mark(word)) }

// Covers reports whether s could be old after a tidying: it has every one of
// old's numbers, and three quarters of its words.
func (s Sketch) Covers(old Sketch) bool {
	marks := strings.Fields(string(s))
	wanted := strings.Fields(string(old))
	kept := 0
	for _, m := range wanted {
		if _, found := slices.BinarySearch(marks, m); found {
			kept++
		} else if m[0] == '#' {
			return false
		}
	}
	return kept > 0 && 4*kept >= 3*len(wanted)
}
