package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// A page shows only the start of a long patch, and less of it where it has many patches.
	maxDiffBytes      = 256 << 10
	maxSmallDiffBytes = 48 << 10
	maxCachedPatches  = 128
)

// diffView is the start of a patch.
type diffView struct {
	Lines []diffLine
	IsCut bool
	// Problem says why the patch cannot be shown. The rest of the page is still worth having.
	Problem string
}

// Files returns the names of the files that the lines are of.
func (v diffView) Files() (names []string) {
	for _, line := range v.Lines {
		if line.Kind == "file" {
			names = append(names, line.Text)
		}
	}
	return names
}

// HasMissed reports whether any line is marked as one that no passing test ran.
func (v diffView) HasMissed() bool {
	return slices.ContainsFunc(v.Lines, func(line diffLine) bool { return line.IsMissed })
}

// patchKey names a patch by its two trees, and by what its paths start with.
type patchKey struct{ from, to, prefix string }

// patchStart is as much of a patch as any page shows, with the size of the whole.
type patchStart struct {
	text []byte
	size int
}

// diffOf returns the first bytes of the patch between two of a goal's trees. It returns nil if either is missing, or they are the same.
func (s site) diffOf(ctx context.Context, goal contracts.Result, from, to *contracts.Snapshot, limit int) *diffView {
	if from == nil || to == nil || from.Tree == to.Tree {
		return nil
	}
	key := patchKey{from: from.Tree, to: to.Tree, prefix: goal.Workspace.Prefix}
	start, isCached := s.patches.Get(key)
	if !isCached {
		patch, err := s.Between(ctx, goal, *from, *to)
		if err != nil {
			return &diffView{Problem: redact.Text(err.Error())}
		}
		start = patchStart{text: slices.Clone(lists.First(patch, maxDiffBytes)), size: len(patch)}
		s.patches.Add(key, start)
	}
	return &diffView{Lines: diffLines(lists.First(start.text, limit), missedOf(goal, *from, *to)), IsCut: start.size > limit}
}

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

// missedOf returns the changed lines that no passing test ran. Those are known only of the patch that the goal delivers.
func missedOf(goal contracts.Result, from, to contracts.Snapshot) map[place]bool {
	isDelivered := goal.Delivered != nil && goal.Delivered.Tree == to.Tree && goal.Workspace.Snapshot.Tree == from.Tree
	if goal.Coverage == nil || !isDelivered {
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
