package coding

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// withoutNewSuppressions returns our version of a file without the suppressions that theirs does not have on the same code.
func withoutNewSuppressions(suppression *regexp.Regexp, ours, theirs []byte) []byte {
	allowed := map[string]int{}
	for _, at := range suppression.FindAllIndex(theirs, -1) {
		allowed[suppressionKey(theirs, at[0], at[1])]++
	}
	kept := bytes.Clone(ours)
	// Deleting from the end leaves the earlier offsets as they are.
	for _, at := range slices.Backward(suppression.FindAllIndex(ours, -1)) {
		key := suppressionKey(ours, at[0], at[1])
		if allowed[key] > 0 {
			allowed[key]--
			continue
		}
		kept = slices.Delete(kept, at[0], at[1])
	}
	return kept
}

// suppressionKey identifies the suppression between two offsets by its own text and the code that it applies to, whatever their
// spacing. That code is the rest of its line, or the next line if the suppression stands alone.
func suppressionKey(text []byte, start, end int) string {
	lineStart := bytes.LastIndexByte(text[:start], '\n') + 1
	restOfLine, laterLines, _ := bytes.Cut(text[end:], []byte("\n"))
	code := strings.TrimSpace(string(text[lineStart:start]) + string(restOfLine))
	if code == "" {
		nextLine, _, _ := bytes.Cut(laterLines, []byte("\n"))
		code = string(nextLine)
	}
	return strings.Join(strings.Fields(string(text[start:end])+code), " ")
}
