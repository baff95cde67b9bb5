// Package core is the family of tools that every model is offered.
package core

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/tool"
)

const (
	// maxShown bounds a tool's answer, and maxLine each line of a file within it.
	maxShown = 32 << 10
	maxLine  = 2000
	// maxFile bounds what a tool takes into memory.
	maxFile = 32 << 20
	bom     = "\ufeff"
)

// Tools returns the family.
func Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("read_file", "Show a file, with each line's number before a tab. The numbers are not part of the file.", read),
		tool.New("list_files", "List the files under a folder.", list),
		tool.New("search", "Find the lines that match a regular expression (RE2 syntax).", search),
		tool.New("edit_file", "Replace text that occurs exactly once in a file.", edit),
		tool.New("write_file", "Create a file, or replace all of one.", write),
		tool.New("run", "Run a POSIX shell command at the top of the draft. It has no network, no terminal and no git history. Changes to files are kept.", run),
	}
}

// local returns a path in its clean form. Links are the business of Site.Files.
func local(name string) (string, error) {
	parts := strings.Split(strings.ToLower(name), "/")
	if path.IsAbs(name) || slices.Contains(parts, "..") || slices.Contains(parts, ".git") {
		return "", fmt.Errorf("%q is outside the draft: use a relative path, without .. or .git", name)
	}
	return path.Clean(name), nil
}

func load(site domain.Site, name string) (clean, text string, err error) {
	if clean, err = local(name); err != nil {
		return "", "", err
	}
	if info, err := site.Files.Stat(clean); err == nil && info.Size() > maxFile {
		return "", "", fmt.Errorf("%s is over %d MiB: use run for it", clean, maxFile>>20)
	}
	data, err := site.Files.ReadFile(clean)
	return clean, string(data), err
}
