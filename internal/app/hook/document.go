package hook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// document is an agent's file of settings. An edit leaves every other byte of it as it was, comments included.
type document struct {
	path string
	root hujson.Value
	// mark is the byte-order mark that the file has, if any. What is added gets the file's own newline and indent.
	mark, newline, indent string
}

var firstIndent = regexp.MustCompile(`\n([ \t]+)"`)

// readDocument returns an empty object for a file that is absent or blank.
func readDocument(path string) (*document, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	d := &document{path: path, newline: "\n", indent: "  "}
	text, hasMark := bytes.CutPrefix(data, []byte("\ufeff"))
	if hasMark {
		d.mark = "\ufeff"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if found := firstIndent.FindSubmatch(text); found != nil {
		d.indent = string(found[1])
	}
	d.root, err = hujson.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if _, isObject := d.root.Value.(*hujson.Object); !isObject {
		return nil, fmt.Errorf("%s must hold a JSON object", path)
	}
	return d, nil
}

func (d *document) top() *hujson.Object { return d.root.Value.(*hujson.Object) }

// write replaces the file in one step. It follows a link, and keeps the file's mode.
func (d *document) write() error {
	path := d.path
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		path, err = filepath.EvalSymlinks(path)
		if err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	prepared := path + ".pawl-new"
	if err := os.WriteFile(prepared, append([]byte(d.mark), d.root.Pack()...), mode); err != nil {
		return errors.Join(err, os.Remove(prepared))
	}
	return os.Rename(prepared, path)
}

// lineAt returns the start of a new line at some depth of nesting.
func (d *document) lineAt(depth int) hujson.Extra {
	return hujson.Extra(d.newline + strings.Repeat(d.indent, depth))
}

// valueAt returns a Go value as JSON that is laid out for some depth.
func (d *document) valueAt(depth int, value any) hujson.Value {
	// Only plain data comes here, and what was just written can be read.
	text, _ := json.MarshalIndent(value, strings.Repeat(d.indent, depth), d.indent)
	parsed, _ := hujson.Parse(bytes.ReplaceAll(text, []byte("\n"), []byte(d.newline)))
	return parsed
}

// addMember adds a key to an object whose members lie at some depth.
func (d *document) addMember(object *hujson.Object, depth int, key string, value any) {
	if len(object.Members) == 0 && len(object.AfterExtra) == 0 {
		object.AfterExtra = d.lineAt(depth - 1)
	}
	member := hujson.ObjectMember{Name: hujson.Value{BeforeExtra: d.lineAt(depth), Value: hujson.String(key)}, Value: d.valueAt(depth, value)}
	member.Value.BeforeExtra = hujson.Extra(" ")
	object.Members = append(object.Members, member)
}

// addElement adds a value to a list whose elements lie at some depth.
func (d *document) addElement(list *hujson.Array, depth int, value any) {
	if len(list.Elements) == 0 && len(list.AfterExtra) == 0 {
		list.AfterExtra = d.lineAt(depth - 1)
	}
	element := d.valueAt(depth, value)
	element.BeforeExtra = d.lineAt(depth)
	list.Elements = append(list.Elements, element)
}

// memberOf returns what an object has under a key, if it is an object and that is of the wanted sort.
func memberOf[T hujson.ValueTrimmed](holder hujson.ValueTrimmed, key string) (value T, found bool) {
	object, isObject := holder.(*hujson.Object)
	if !isObject {
		return value, false
	}
	for _, member := range object.Members {
		if keyOf(member) == key {
			value, found = member.Value.Value.(T)
		}
	}
	return value, found
}

func keyOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

func hasKey(object *hujson.Object, key string) bool {
	return slices.ContainsFunc(object.Members, func(member hujson.ObjectMember) bool { return keyOf(member) == key })
}

func removeMember(object *hujson.Object, key string) {
	object.Members = slices.DeleteFunc(object.Members, func(member hujson.ObjectMember) bool { return keyOf(member) == key })
	if len(object.Members) > 0 {
		// Space after the last value would be written with a comma, which plain JSON does not allow there.
		object.Members[len(object.Members)-1].Value.AfterExtra = nil
	}
}

// removeElements removes those of a list's elements that meet a condition, and reports whether that has left it empty.
func removeElements(list *hujson.Array, unwanted func(hujson.Value) bool) (isEmptied bool) {
	count := len(list.Elements)
	list.Elements = slices.DeleteFunc(list.Elements, unwanted)
	if len(list.Elements) > 0 && len(list.Elements) < count {
		list.Elements[len(list.Elements)-1].AfterExtra = nil
	}
	return count > 0 && len(list.Elements) == 0
}
