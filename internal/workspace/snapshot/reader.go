package snapshot

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	// A domain that has read this many files of one kind is taken to be reading them all.
	readAheadAfter = 4
	readAheadFiles = 256
	// Larger files are read only when they are asked for.
	readAheadSize = 128 << 10
)

// reader reads a tree's files for one caller, and remembers them. Each read from git starts a process,
// so a domain that looks at every source file of a large project would spend most of its time on that.
type reader struct {
	tree Tree
	// contents is keyed by object, and reads counts by extension the files that were not there yet.
	contents map[string][]byte
	reads    map[string]int
}

// read returns nil, and no error, for a file that is not there.
func (r *reader) read(ctx context.Context, name string) ([]byte, error) {
	entry, found := r.tree.Entries[name]
	if !found || r.contents[entry.Object] != nil {
		return r.contents[entry.Object], nil
	}
	r.reads[path.Ext(name)]++
	if r.reads[path.Ext(name)]%readAheadAfter == 0 {
		if err := r.readAhead(ctx, name); err != nil {
			return nil, err
		}
	}
	if r.contents[entry.Object] == nil {
		content, err := r.tree.Read(ctx, name)
		if err != nil {
			return nil, err
		}
		// An empty file must differ from one that is absent.
		r.contents[entry.Object] = append([]byte{}, content...)
	}
	return r.contents[entry.Object], nil
}

// readAhead reads a file together with the small ones of its kind that follow it.
func (r *reader) readAhead(ctx context.Context, name string) error {
	first, _ := slices.BinarySearch(r.tree.paths, name)
	var objects []string
	for _, next := range r.tree.paths[first:] {
		object := r.tree.Entries[next].Object
		if path.Ext(next) == path.Ext(name) && r.contents[object] == nil {
			objects = append(objects, object)
		}
		if len(objects) == readAheadFiles {
			break
		}
	}
	small, err := r.smallObjects(ctx, objects)
	if err != nil || len(small) == 0 {
		return err
	}
	// Git gives each object as a line with its size, its content, and a line break.
	rest, err := r.batch(ctx, "--batch=%(objectsize)", small)
	if err != nil {
		return err
	}
	for _, object := range small {
		head, body, _ := bytes.Cut(rest, []byte("\n"))
		size, err := strconv.Atoi(string(head))
		if err != nil || size >= len(body) {
			return fmt.Errorf("git gave %q for the object %s", head, object)
		}
		r.contents[object] = body[:size:size]
		rest = body[size+1:]
	}
	return nil
}

// smallObjects returns those of the objects that are worth reading ahead.
func (r *reader) smallObjects(ctx context.Context, objects []string) (small []string, err error) {
	listed, err := r.batch(ctx, "--batch-check=%(objectsize) %(objectname)", objects)
	for line := range strings.Lines(string(listed)) {
		written, object, _ := strings.Cut(strings.TrimSpace(line), " ")
		if size, unreadable := strconv.Atoi(written); unreadable == nil && size <= readAheadSize {
			small = append(small, object)
		}
	}
	return small, err
}

func (r *reader) batch(ctx context.Context, mode string, objects []string) ([]byte, error) {
	return r.tree.store.git.Run(ctx, strings.NewReader(strings.Join(objects, "\n")+"\n"), "cat-file", mode)
}
