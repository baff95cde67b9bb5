package sense

import (
	"bytes"
	"slices"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// Lines is a writer that passes on each line, without its ending. Of a line
// longer than MaxLine only the end is kept, because a runner's report can follow
// a test's output on the same line.
type Lines struct {
	Take func(line []byte)

	// partial is the line that has not ended yet.
	partial []byte
}

// Write never fails.
func (l *Lines) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		l.partial = append(l.partial, lists.Last(piece, MaxLine)...)
		// The line may grow to twice the limit before it is cut, so that it is seldom copied.
		if len(l.partial) > 2*MaxLine {
			l.partial = slices.Delete(l.partial, 0, len(l.partial)-MaxLine)
		}
		if piece[len(piece)-1] == '\n' {
			l.Flush()
		}
	}
	return len(p), nil
}

// Flush passes on a last line that has no ending.
func (l *Lines) Flush() {
	if len(l.partial) > 0 {
		l.Take(bytes.TrimRight(l.partial, "\r\n"))
	}
	l.partial = l.partial[:0]
}

// Document is a writer that holds up to MaxDocument bytes.
type Document struct {
	data []byte
	over bool
}

// Write never fails.
func (d *Document) Write(p []byte) (int, error) {
	d.over = d.over || len(d.data)+len(p) > MaxDocument
	if !d.over {
		d.data = append(d.data, p...)
	}
	return len(p), nil
}

// Bytes returns what was written, without a byte-order mark, or ErrTooMuch.
func (d *Document) Bytes() ([]byte, error) {
	if d.over {
		return nil, ErrTooMuch
	}
	return bytes.TrimPrefix(d.data, []byte("\ufeff")), nil
}
