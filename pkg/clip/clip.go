// Package clip bounds text whose size someone else chose.
package clip

import (
	"fmt"
	"strings"
)

// Buffer is a writer that keeps the head and the tail of what it is given.
type Buffer struct {
	half       int
	head, tail []byte
	total      int64
}

// NewBuffer returns a buffer that keeps at most limit bytes.
func NewBuffer(limit int) *Buffer { return &Buffer{half: limit / 2} }

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	n := len(p)
	b.total += int64(n)
	room := min(b.half-len(b.head), n)
	b.head = append(b.head, p[:room]...)
	p = p[room:]
	b.tail = append(b.tail, p[max(0, len(p)-b.half):]...)
	if len(b.tail) > 2*b.half {
		b.tail = b.tail[:copy(b.tail, b.tail[len(b.tail)-b.half:])]
	}
	return n, nil
}

// String returns valid UTF-8, which says how much is left out of its middle.
func (b *Buffer) String() string {
	tail := b.tail[max(0, len(b.tail)-b.half):]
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
	line := []rune(strings.Join(strings.Fields(text[:min(len(text), 16*limit)]), " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}
