package dashboard

import (
	"strings"
)

// diffLine is one line of a patch. Its Kind is the class that colours it.
type diffLine struct{ Kind, Text string }

// diffLines returns the lines of a patch that are worth reading. Of a file's header, those are its name and its mode.
func diffLines(patch []byte) (lines []diffLine) {
	inHunk := false
	for line := range strings.Lines(strings.ToValidUTF8(string(patch), "\uFFFD")) {
		text := strings.TrimSuffix(line, "\n")
		paths, startsFile := strings.CutPrefix(text, "diff --git ")
		switch {
		case startsFile:
			inHunk = false
			// The two paths are the same, but for their first letters.
			name := strings.Replace(paths[:len(paths)/2], "a/", "", 1)
			lines = append(lines, diffLine{Kind: "file", Text: name})
		case strings.HasPrefix(line, "@@"):
			inHunk = true
			lines = append(lines, diffLine{Kind: "hunk", Text: text})
		case inHunk:
			lines = append(lines, diffLine{Kind: kindInHunk(line), Text: text})
		case strings.Contains(line, " mode ") || line == "GIT binary patch\n":
			lines = append(lines, diffLine{Kind: "hunk", Text: text})
		}
	}
	return lines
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
