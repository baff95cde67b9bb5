package dashboard

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// diffLine is one line of a patch. Its Kind is the class that colours it.
type diffLine struct {
	Kind, Text string
	// IsMissed says that no passing test ran the line.
	IsMissed bool
}

// place is a line of the new version of a file. The path is as a patch has it, from the top of the repository.
type place struct {
	path string
	line int
}

// missedOf returns the changed lines of a goal's patch that no passing test ran.
func missedOf(goal contracts.Result) map[place]bool {
	// The change that a question is about need not be the one that was measured.
	if goal.Coverage == nil || goal.Delivered == nil {
		return nil
	}
	missed := map[place]bool{}
	for _, file := range goal.Coverage.Missed {
		for _, line := range file.Lines {
			missed[place{path: goal.Workspace.Prefix + file.Path, line: line}] = true
		}
	}
	return missed
}

// diffLines returns the lines of a patch that are worth reading. Of a file's header, those are its name and its mode.
func diffLines(patch []byte, missed map[place]bool) (lines []diffLine) {
	inHunk := false
	// next is where the next line of the new version stands.
	var next place
	for line := range strings.Lines(strings.ToValidUTF8(string(patch), "\uFFFD")) {
		text := strings.TrimSuffix(line, "\n")
		paths, startsFile := strings.CutPrefix(text, "diff --git ")
		switch {
		case startsFile:
			inHunk = false
			next.path = pathIn(paths)
			lines = append(lines, diffLine{Kind: "file", Text: next.path})
		case strings.HasPrefix(line, "@@"):
			inHunk = true
			next.line = firstLineOf(text)
			lines = append(lines, diffLine{Kind: "hunk", Text: text})
		case inHunk && (line[0] == '+' || line[0] == ' '):
			lines = append(lines, diffLine{Kind: kindInHunk(line), Text: text, IsMissed: missed[next]})
			next.line++
		case inHunk:
			lines = append(lines, diffLine{Kind: kindInHunk(line), Text: text})
		case strings.Contains(line, " mode ") || line == "GIT binary patch\n":
			lines = append(lines, diffLine{Kind: "hunk", Text: text})
		}
	}
	return lines
}

// pathIn returns the file that a header names twice, as a/PATH b/PATH. Git quotes a path that has unusual characters.
func pathIn(paths string) string {
	first := paths[:len(paths)/2]
	if unquoted, err := strconv.Unquote(first); err == nil {
		first = unquoted
	}
	return strings.Replace(first, "a/", "", 1)
}

// firstLineOf returns the line of the new version at which a hunk starts.
func firstLineOf(header string) (line int) {
	_, newRange, _ := strings.Cut(header, " +")
	// A header that cannot be read gives 0.
	_, _ = fmt.Sscanf(newRange, "%d", &line)
	return line
}

func kindInHunk(line string) string {
	switch line[0] {
	case '+':
		return "added"
	case '-':
		return "removed"
	default:
		return "same"
	}
}
