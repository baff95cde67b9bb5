package coding

import (
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/syntax"
)

// maxParsed is the size of the largest file that is read as code. A larger one is generated, and is treated as data.
const maxParsed = 2 << 20

// parse reads a text as the source file with some name. It returns nil if the file's language has no grammar, or the text is too long.
func (ls languages) parse(name, text string) *syntax.File {
	l, _ := ls.ofSource(name)
	if l.Grammar == nil || len(text) > maxParsed {
		return nil
	}
	return l.Grammar.Parse(text)
}

// parseIn reads one of a tree's files. One that the tree lacks has no statements.
func (ls languages) parseIn(tree domain.Files, name string) *syntax.File {
	return ls.parse(name, tree.Text(name))
}
