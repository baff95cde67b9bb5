// Package files is the family of tools that read and edit the draft's files.
//
// A model sees a file as UTF-8 with LF line endings, and often gets its indentation or its line numbers wrong. So edits find
// their place by text, forgive indentation, and leave every byte that they need not touch as the file has it.
package files

import (
	"cmp"
	"fmt"
	"path"

	"github.com/pawl-dev/pawl/pkg/tool"
)

const (
	// maxShown bounds a tool's answer, and maxLine each line of a file within it.
	maxShown = 32 << 10
	maxLine  = 2000
	// maxFile bounds what a tool takes into memory.
	maxFile = 32 << 20
	// bom is the byte-order mark, which the model is never shown.
	bom = "\ufeff"
)

// Tools returns the family.
func Tools() []tool.Tool {
	const (
		aboutRead = "Show a file, with each line's number before a tab. The numbers are not part of the file. " +
			"It also reads what only commands see, such as a library that a traceback names."
		aboutDiff = "Apply a unified diff or patch to one or more files. Hunks are found by their text, not their line numbers."
	)
	return []tool.Tool{
		tool.New(core(tool.Reads, "read_file", aboutRead), read),
		tool.New(core(tool.Reads, "list_files", "List the files under a folder."), list),
		tool.New(core(tool.Reads, "glob", "List the files whose paths match a pattern such as **/*.go."), glob),
		tool.New(core(tool.Reads, "grep", "Find the lines that match a regular expression (RE2 syntax)."), grep),
		tool.New(core(tool.Writes, "edit_file", "Replace text that occurs exactly once in a file."), edit),
		tool.New(core(tool.Writes, "write_file", "Create a file, or replace all of one."), write),
		tool.New(searchable("apply_diff", aboutDiff), applyDiff),
		tool.New(searchable("move_file", "Move or rename a file or folder."), move),
		tool.New(searchable("delete_file", "Delete or remove a file."), remove),
	}
}

// core describes a tool that the model is always offered.
func core(effect tool.Effect, name, description string) tool.Entry {
	return tool.Entry{Name: name, Description: description, Effect: effect, Risk: tool.Low, Core: true, Plain: true}
}

// searchable describes a tool that writes, and that the model must find with tool_search.
func searchable(name, description string) tool.Entry {
	return tool.Entry{Name: name, Description: description, Effect: tool.Writes, Risk: tool.Low}
}

// pathArgument is the argument that most of the tools have.
type pathArgument struct {
	Path string `json:"path"`
}

func (p pathArgument) Footprint() tool.Footprint { return tool.Footprint{Paths: []string{p.Path}} }

// optionalPath is a path that stands for the whole draft if it is left out.
type optionalPath struct {
	Path string `json:"path,omitempty" jsonschema:"a file or folder; the whole draft by default"`
}

func (s optionalPath) Footprint() tool.Footprint {
	return pathArgument{cmp.Or(s.Path, ".")}.Footprint()
}

// load returns a file's cleaned name and its content.
func load(d tool.Draft, name string) (clean, text string, err error) {
	clean = path.Clean(name)
	if info, err := d.Files.Stat(clean); err == nil && info.Size() > maxFile {
		return "", "", fmt.Errorf("%s is over %d MiB: use run for it", clean, maxFile>>20)
	}
	data, err := d.Files.ReadFile(clean)
	return clean, string(data), err
}
