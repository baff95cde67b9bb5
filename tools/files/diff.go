package files

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/tool"
)

type diffArguments struct {
	Diff string `json:"diff"`
}

// fileDiff is the part of a diff that is about one file. A new file has no from, and a deleted one has no to.
type fileDiff struct {
	from, to string
	hunks    []hunk
}

// hunk is a text and its replacement, each with the lines of context.
type hunk struct{ old, new string }

// strayChange matches a line that asks for a change. To pass over one outside a hunk would leave a part of the diff undone.
var strayChange = regexp.MustCompile(`^([-+]|rename from |copy from |new mode |Binary files |GIT binary )`)

// parseDiff reads a unified diff. Models miscount lines, so the counts are not read, and each hunk becomes an edit.
func parseDiff(text string) ([]fileDiff, error) {
	lines := strings.Split(strings.TrimRight(withEnding(text, "\n"), "\n"), "\n")
	var files []fileDiff
	var open *hunk
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		next := ""
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		switch {
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(next, "+++ "):
			files = append(files, fileDiff{from: diffName(line, "a/"), to: diffName(next, "b/")})
			open = nil
			i++
		case strings.HasPrefix(line, "@@") && len(files) > 0:
			file := &files[len(files)-1]
			file.hunks = append(file.hunks, hunk{})
			open = &file.hunks[len(file.hunks)-1]
		case open != nil && isHunkLine(line):
			open.add(line, next)
		case strayChange.MatchString(line):
			return nil, fmt.Errorf("line %d of the diff is in no hunk. Start each of a hunk's lines with a space, - or +, "+
				"and use move_file and run for renames, modes and binary files", i+1)
		default:
			open = nil
		}
	}
	return files, nil
}

// diffName returns the path in a --- or +++ line, or "" for /dev/null.
func diffName(line, prefix string) string {
	name, _, _ := strings.Cut(line[len("--- "):], "\t")
	return strings.TrimPrefix(strings.TrimPrefix(name, "/dev/null"), prefix)
}

// isHunkLine also accepts an empty line, which is a line of context that has lost its space.
func isHunkLine(line string) bool {
	return line == "" || strings.ContainsAny(line[:1], ` -+\`)
}

// add takes in one line of a hunk. The next line may be the note that it has no newline at its end.
func (h *hunk) add(line, next string) {
	if line == "" {
		line = " "
	}
	text := line[1:]
	if !strings.HasPrefix(next, `\`) {
		text += "\n"
	}
	switch line[0] {
	case ' ':
		h.old += text
		h.new += text
	case '-':
		h.old += text
	case '+':
		h.new += text
	}
}

func (a diffArguments) Footprint() (f tool.Footprint) {
	// A diff that does not parse touches nothing.
	files, _ := parseDiff(a.Diff)
	for _, file := range files {
		f.Paths = append(f.Paths, file.from, file.to)
	}
	return f
}

func applyDiff(ctx context.Context, d tool.Draft, a diffArguments) (result tool.Result, err error) {
	files, err := parseDiff(a.Diff)
	if err != nil {
		return result, err
	}
	if len(files) == 0 {
		return result, errors.New("it is not a unified diff: start each file with a --- line and a +++ line, and each hunk with @@")
	}
	for _, file := range files {
		if err := file.apply(ctx, d); err != nil {
			return result, err
		}
		if file.to != "" {
			result.Wrote = append(result.Wrote, file.to)
		}
	}
	result.Summary = fmt.Sprintf("apply a diff to %d files", len(files))
	result.Text = "The diff is applied."
	return result, nil
}

func (f fileDiff) apply(ctx context.Context, d tool.Draft) error {
	if f.to == "" {
		return d.Files.Remove(f.from)
	}
	if f.from == "" {
		return f.create(ctx, d)
	}
	if f.from != f.to {
		if _, err := move(ctx, d, moveArguments{From: f.from, To: f.to}); err != nil {
			return err
		}
	}
	for i, h := range f.hunks {
		if _, err := edit(ctx, d, editArguments{pathArgument{f.to}, h.old, h.new}); err != nil {
			return fmt.Errorf("hunk %d of %w", i+1, err)
		}
	}
	return nil
}

func (f fileDiff) create(ctx context.Context, d tool.Draft) error {
	_, err := d.Files.Lstat(f.to)
	exists := err == nil
	if exists || len(f.hunks) != 1 {
		return fmt.Errorf("%s: a new file must not exist, and must have one hunk", f.to)
	}
	_, err = write(ctx, d, writeArguments{pathArgument{f.to}, f.hunks[0].new})
	return err
}
