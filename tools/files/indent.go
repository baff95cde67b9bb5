package files

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

func splitIndent(line string) (indent, rest string) {
	rest = strings.TrimLeft(line, " \t")
	return line[:len(line)-len(rest)], rest
}

// matchAnyIndent finds old apart from its indentation. It returns where, and
// old and its replacement as the file indents them.
func matchAnyIndent(text, old, replacement string) (start int, fileOld, fileNew string, err error) {
	oldLines := strings.Split(old, "\n")
	// If old ends in a newline, what follows that is no line of it, and its pattern stays empty.
	patterns := make([]string, len(oldLines))
	for i, line := range oldLines {
		if i < len(oldLines)-1 || line != "" {
			_, rest := splitIndent(line)
			patterns[i] = `[ \t]*` + literalPattern(rest)
		}
	}
	start, err = onlyMatch(text, `(?m)^`+strings.Join(patterns, `\r?\n`), separateMatches)
	if err != nil {
		return 0, "", "", err
	}

	scale := indentScale{tabs: strings.Contains("\n"+text, "\n\t")}
	fileLines := strings.SplitN(text[start:], "\n", len(oldLines)+1)
	for i, line := range oldLines {
		if patterns[i] == "" {
			continue
		}
		sent, rest := splitIndent(line)
		actual, _ := splitIndent(fileLines[i])
		oldLines[i] = actual + rest
		if rest != "" {
			scale.pairs = append(scale.pairs, indentPair{sent: sent, actual: actual})
		}
	}
	return start, strings.Join(oldLines, "\n"), scale.reindent(replacement), nil
}

// separateMatches returns where the pattern matches, without overlaps.
func separateMatches(text string, pattern *regexp.Regexp) []int {
	var starts []int
	for _, at := range pattern.FindAllStringIndex(text, maxMatches) {
		starts = append(starts, at[0])
	}
	return starts
}

// indentPair is one line's indentation as the model sent it and as the file has it.
type indentPair struct{ sent, actual string }

// indentScale converts the model's indentation to the file's, by the lines that matched.
type indentScale struct {
	pairs []indentPair
	// tabs says that some line of the file is indented with a tab.
	tabs bool
}

// reindent converts the indentation of each line that is not blank.
func (s indentScale) reindent(text string) string {
	if len(s.pairs) == 0 {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if sent, rest := splitIndent(line); rest != "" {
			lines[i] = s.convert(sent) + rest
		}
	}
	return strings.Join(lines, "\n")
}

// convert returns the file's form of an indentation. One that no matched line had is worked out by its distance from the last of them.
func (s indentScale) convert(sent string) string {
	for _, pair := range s.pairs {
		if pair.sent == sent {
			return pair.actual
		}
	}
	anchor := s.pairs[len(s.pairs)-1]
	unit := " "
	if strings.HasPrefix(anchor.actual, "\t") || (anchor.actual == "" && s.tabs) {
		unit = "\t"
	}
	depth := float64(len(anchor.actual)) + float64(len(sent)-len(anchor.sent))/s.ratio(anchor, sent, unit)
	return strings.Repeat(unit, max(0, int(math.Round(depth))))
}

// ratio returns how many of the model's characters make one of the file's.
func (s indentScale) ratio(anchor indentPair, sent, unit string) float64 {
	// Two matched lines of different depths show it.
	for _, pair := range slices.Backward(s.pairs) {
		sentStep := len(pair.sent) - len(anchor.sent)
		actualStep := len(pair.actual) - len(anchor.actual)
		if sentStep*actualStep > 0 {
			return float64(sentStep) / float64(actualStep)
		}
	}
	const usualTab = 4
	modelUsesTabs := strings.HasPrefix(sent+anchor.sent, "\t")
	fileUsesTabs := unit == "\t"
	switch {
	case modelUsesTabs == fileUsesTabs:
		return 1
	case modelUsesTabs:
		return 1.0 / usualTab
	case anchor.actual != "" && len(anchor.sent) >= 2*len(anchor.actual):
		return float64(len(anchor.sent)) / float64(len(anchor.actual))
	default:
		return usualTab
	}
}
