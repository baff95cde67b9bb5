package coding

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// unsuppressed deletes the suppressions that another version does not have, on the same line of code.
func unsuppressed(suppression *regexp.Regexp, ours, theirs []byte) []byte {
	old := map[string]int{}
	for _, at := range suppression.FindAllIndex(theirs, -1) {
		old[surroundings(theirs, at)]++
	}
	kept := bytes.Clone(ours)
	for _, at := range slices.Backward(suppression.FindAllIndex(ours, -1)) {
		old[surroundings(ours, at)]--
		if old[surroundings(ours, at)] < 0 {
			kept = slices.Delete(kept, at[0], at[1])
		}
	}
	return kept
}

// surroundings returns a match's line, and the next if it stands alone.
func surroundings(text []byte, at []int) string {
	before := string(text[bytes.LastIndexByte(text[:at[0]], '\n')+1 : at[0]])
	rest, following, _ := bytes.Cut(text[at[1]:], []byte("\n"))
	next, _, _ := bytes.Cut(following, []byte("\n"))
	return strings.Join(strings.Fields(string(text[at[0]:at[1]])+cmp.Or(strings.TrimSpace(before+string(rest)), string(next))), " ")
}
