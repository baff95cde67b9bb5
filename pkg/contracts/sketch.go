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

// SameBut reports whether two pieces of code have exactly the same words, leaving some names aside.
func (s Sketch) SameBut(other Sketch, names []string) bool {
	isAside := map[string]bool{}
	for _, name := range names {
		isAside[mark(name)] = true
	}
	rest := func(of Sketch) []string {
		return lists.Without(strings.Fields(string(of)), func(m string) bool { return isAside[m] })
	}
	return len(rest(s)) > 0 && slices.Equal(rest(s), rest(other))
}
