package view

import (
	"slices"
	"strings"
)

// tab stands for one in an excerpt, since a terminal's tab stops would break its columns.
const tab = "    "

// excerpts returns two pieces of code as inert lines. They lose the same indentation, so that a change of it still shows.
func excerpts(before, after string) (oldLines, newLines []string) {
	oldLines = inertLines(before)
	newLines = inertLines(after)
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
