package snapshot

import (
	"bufio"
	"context"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
)

// Revise is Commit where nothing has changed but the content of some of a tree's regular files.
// It writes only the folders above them, where an index would be written whole.
func (s *Slot) Revise(ctx context.Context, t Tree, names []string) (Tree, error) {
	for _, name := range names {
		info, err := os.Lstat(filepath.Join(s.Dir, name))
		if err != nil {
			return t, err
		}
		if info.Size() > MaxChange/int64(len(names)) {
			return t, ErrTooLarge
		}
		object, err := s.git.Line(ctx, "hash-object", "-w", "--no-filters", "--", name)
		if err != nil {
			return t, err
		}
		t = t.clone()
		t.Entries[name] = Entry{Mode: t.Entries[name].Mode, Object: object}
		t.ID, err = t.writeAbove(ctx, name)
		if err != nil {
			return t, err
		}
	}
	t.store.listed.Add(t.ID, t)
	return t, nil
}

// writeAbove writes the folders above a file from the inside out, and returns the id of the top one.
// One git process writes them all: it is fed a folder's listing, and answers with the id that the next listing needs.
func (t Tree) writeAbove(ctx context.Context, name string) (string, error) {
	listings, feed, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer feed.Close()
	ids, written := io.Pipe()
	defer ids.Close()
	go func() {
		defer listings.Close()
		err := t.store.git.Stream(ctx, listings, written, "mktree", "--batch", "-z", "--missing")
		written.CloseWithError(err)
	}()

	answers := bufio.NewReader(ids)
	for folder := path.Dir(name); ; folder = path.Dir(folder) {
		// An empty record ends a listing. If git has gone, the read below says why.
		_, _ = io.Copy(feed, git.Records(append(t.children(folder), "")))
		line, err := answers.ReadString('\n')
		if err != nil {
			return "", err
		}
		id := strings.TrimSpace(line)
		if folder == "." {
			return id, nil
		}
		t.folders[folder] = id
	}
}

// children returns what lies directly in a folder, as records for git mktree.
func (t Tree) children(folder string) (records []string) {
	prefix := strings.TrimPrefix(folder+"/", "./")
	child := func(path string) (string, bool) {
		name, within := strings.CutPrefix(path, prefix)
		return name, within && !strings.Contains(name, "/")
	}
	for path, object := range t.folders {
		if name, is := child(path); is {
			records = append(records, modeFolder+" tree "+object+"\t"+name)
		}
	}
	for _, path := range t.paths {
		if name, is := child(path); is {
			records = append(records, t.Entries[path].Mode+" blob "+t.Entries[path].Object+"\t"+name)
		}
	}
	return records
}
