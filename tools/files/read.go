package files

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/pawl-dev/pawl/pkg/tool"
)

type readArguments struct {
	pathArgument
	Line   int `json:"line,omitempty" jsonschema:"the first line to show, from 1"`
	Lines  int `json:"lines,omitempty" jsonschema:"how many lines to show"`
	Column int `json:"column,omitempty" jsonschema:"the first byte to show of each line, for very long lines"`
}

func (a readArguments) Footprint() tool.Footprint {
	return tool.Footprint{Paths: []string{a.Path}, Beside: true}
}

// loadAnywhere is load for a file that may be one which only commands see, as those in a traceback often are.
func loadAnywhere(ctx context.Context, d tool.Draft, name string) (clean, text string, err error) {
	clean = path.Clean(name)
	if !path.IsAbs(clean) {
		_, err := d.Files.Lstat(clean)
		if !errors.Is(err, fs.ErrNotExist) {
			return load(d, clean)
		}
	}
	data, err := d.ReadBeside(ctx, clean, maxFile)
	return clean, string(data), err
}

func read(ctx context.Context, d tool.Draft, a readArguments) (tool.Result, error) {
	name, text, err := loadAnywhere(ctx, d, a.Path)
	if err != nil {
		return tool.Result{}, err
	}
	if isBinary(text) {
		return tool.Result{}, fmt.Errorf("%s is not text", name)
	}
	var out strings.Builder
	n := 0
	first := max(a.Line, 1)
	for line := range strings.Lines(strings.TrimPrefix(text, bom)) {
		n++
		if n < first {
			continue
		}
		if out.Len() >= maxShown || (a.Lines > 0 && n-first >= a.Lines) {
			fmt.Fprintf(&out, "[the file goes on: read from line %d]\n", n)
			break
		}
		fmt.Fprintf(&out, "%d\t%s\n", n, linePart(line, a.Column-1, maxLine))
	}
	return tool.Result{Text: cmp.Or(out.String(), fmt.Sprintf("[the file has %d lines]", n)), Summary: "read " + name}, nil
}

// isBinary looks for a NUL byte near the start, as git does.
func isBinary(text string) bool { return strings.Contains(text[:min(len(text), 8000)], "\x00") }

// linePart returns up to size bytes of a line, from an offset, with a note at each end that is cut off.
func linePart(line string, from, size int) string {
	line = strings.TrimRight(line, "\r\n")
	from = min(max(from, 0), len(line))
	to := min(from+size, len(line))
	shown := line[from:to]
	if from > 0 {
		shown = fmt.Sprintf("[from column %d] %s", from+1, shown)
	}
	if to < len(line) {
		shown += fmt.Sprintf(" [%d more bytes from column %d]", len(line)-to, to+1)
	}
	return shown
}
