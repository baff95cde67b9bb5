package syntax

import (
	"slices"
	"strings"
)

// Excerpt is how two versions of any text differ.
type Excerpt struct {
	// Before and After show the lines that differ, with a line on each side of them. A short text is shown whole.
	Before, After string
	// Removed and Added are the lines that differ, without their indentation.
	Removed, Added []string
	// Line is the first that differs in the later version, counted from 1.
	Line int
}

const (
	shortText = 12
	// maxShown bounds the lines of each side.
	maxShown = 40
)

// ExcerptOf compares two texts line by line. Blank lines, and the space at each end of a line, make no difference.
func ExcerptOf(before, after string) (e Excerpt) {
	was := linesOf(before)
	is := linesOf(after)
	var shownBefore, shownAfter []int
	for _, d := range Align(trimmed(was), trimmed(is)) {
		removed := withoutBlanks(trimmed(was[d.I1:d.I2]))
		added := withoutBlanks(trimmed(is[d.J1:d.J2]))
		if len(removed)+len(added) == 0 {
			continue
		}
		if e.Line == 0 {
			e.Line = d.J1 + 1
		}
		e.Removed = append(e.Removed, removed...)
		e.Added = append(e.Added, added...)
		shownBefore = appendRange(shownBefore, d.I1-1, d.I2+1, len(was))
		shownAfter = appendRange(shownAfter, d.J1-1, d.J2+1, len(is))
	}
	if max(len(was), len(is)) <= shortText {
		shownBefore = appendRange(nil, 0, len(was), len(was))
		shownAfter = appendRange(nil, 0, len(is), len(is))
	}
	e.Before = shown(was, shownBefore)
	e.After = shown(is, shownAfter)
	return e
}

func linesOf(text string) []string {
	text = strings.TrimRight(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n"), "\n")
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

func trimmed(lines []string) []string {
	bare := make([]string, len(lines))
	for i, line := range lines {
		bare[i] = strings.TrimSpace(line)
	}
	return bare
}

func withoutBlanks(lines []string) []string {
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// appendRange adds the indexes from start up to end that lie in a list of some length, and are not there yet.
func appendRange(indexes []int, start, end, length int) []int {
	for i := max(start, 0); i < min(end, length); i++ {
		if len(indexes) == 0 || indexes[len(indexes)-1] < i {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// shown joins some lines, and marks each gap between them.
func shown(lines []string, indexes []int) string {
	const gap = "…"
	var kept []string
	for n, i := range indexes {
		if n == maxShown {
			kept = append(kept, gap)
			break
		}
		if n > 0 && indexes[n-1] != i-1 {
			kept = append(kept, gap)
		}
		kept = append(kept, lines[i])
	}
	return strings.Join(kept, "\n")
}
