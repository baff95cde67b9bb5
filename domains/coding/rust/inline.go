package rust

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

// piece is a stretch of a source file that belongs to its tests: an item such as "mod tests", or a comment that may hold doctests.
type piece struct {
	// key is the same for the same piece in another version of the file, such as "fn total".
	key        string
	start, end int
	// testCode is what decides the tests' results. That is all of an item, but only the examples of a comment.
	testCode string
}

// graftTests implements language.Language.InlineTests. It gives a file the test items and the doctests of another version.
func graftTests(into, from []byte) []byte {
	ours := dialect.Parse(string(into))
	theirs := dialect.Parse(string(from))
	ourItems := byKey(testItems(ours))
	theirItems := byKey(testItems(theirs))

	// An item that only we have is replaced with nothing.
	var edits []language.Edit
	for key, item := range ourItems {
		edits = append(edits, language.Edit{Start: item.start, End: item.end, New: theirItems[key].testCode})
	}
	edits = append(edits, doctestEdits(ours, theirs, ourItems)...)
	text := slices.Clip(language.Spliced(into, edits))

	for _, item := range deletedItems(theirs, theirItems, ourItems) {
		text = append(text, "\n"+item.testCode+"\n"...)
	}
	if from != nil && !bytes.Equal(text, into) {
		text = append(text, followMoves(ours, into, from)...)
	}
	return text
}

// deletedItems returns, in their order, the test items at the top level of their file that ours does not have.
// A nested one has no place to go back to. The gate still notices that its test is gone.
func deletedItems(theirs *language.Source, theirItems, ourItems map[string]piece) (deleted []piece) {
	for key, item := range theirItems {
		_, isKept := ourItems[key]
		startsLine := item.start == theirs.Offset(theirs.Line(item.start))
		isIndented := strings.ContainsAny(item.testCode[:1], " \t")
		if !isKept && startsLine && !isIndented {
			deleted = append(deleted, item)
		}
	}
	slices.SortFunc(deleted, func(a, b piece) int { return a.start - b.start })
	return deleted
}

// doctestEdits puts their comment in place of each of ours whose examples differ, unless it lies in a test item that is replaced whole.
func doctestEdits(ours, theirs *language.Source, ourItems map[string]piece) (edits []language.Edit) {
	theirComments := byKey(docComments(theirs))
	for key, comment := range byKey(docComments(ours)) {
		old, had := theirComments[key]
		if had && old.testCode != comment.testCode && !comment.touchesAny(ourItems) {
			edits = append(edits, language.Edit{Start: comment.start, End: comment.end, New: theirs.Text[old.start:old.end]})
		}
	}
	return edits
}

func (p piece) touchesAny(others map[string]piece) bool {
	for _, other := range others {
		if other.start <= p.end && p.start < other.end {
			return true
		}
	}
	return false
}

// byKey maps each piece's key to the piece. Those that share a key are numbered in their order.
func byKey(pieces []piece) map[string]piece {
	keyed := map[string]piece{}
	seen := map[string]int{}
	for _, p := range pieces {
		seen[p.key]++
		keyed[fmt.Sprint(p.key, " ", seen[p.key])] = p
	}
	return keyed
}

var (
	testAttribute = regexp.MustCompile(`#\s*\[\s*(cfg\s*\([^\]]*\btest\b[^\]]*\)|(\w+::)*(test|rstest|test_case)\b[^\]]*)\s*\]`)
	// notOnlyForTests matches a condition that can hold outside tests too, such as not(test) or any(test, unix).
	notOnlyForTests = regexp.MustCompile(`not\s*\(|any\s*\([^)]*,`)
	attributes      = regexp.MustCompile(`^(\s*#\s*\[[^\]]*\])*\s*`)
	// itemHead has an item's kind and name in its group.
	itemHead = regexp.MustCompile(`^(?:pub\S*\s+)?(?:(?:async|const|unsafe)\s+)*` +
		`((?:fn|mod|struct|enum|trait|type|const|static|macro_rules!)\s+\w+|(?:use|impl|extern)\b[^;{]*|\w+!)`)
)

// testItems returns the outermost items that are compiled for tests only, each with its attributes.
func testItems(source *language.Source) (items []piece) {
	bare := source.Bare
	end := 0
	for _, at := range testAttribute.FindAllStringIndex(bare, -1) {
		isInLastItem := at[0] < end
		if isInLastItem || notOnlyForTests.MatchString(bare[at[0]:at[1]]) {
			continue
		}
		headStart := at[0] + len(attributes.FindString(bare[at[0]:]))
		head := itemHead.FindStringSubmatch(bare[headStart:])
		if head == nil {
			continue
		}
		start := attributesStart(source, at[0])
		end = itemEnd(source, headStart)
		key := strings.Join(strings.Fields(head[1]), " ")
		items = append(items, piece{key: key, start: start, end: end, testCode: source.Text[start:end]})
	}
	return items
}

// attributesStart returns where the lines of attributes start that stand right above the attribute at an offset.
func attributesStart(source *language.Source, start int) int {
	for line := source.Line(start) - 1; line > 0; line-- {
		above := strings.TrimSpace(source.Bare[source.Offset(line):start])
		if !strings.HasPrefix(above, "#[") || !strings.HasSuffix(above, "]") {
			break
		}
		start = source.Offset(line)
	}
	return start
}

// itemEnd returns the offset after the semicolon or the brace that ends the item whose head is at an offset.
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

var (
	// documentedItem matches an item's comment and attributes, if it has any, and has the item's kind and name in its group.
	documentedItem = regexp.MustCompile(`(?m)(?:^[ \t]*(?:///.*|#\[.*\])\r?\n)*` +
		`^[ \t]*(?:pub\S* )?(?:(?:async|const|unsafe) )*((?:fn|mod|struct|enum|trait|type|macro_rules!) \w+)`)
	fileComment = regexp.MustCompile(`(?m)(?:^//!.*\n)+`)
	example     = regexp.MustCompile("(?s)```.*?```")
)

// docComments returns the comment of the file and that of each item. Where there is none, the piece is empty and marks its place.
func docComments(source *language.Source) (comments []piece) {
	add := func(key string, start, end int) {
		examples := example.FindAllString(source.Text[start:end], -1)
		comments = append(comments, piece{key: key, start: start, end: end, testCode: strings.Join(examples, "\n")})
	}
	if at := fileComment.FindStringIndex(source.Text); at != nil {
		add("//!", at[0], at[1])
	} else {
		add("//!", 0, 0)
	}
	for _, at := range documentedItem.FindAllStringSubmatchIndex(source.Text, -1) {
		itemLine := source.Line(at[2])
		add(source.Text[at[2]:at[3]], at[0], source.Offset(itemLine))
	}
	return comments
}
