package view

import (
	"slices"
	"strings"
)

// tab stands for one in an excerpt, since a terminal's tab stops would break its columns.
const tab = "    "

// excerpts returns the inert lines in which two pieces of code differ, with some lines around them.
// Both lose the same indentation, so that a change of it still shows.
func excerpts(before, after string, around int) (oldLines, newLines []string) {
	oldLines, newLines = narrowed(inertLines(before), inertLines(after), around)
	var indents []int
	for _, line := range slices.Concat(oldLines, newLines) {
		if code := strings.TrimLeft(line, " "); code != "" {
			indents = append(indents, len(line)-len(code))
		}
	}
	if len(indents) == 0 {
		return oldLines, newLines
	}
	shared := strings.Repeat(" ", slices.Min(indents))
	dedent := func(line string) string { return strings.TrimPrefix(line, shared) }
	return each(oldLines, dedent), each(newLines, dedent)
}

func inertLines(text string) []string {
	if text == "" {
		return nil
	}
	text = strings.ReplaceAll(Inert(text), "\t", tab)
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// narrowed drops the lines that two texts start and end with alike, but for a few. Texts that are the same stay whole.
func narrowed(a, b []string, around int) (restOfA, restOfB []string) {
	if slices.Equal(a, b) {
		return a, b
	}
	shortest := min(len(a), len(b))
	head := 0
	for head < shortest && a[head] == b[head] {
		head++
	}
	tail := 0
	for head+tail < shortest && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	head = max(head-around, 0)
	tail = max(tail-around, 0)
	return a[head : len(a)-tail], b[head : len(b)-tail]
}
