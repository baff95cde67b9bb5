package files

import (
	"math"
	"regexp"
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
	patterns := make([]string, len(oldLines))
	for i, line := range oldLines {
		if _, rest := splitIndent(line); i < len(oldLines)-1 || line != "" {
			patterns[i] = `[ \t]*` + literalPattern(rest)
		}
	}
	start, err = onlyMatch(text, `(?m)^`+strings.Join(patterns, `\r?\n`), func(text string, pattern *regexp.Regexp) (starts []int) {
		for _, at := range pattern.FindAllStringIndex(text, maxMatches) {
			starts = append(starts, at[0])
		}
		return starts
	})
	if err != nil {
		return 0, "", "", err
	}
	scale := indentScale{tabs: strings.Contains("\n"+text, "\n\t")}
	fileLines := strings.SplitN(text[start:], "\n", len(oldLines)+1)
	for i, line := range oldLines {
		sent, rest := splitIndent(line)
		if actual, _ := splitIndent(fileLines[i]); patterns[i] != "" {
			oldLines[i] = actual + rest
			if rest != "" {
				scale.pairs = append(scale.pairs, indentPair{sent, actual})
			}
		}
	}
	newLines := strings.Split(replacement, "\n")
	for i, line := range newLines {
		if sent, rest := splitIndent(line); rest != "" && len(scale.pairs) > 0 {
			newLines[i] = scale.convert(sent) + rest
		}
	}
	return start, strings.Join(oldLines, "\n"), strings.Join(newLines, "\n"), nil
}

type indentPair struct{ sent, actual string }

// indentScale converts the model's indentation to the file's, by the lines that matched.
type indentScale struct {
	pairs []indentPair
	tabs  bool
}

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
	for i := len(s.pairs) - 1; i >= 0; i-- {
		if r := float64(len(s.pairs[i].sent)-len(anchor.sent)) / float64(len(s.pairs[i].actual)-len(anchor.actual)); r > 0 && !math.IsInf(r, 1) {
			return r
		}
	}
	const usualTab = 4
	switch sentTabs := strings.HasPrefix(sent+anchor.sent, "\t"); {
	case sentTabs == (unit == "\t"):
		return 1
	case sentTabs:
		return 1.0 / usualTab
	case anchor.actual != "" && len(anchor.sent) >= 2*len(anchor.actual):
		return float64(len(anchor.sent)) / float64(len(anchor.actual))
	default:
		return usualTab
	}
}
