// Package clip bounds text whose size someone else chose, such as a command's output.
//
// It keeps both ends, because the first lines usually say what was tried and the last say how it ended.
// Middle("abcdefgh", 4) is "ab", a line that says "[4 bytes left out]", and "gh".
package clip

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// Buffer is a writer that keeps the head and the tail of what it is given.
type Buffer struct {
	// half is how many bytes are kept of each end.
	half       int
	head, tail []byte
	// total counts all that was written.
	total int64
}

// NewBuffer returns a buffer that keeps at most limit bytes.
func NewBuffer(limit int) *Buffer { return &Buffer{half: limit / 2} }

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	b.total += int64(len(p))
	forHead := lists.First(p, b.half-len(b.head))
	rest := p[len(forHead):]
	b.head = append(b.head, forHead...)
	b.tail = append(b.tail, lists.Last(rest, b.half)...)
	// The tail may grow to twice its share before it is cut, so that it is seldom copied.
	if len(b.tail) > 2*b.half {
		b.tail = slices.Delete(b.tail, 0, len(b.tail)-b.half)
	}
	return len(p), nil
}

// String returns valid UTF-8, which says how much is left out of its middle.
func (b *Buffer) String() string {
	tail := lists.Last(b.tail, b.half)
	gap := ""
	if left := b.total - int64(len(b.head)+len(tail)); left > 0 {
		gap = fmt.Sprintf("\n[%d bytes left out]\n", left)
	}
	return strings.ToValidUTF8(string(b.head)+gap+string(tail), "\uFFFD")
}

// Middle returns text with its middle left out if it is longer than limit.
func Middle(text string, limit int) string {
	b := NewBuffer(limit)
	_, _ = b.Write([]byte(text))
	return b.String()
}

// Line returns the start of text as one line of at most limit characters.
func Line(text string, limit int) string {
	// Only the start is looked at, with room for wide characters and for white space.
	start := text[:min(len(text), 16*limit)]
	line := []rune(strings.Join(strings.Fields(start), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}
