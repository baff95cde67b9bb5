package files

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/tool"
)

func list(ctx context.Context, d tool.Draft, a optionalPath) (tool.Result, error) {
	text, err := walk(ctx, d, a.Path, func(out *strings.Builder, name string) { out.WriteString(name + "\n") })
	return tool.Result{Text: cmp.Or(text, "[no files]"), Summary: "list " + cmp.Or(a.Path, ".")}, err
}

type patternArguments struct {
	Pattern string `json:"pattern"`
	optionalPath
}

func glob(ctx context.Context, d tool.Draft, a patternArguments) (tool.Result, error) {
	pattern := path.Join(a.Path, a.Pattern)
	if relative, isInDraft := strings.CutPrefix(a.Pattern, d.Root+"/"); isInDraft {
		pattern = relative
	}
	if !doublestar.ValidatePattern(pattern) {
		return tool.Result{}, fmt.Errorf("%q is not a glob", a.Pattern)
	}
	text, err := walk(ctx, d, a.Path, func(out *strings.Builder, name string) {
		if doublestar.MatchUnvalidated(pattern, name) {
			out.WriteString(name + "\n")
		}
	})
	return tool.Result{Text: cmp.Or(text, "[no files]"), Summary: "glob " + a.Pattern}, err
}

func grep(ctx context.Context, d tool.Draft, a patternArguments) (tool.Result, error) {
	pattern, err := regexp.Compile(a.Pattern)
	if err != nil {
		return tool.Result{}, err
	}
	text, err := walk(ctx, d, a.Path, func(out *strings.Builder, name string) {
		_, content, err := load(d, name)
		if err == nil && !isBinary(content) {
			writeMatches(out, pattern, name, content)
		}
	})
	return tool.Result{Text: cmp.Or(text, "[no matches]"), Summary: "grep " + a.Pattern}, err
}

// writeMatches writes the lines of a file that match. Of a long line it writes the part around the first match.
func writeMatches(out *strings.Builder, pattern *regexp.Regexp, name, content string) {
	const margin = 120
	n := 0
	for line := range strings.Lines(strings.TrimPrefix(content, bom)) {
		n++
		at := pattern.FindStringIndex(strings.TrimRight(line, "\r\n"))
		if at != nil && out.Len() < maxShown {
			fmt.Fprintf(out, "%s:%d: %s\n", name, n, linePart(line, at[0]-margin, 3*margin))
		}
	}
}

// walk visits the files under a path, until the visits have written enough.
func walk(ctx context.Context, d tool.Draft, under string, visit func(*strings.Builder, string)) (string, error) {
	var out strings.Builder
	err := fs.WalkDir(d.Files.FS(), path.Clean(under), func(name string, entry fs.DirEntry, err error) error {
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
