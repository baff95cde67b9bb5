package files

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/pawl-dev/pawl/pkg/tool"
)

type writeArguments struct {
	pathArgument
	Content string `json:"content"`
}

// write creates or replaces a file. One that exists keeps its byte-order mark and line endings, which the model never sees.
func write(_ context.Context, d tool.Draft, a writeArguments) (tool.Result, error) {
	name := path.Clean(a.Path)
	text := a.Content
	if _, before, err := load(d, name); err == nil {
		if endingAt(before, 0) == "\r\n" {
			text = withEnding(text, "\r\n")
		}
		if strings.HasPrefix(before, bom) {
			text = bom + strings.TrimPrefix(text, bom)
		}
	}
	if err := d.Files.MkdirAll(path.Dir(name), 0o755); err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Text: fmt.Sprintf("Wrote %d bytes to %s.", len(text), name), Summary: "write " + name, Wrote: []string{name}}
	return result, d.Files.WriteFile(name, []byte(text), 0o644)
}

// endingAt returns the ending of the line at an offset, or else of the line before.
func endingAt(text string, offset int) string {
	end := strings.LastIndexByte(text, '\n')
	if next := strings.IndexByte(text[offset:], '\n'); next >= 0 {
		end = offset + next
	}
	if end > 0 && text[end-1] == '\r' {
		return "\r\n"
	}
	return "\n"
}

// withEnding gives every line of a text the same ending.
func withEnding(text, ending string) string {
	return strings.NewReplacer("\r\n", ending, "\n", ending).Replace(text)
}
