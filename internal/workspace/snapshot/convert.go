package snapshot

import (
	"bytes"
	"context"
)

// Conversion returns a file in another form, as the methods of a git.Converter do.
type Conversion func(ctx context.Context, path string, content []byte) ([]byte, error)

// Converted returns t with some of its files in another form. It passes over links, and files that it lacks.
func (t Tree) Converted(ctx context.Context, paths []string, convert Conversion) (Tree, error) {
	files := t.Files(ctx)
	changed := map[string][]byte{}
	for _, path := range paths {
		if !t.Entries[path].isRegular() {
			continue
		}
		content, err := files.Read(path)
		if err != nil {
			return Tree{}, err
		}
		converted, err := convert(ctx, path, content)
		if err != nil {
			return Tree{}, err
		}
		if !bytes.Equal(content, converted) {
			// To With, nil would mean that the file is gone.
			changed[path] = append([]byte{}, converted...)
		}
	}
	return t.With(ctx, changed, Tree{})
}
