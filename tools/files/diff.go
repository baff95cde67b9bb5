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

// fileDiff has no name on the side where its file is not there.
type fileDiff struct {
	from, to string
	hunks    []hunk
}

type hunk struct{ old, new string }

// Passing over one of these would leave a part of the diff undone.
var strayChange = regexp.MustCompile(`^([-+]|rename from |copy from |new mode |Binary files |GIT binary )`)

// Models miscount lines, so the counts are not read, and each hunk becomes an edit.
func parseDiff(text string) (files []fileDiff, err error) {
	lines := strings.Split(strings.TrimRight(withEnding(text, "\n"), "\n"), "\n")
	var open *hunk
	for i := 0; i < len(lines); i++ {
		switch line := lines[i]; {
		case strings.HasPrefix(line, "--- ") && i+1 < len(lines) && strings.HasPrefix(lines[i+1], "+++ "):
			files = append(files, fileDiff{from: diffName(line, "a/"), to: diffName(lines[i+1], "b/")})
			open = nil
			i++
		case strings.HasPrefix(line, "@@") && len(files) > 0:
			file := &files[len(files)-1]
			file.hunks = append(file.hunks, hunk{})
			open = &file.hunks[len(file.hunks)-1]
		case open != nil && open.add(line, i+1 < len(lines) && strings.HasPrefix(lines[i+1], `\`)):
		case strayChange.MatchString(line):
			return nil, fmt.Errorf("line %d of the diff is in no hunk. Start each of a hunk's lines with a space, - or +, and use move_file and run for renames, modes and binary files", i+1)
		default:
			open = nil
		}
	}
	return files, nil
}

func diffName(line, prefix string) string {
	name, _, _ := strings.Cut(line[len("--- "):], "\t")
	return strings.TrimPrefix(strings.TrimPrefix(name, "/dev/null"), prefix)
}

// add reports whether the line belongs to a hunk.
func (h *hunk) add(line string, unended bool) bool {
	if line == "" {
		line = " "
	}
	text := line[1:]
	if !unended {
		text += "\n"
	}
	if line[0] == ' ' || line[0] == '-' {
		h.old += text
	}
	if line[0] == ' ' || line[0] == '+' {
		h.new += text
	}
	return strings.ContainsAny(line[:1], ` -+\`)
}

func (a diffArguments) Footprint() (f tool.Footprint) {
	files, _ := parseDiff(a.Diff) // one that does not parse touches nothing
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

func (f fileDiff) apply(ctx context.Context, d tool.Draft) (err error) {
	switch _, absent := d.Files.Lstat(f.to); {
	case f.to == "":
		return d.Files.Remove(f.from)
	case f.from == "" && (absent == nil || len(f.hunks) != 1):
		return fmt.Errorf("%s: a new file must not exist, and must have one hunk", f.to)
	case f.from == "":
		_, err = write(ctx, d, writeArguments{pathArgument{f.to}, f.hunks[0].new})
		return err
	case f.from != f.to:
		_, err = move(ctx, d, moveArguments{f.from, f.to})
	}
	for i := 0; i < len(f.hunks) && err == nil; i++ {
		_, err = edit(ctx, d, editArguments{pathArgument{f.to}, f.hunks[i].old, f.hunks[i].new})
		if err != nil {
			err = fmt.Errorf("hunk %d of %w", i+1, err)
		}
	}
	return err
}
