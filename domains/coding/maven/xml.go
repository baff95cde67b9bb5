package maven

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"
)

// node is a part of an XML document. It keeps the text that it was read from, so a document
// can be changed in one place and written back with its comments and its layout.
// The methods that only read accept a nil node, which stands for an element that is not there.
type node struct {
	// name is empty for the document itself, and for text and comments.
	name string
	// opening and closing are an element's tags as written. Other nodes have all their text in opening.
	opening string
	closing string
	// data is the decoded text of a text node.
	data     string
	children []*node
}

// maxDepth keeps a hostile document from exhausting the stack.
const maxDepth = 200

// parseXML returns a document, or nil if it is not well formed.
func parseXML(text string) *node {
	// Each byte keeps its offset, whatever the encoding. Names and coordinates are in ASCII.
	masked := []byte(text)
	for i, b := range masked {
		if b >= 0x80 {
			masked[i] = '_'
		}
	}
	decoder := xml.NewDecoder(strings.NewReader(string(masked)))
	decoder.Entity = xml.HTMLEntity
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	open := []*node{{}}
	for len(open) < maxDepth {
		start := decoder.InputOffset()
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return open[0]
		}
		if err != nil {
			return nil
		}
		parent := open[len(open)-1]
		child := &node{opening: text[start:decoder.InputOffset()]}
		switch token := token.(type) {
		case xml.StartElement:
			child.name = token.Name.Local
			open = append(open, child)
		case xml.EndElement:
			parent.closing = child.opening
			open = open[:len(open)-1]
			continue
		case xml.CharData:
			child.data = string(token)
		}
		parent.children = append(parent.children, child)
	}
	return nil
}

func element(name string, children ...*node) *node {
	n := &node{name: name, opening: "<" + name + ">", closing: "</" + name + ">"}
	n.add(children...)
	return n
}

func leaf(name, value string) *node {
	var escaped strings.Builder
	// Writing to a Builder never fails.
	_ = xml.EscapeText(&escaped, []byte(value))
	return element(name, &node{opening: escaped.String(), data: value})
}

// add appends those children that are not nil.
func (n *node) add(children ...*node) {
	if n.name != "" && n.closing == "" {
		n.opening = strings.TrimSuffix(n.opening, "/>") + ">"
		n.closing = "</" + n.name + ">"
	}
	for _, child := range children {
		if child != nil {
			n.children = append(n.children, child)
		}
	}
}

// all returns the elements at the end of a path of names, in which "*" is any name.
func (n *node) all(names ...string) []*node {
	if n == nil {
		return nil
	}
	if len(names) == 0 {
		return []*node{n}
	}
	var found []*node
	for _, child := range n.children {
		if child.name != "" && (child.name == names[0] || names[0] == "*") {
			found = append(found, child.all(names[1:]...)...)
		}
	}
	return found
}

// child returns the first element at the end of a path, or nil.
func (n *node) child(names ...string) *node {
	if found := n.all(names...); len(found) > 0 {
		return found[0]
	}
	return nil
}

// value returns the text of the first element at the end of a path, or "".
func (n *node) value(names ...string) string {
	found := n.child(names...)
	if found == nil {
		return ""
	}
	var text strings.Builder
	for _, child := range found.children {
		text.WriteString(child.data)
	}
	return strings.TrimSpace(text.String())
}

// ensure returns the element at the end of a path, and makes those on the way that are missing.
func (n *node) ensure(names ...string) *node {
	for _, name := range names {
		if n.child(name) == nil {
			n.add(element(name))
		}
		n = n.child(name)
	}
	return n
}

// replace puts one child in another's place. With a nil replacement it removes the child.
func (n *node) replace(old, replacement *node) {
	i := slices.Index(n.children, old)
	if replacement == nil {
		n.children = slices.Delete(n.children, i, i+1)
		return
	}
	n.children[i] = replacement
}

func (n *node) String() string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	text.WriteString(n.opening)
	for _, child := range n.children {
		text.WriteString(child.String())
	}
	return text.String() + n.closing
}

// meaning returns an element without its comments and its layout, for comparisons.
func (n *node) meaning() string {
	if n == nil {
		return ""
	}
	var text strings.Builder
	for _, child := range n.all("*") {
		text.WriteString(child.meaning())
	}
	return "<" + n.name + ">" + n.value() + text.String() + "</>"
}

// only returns a new element with the text of the named children, and nothing else of the original.
func (n *node) only(names ...string) *node {
	if n == nil {
		return nil
	}
	copied := element(n.name)
	for _, name := range names {
		for _, child := range n.all(name) {
			copied.add(leaf(child.name, child.value()))
		}
	}
	return copied
}
