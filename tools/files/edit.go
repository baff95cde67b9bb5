package files

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pawl-dev/pawl/pkg/tool"
)

type editArguments struct {
	pathArgument
	Old string `json:"old" jsonschema:"the text to replace, with enough around it to occur only once"`
	New string `json:"new"`
}

// maxMatches bounds the places that are named when the old text is ambiguous.
const maxMatches = 10

func edit(_ context.Context, d tool.Draft, a editArguments) (tool.Result, error) {
	name, whole, err := load(d, a.Path)
	if err != nil {
		return tool.Result{}, err
	}
	plain := func(text string) string { return withEnding(strings.TrimPrefix(text, bom), "\n") }
	body := strings.TrimPrefix(whole, bom)
	edited, line, err := replace(body, plain(a.Old), plain(a.New))
	if err != nil {
		return tool.Result{}, fmt.Errorf("%s: %w", name, err)
	}
	if strings.HasPrefix(whole, bom) {
		edited = bom + edited
	}
	result := tool.Result{Text: fmt.Sprintf("Edited %s at line %d.", name, line), Summary: "edit " + name}
	return result, d.Files.WriteFile(name, []byte(edited), 0o644)
}

// replace returns the text with its one occurrence of old replaced, and the line of the change. Whatever old and its
// replacement have in common at either end stays as the file has it, in any encoding and with any line endings.
func replace(text, old, replacement string) (edited string, line int, err error) {
	if old == "" || old == replacement {
		return "", 0, errors.New("old must be neither empty nor the same as new")
	}
	start, err := onlyMatch(text, literalPattern(old), overlappingMatches)
	if errors.Is(err, errNoMatch) {
		start, old, replacement, err = matchAnyIndent(text, old, replacement)
	}
	if err != nil {
		return "", 0, err
	}
	head, tail := commonEnds(old, replacement)
	from := advance(text, start, old[:head])
	to := advance(text, from, old[head:len(old)-tail])
	middle := replacement[head : len(replacement)-tail]
	if !utf8.ValidString(text[from:to]) && strings.ContainsRune(middle, utf8.RuneError) {
		return "", 0, errors.New("the edit would overwrite bytes that are not UTF-8: edit the text on each side of them separately")
	}
	return text[:from] + withEnding(middle, endingAt(text, from)) + text[to:], lineAt(text, from), nil
}

// literalPattern is a pattern for text with either line ending. To a regexp, each
// byte that is not UTF-8 is U+FFFD, which is also how the model was shown it.
func literalPattern(text string) string {
	return strings.ReplaceAll(regexp.QuoteMeta(text), "\n", `\r?\n`)
}

var errNoMatch = errors.New("the old text does not occur: read the file again and copy it exactly")

// overlappingMatches returns where the pattern matches, even within an earlier match.
func overlappingMatches(text string, pattern *regexp.Regexp) (starts []int) {
	for from := 0; from < len(text) && len(starts) < maxMatches; {
		at := pattern.FindStringIndex(text[from:])
		if at == nil {
			break
		}
		starts = append(starts, from+at[0])
		from = advance(text, from+at[0], "\n")
	}
	return starts
}

// onlyMatch returns where an expression matches. Unless that is at exactly one place, its error tells the model what to do.
func onlyMatch(text, expression string, matches func(string, *regexp.Regexp) []int) (int, error) {
	pattern, err := regexp.Compile(expression)
	if err != nil {
		return 0, errors.New("the old text is too long: quote less of it")
	}
	starts := matches(text, pattern)
	if len(starts) == 0 {
		return 0, errNoMatch
	}
	if len(starts) == 1 {
		return starts[0], nil
	}
	var lines []string
	for _, start := range starts {
		lines = append(lines, strconv.Itoa(lineAt(text, start)))
	}
	return 0, fmt.Errorf("the old text occurs more than once, at lines %s: include more of what surrounds it", strings.Join(lines, ", "))
}

// advance returns the offset in text that lies as many characters further on as matched has. A CRLF counts as one where matched has LF.
func advance(text string, offset int, matched string) int {
	for _, r := range matched {
		_, size := utf8.DecodeRuneInString(text[offset:])
		if r == '\n' && strings.HasPrefix(text[offset:], "\r\n") {
			size = 2
		}
		offset += size
	}
	return offset
}

// commonEnds returns how many bytes two texts share at the start and, after that, at the end.
func commonEnds(a, b string) (head, tail int) {
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head > 0 && head < len(a) && !utf8.RuneStart(a[head]) {
		head--
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && !utf8.RuneStart(a[len(a)-tail]) {
		tail--
	}
	return head, tail
}

func lineAt(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }
