package core

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

type readArguments struct {
	Path   string `json:"path"`
	Line   int    `json:"line,omitempty" jsonschema:"the first line to show, from 1"`
	Lines  int    `json:"lines,omitempty" jsonschema:"how many lines to show"`
	Column int    `json:"column,omitempty" jsonschema:"the first byte to show of each line, for very long lines"`
}

func read(_ context.Context, site domain.Site, a readArguments) (tool.Result, error) {
	name, text, err := load(site, a.Path)
	if err != nil {
		return tool.Result{}, err
	}
	if binary(text) {
		return tool.Result{}, fmt.Errorf("%s is not text", name)
	}
	var out strings.Builder
	n, first := 0, max(a.Line, 1)
	for line := range strings.Lines(strings.TrimPrefix(text, bom)) {
		if n++; n < first {
			continue
		}
		if out.Len() >= maxShown || (a.Lines > 0 && n-first >= a.Lines) {
			fmt.Fprintf(&out, "[the file goes on: read from line %d]\n", n)
			break
		}
		fmt.Fprintf(&out, "%d\t%s\n", n, window(line, a.Column-1, maxLine))
	}
	return tool.Result{Text: cmp.Or(out.String(), fmt.Sprintf("[the file has %d lines]", n)), Summary: "read " + name}, nil
}

func binary(text string) bool { return strings.Contains(text[:min(len(text), 8000)], "\x00") }

// window returns part of a line, and says where the line goes on.
func window(line string, from, size int) string {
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

type listArguments struct {
	Path string `json:"path,omitempty" jsonschema:"the folder; the whole draft by default"`
}

func list(ctx context.Context, site domain.Site, a listArguments) (tool.Result, error) {
	text, err := walk(ctx, site, a.Path, func(out *strings.Builder, name string) { out.WriteString(name + "\n") })
	return tool.Result{Text: cmp.Or(text, "[no files]"), Summary: "list " + cmp.Or(a.Path, ".")}, err
}

type searchArguments struct {
	Pattern string `json:"pattern"`
	Path    string `json:"path,omitempty" jsonschema:"a file or folder; the whole draft by default"`
}

func search(ctx context.Context, site domain.Site, a searchArguments) (tool.Result, error) {
	const margin = 120
	pattern, err := regexp.Compile(a.Pattern)
	if err != nil {
		return tool.Result{}, err
	}
	text, err := walk(ctx, site, a.Path, func(out *strings.Builder, name string) {
		_, text, err := load(site, name)
		if err != nil || binary(text) {
			return
		}
		n := 0
		for line := range strings.Lines(strings.TrimPrefix(text, bom)) {
			n++
			if at := pattern.FindStringIndex(strings.TrimRight(line, "\r\n")); at != nil && out.Len() < maxShown {
				fmt.Fprintf(out, "%s:%d: %s\n", name, n, window(line, at[0]-margin, 3*margin))
			}
		}
	})
	return tool.Result{Text: cmp.Or(text, "[no matches]"), Summary: "search " + a.Pattern}, err
}

// walk visits the files under a path, until the visits have written enough.
func walk(ctx context.Context, site domain.Site, under string, visit func(*strings.Builder, string)) (string, error) {
	under, err := local(under)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = fs.WalkDir(site.Files.FS(), under, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			visit(&out, name)
		}
		if out.Len() >= maxShown {
			out.WriteString("[cut short: ask for less]\n")
			return fs.SkipAll
		}
		return cmp.Or(err, ctx.Err())
	})
	return out.String(), err
}
