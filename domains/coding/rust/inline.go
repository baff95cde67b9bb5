package rust

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

// piece is a stretch of a file that belongs to its tests, or a place where one could be.
type piece struct {
	key        string
	start, end int
	// essence is what decides the test's result.
	essence string
}

var (
	testAttribute = regexp.MustCompile(`#\s*\[\s*(cfg\s*\([^\]]*\btest\b[^\]]*\)|(\w+::)*(test|rstest|test_case)\b[^\]]*)\s*\]`)
	notTest       = regexp.MustCompile(`not\s*\(|any\s*\([^)]*,`)
	attributes    = regexp.MustCompile(`^(\s*#\s*\[[^\]]*\])*\s*`)
	itemKind      = regexp.MustCompile(`^(?:pub\S*\s+)?(?:(?:async|const|unsafe)\s+)*((?:fn|mod|struct|enum|trait|type|const|static|macro_rules!)\s+\w+|(?:use|impl|extern)\b[^;{]*|\w+!)`)
	documented    = regexp.MustCompile(`(?m)(?:^[ \t]*(?:///.*|#\[.*\])\r?\n)*^[ \t]*(?:pub\S* )?(?:(?:async|const|unsafe) )*((?:fn|mod|struct|enum|trait|type|macro_rules!) \w+)`)
	crateDocs     = regexp.MustCompile(`(?m)(?:^//!.*\n)+`)
	example       = regexp.MustCompile("(?s)```.*?```")
)

// testItems returns the items that are compiled for tests only.
func testItems(source *language.Source) (items []piece) {
	bare := source.Bare
	covered := 0
	for _, at := range testAttribute.FindAllStringIndex(bare, -1) {
		head := at[0] + len(attributes.FindString(bare[at[0]:]))
		kind := itemKind.FindStringSubmatch(bare[head:])
		if at[0] < covered || kind == nil || notTest.MatchString(bare[at[0]:at[1]]) {
			continue
		}
		start := at[0]
		for line := source.Line(start) - 1; line > 0 && strings.HasPrefix(strings.TrimSpace(bare[source.Offset(line):start]), "#[") && strings.HasSuffix(strings.TrimSpace(bare[:start]), "]"); line-- {
			start = source.Offset(line)
		}
		covered = itemEnd(source, head)
		items = append(items, piece{key: strings.Join(strings.Fields(kind[1]), " "), start: start, end: covered, essence: source.Text[start:covered]})
	}
	return items
}

func itemEnd(source *language.Source, at int) int {
	for at < len(source.Bare) {
		switch source.Bare[at] {
		case ';':
			return at + 1
		case '{':
			at = source.Closing(at)
			if !strings.HasPrefix(source.Bare[at:], ";") {
				return at
			}
		case '(', '[':
			at = source.Closing(at)
		default:
			at++
		}
	}
	return at
}

// docs returns the comment of each item and of the file, with the examples that it holds.
func docs(source *language.Source) (found []piece) {
	add := func(key string, start, end int) {
		found = append(found, piece{key, start, end, strings.Join(example.FindAllString(source.Text[start:end], -1), "\n")})
	}
	own := append(crateDocs.FindStringIndex(source.Text), 0, 0)
	add("//!", own[0], own[1])
	for _, at := range documented.FindAllStringSubmatchIndex(source.Text, -1) {
		add(source.Text[at[2]:at[3]], at[0], source.Offset(source.Line(at[2])))
	}
	return found
}

func byKey(pieces []piece) map[string]piece {
	keyed := map[string]piece{}
	seen := map[string]int{}
	for _, p := range pieces {
		seen[p.key]++
		keyed[fmt.Sprint(p.key, " ", seen[p.key])] = p
	}
	return keyed
}

// graftTests gives a file the test items and the doctests of another version.
func graftTests(into, from []byte) []byte {
	ours := dialect.Parse(string(into))
	theirs := dialect.Parse(string(from))
	own := byKey(testItems(ours))
	other := byKey(testItems(theirs))
	var edits []language.Edit
	for key, p := range own {
		edits = append(edits, language.Edit{Start: p.start, End: p.end, New: other[key].essence})
	}
	var lost []piece
	for key, p := range other {
		// One that was nested has no place to go, and is missed all the same.
		if _, kept := own[key]; !kept && p.start == theirs.Offset(theirs.Line(p.start)) && !strings.ContainsAny(p.essence[:1], " \t") {
			lost = append(lost, p)
		}
	}
	oldDocs := byKey(docs(theirs))
	for key, p := range byKey(docs(ours)) {
		inTests := slices.ContainsFunc(edits[:len(own)], func(e language.Edit) bool { return e.Start <= p.end && p.start < e.End })
		if old, had := oldDocs[key]; had && !inTests && old.essence != p.essence {
			edits = append(edits, language.Edit{Start: p.start, End: p.end, New: theirs.Text[old.start:old.end]})
		}
	}
	text := language.Spliced(into, edits)
	slices.SortFunc(lost, func(a, b piece) int { return a.start - b.start })
	for _, p := range lost {
		text = append(slices.Clip(text), "\n"+p.essence+"\n"...)
	}
	if from != nil && !bytes.Equal(text, into) {
		text = append(slices.Clip(text), followMoves(ours, into, from)...)
	}
	return text
}
