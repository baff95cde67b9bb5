package git

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"
)

// Converter changes files between the two forms that they have under the user's line-ending rules and filters:
// as they are in the work tree, and as they are in the repository and in git diff. It adds no object to the repository.
type Converter struct {
	// git runs at the top of the work tree, with a scratch folder for its objects.
	git             Runner
	scratch, prefix string
	rules           map[string]conversion
}

// conversion is what git does to one file.
type conversion struct {
	// filtered says that more than the line ends can change.
	filtered bool
	// toLF says that the repository's form may have LF for CRLF, and toCRLF that the work tree's may have CRLF for LF.
	toLF, toCRLF bool
}

// NewConverter returns one for some files of a folder. If that is in no repository, it changes nothing. Close it after use.
func NewConverter(ctx context.Context, dir string, paths []string) (*Converter, error) {
	c := &Converter{}
	user := User(dir)
	top, _ := user.Line(ctx, "rev-parse", "--show-toplevel")
	if top == "" || len(paths) == 0 {
		return c, ctx.Err()
	}
	var err error
	c.rules, err = conversions(ctx, user, paths)
	if err != nil {
		return nil, err
	}
	c.prefix, err = user.Line(ctx, "rev-parse", "--show-prefix")
	if err != nil {
		return nil, err
	}
	objects, err := user.Line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	if err != nil {
		return nil, err
	}
	c.scratch, err = os.MkdirTemp("", "pawl-objects-")
	c.git = User(top).With("GIT_OBJECT_DIRECTORY="+c.scratch, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+objects)
	return c, err
}

// Close removes the converter's scratch folder.
func (c *Converter) Close() {
	// What is left is cleaned away with the rest of the temporary files.
	_ = os.RemoveAll(c.scratch)
}

// conversions returns the rule of each path that has one.
func conversions(ctx context.Context, user Runner, paths []string) (map[string]conversion, error) {
	listed, err := user.Run(ctx, Records(paths), "check-attr", "-z", "--stdin", "text", "eol", "filter", "ident", "working-tree-encoding")
	if err != nil {
		return nil, err
	}
	// Each answer has a path, an attribute and its value.
	attributes := map[string]map[string]string{}
	for answer := range slices.Chunk(strings.Split(strings.TrimSuffix(string(listed), "\x00"), "\x00"), 3) {
		if attributes[answer[0]] == nil {
			attributes[answer[0]] = map[string]string{}
		}
		if answer[2] != "unspecified" {
			attributes[answer[0]][answer[1]] = answer[2]
		}
	}
	// Git fails for a setting that is not set.
	autoCRLF, _ := user.Line(ctx, "config", "--type=bool-or-str", "core.autocrlf")
	lineEnd, _ := user.Line(ctx, "config", "core.eol")

	rules := map[string]conversion{}
	for path, set := range attributes {
		has := func(name string) bool { return set[name] != "" && set[name] != "unset" }
		rule := conversion{filtered: has("filter") || has("ident") || has("working-tree-encoding")}
		rule.toLF = set["text"] != "unset" && (has("text") || has("eol") || autoCRLF == "true" || autoCRLF == "input")
		rule.toCRLF = rule.toLF && (set["eol"] == "crlf" || autoCRLF == "true" || lineEnd == "crlf")
		if rule != (conversion{}) {
			rules[path] = rule
		}
	}
	return rules, nil
}

// Applies reports whether the two forms of a file can differ.
func (c *Converter) Applies(path string) bool { return c.rules[path] != conversion{} }

// ToRepository returns a work tree's file as git add would store it.
func (c *Converter) ToRepository(ctx context.Context, path string, content []byte) ([]byte, error) {
	rule := c.rules[path]
	losesCRLF := rule.toLF && bytes.Contains(content, []byte("\r\n"))
	if !rule.filtered && (!losesCRLF || c.isStoredWithCRLF(ctx, path)) {
		return content, nil
	}
	object, err := c.git.Run(ctx, bytes.NewReader(content), "hash-object", "-w", "--stdin", "--path="+c.prefix+path)
	if err != nil {
		return nil, err
	}
	return c.git.Run(ctx, nil, "cat-file", "blob", strings.TrimSpace(string(object)))
}

// isStoredWithCRLF reports whether the repository has CRLF in a file whatever the rules say. Git leaves the line ends of such a file alone.
func (c *Converter) isStoredWithCRLF(ctx context.Context, path string) bool {
	// A file that the index lacks has no line ends there.
	staged, _ := c.git.Run(ctx, nil, "cat-file", "blob", ":0:"+c.prefix+path)
	return bytes.Contains(staged, []byte("\r\n"))
}

// ToWorkTree returns a repository's file as git checkout would write it.
func (c *Converter) ToWorkTree(ctx context.Context, path string, content []byte) ([]byte, error) {
	rule := c.rules[path]
	if !rule.filtered && !rule.toCRLF {
		return content, nil
	}
	object, err := c.git.Run(ctx, bytes.NewReader(content), "hash-object", "-w", "--stdin", "--no-filters")
	if err != nil {
		return nil, err
	}
	return c.git.Run(ctx, nil, "cat-file", "--filters", "--path="+c.prefix+path, strings.TrimSpace(string(object)))
}
