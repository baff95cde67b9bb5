package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Entry is a file in a tree. The zero value is a file that is not there.
type Entry struct{ Mode, Object string }

func (e Entry) exists() bool { return e != Entry{} }

func (e Entry) isRegular() bool { return e.Mode == ModeFile || e.Mode == ModeExecutable }

// The modes that git gives files.
const (
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeLink       = "120000"
	ModeSubmodule  = "160000"
	modeFolder     = "040000"
)

// EmptyTree is the id of the tree with no files, which git always has.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// Tree is the listing of a tree whose objects are in the store. Listings are shared, so nobody may change one.
type Tree struct {
	ID      string
	Entries map[string]Entry
	// folders holds the object of each one but the top.
	folders map[string]string
	paths   []string
	store   *Store
}

// Paths returns the tree's files in order.
func (t Tree) Paths() []string { return slices.Clone(t.paths) }

// Read returns a file's content, or a link's target.
func (t Tree) Read(ctx context.Context, path string) ([]byte, error) {
	entry, found := t.Entries[path]
	if !found {
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	}
	return t.store.git.Run(ctx, nil, "cat-file", "blob", entry.Object)
}

// Files returns the tree as a domain reads it. It is not for concurrent use.
func (t Tree) Files(ctx context.Context) domain.Files {
	r := &reader{tree: t, contents: map[string][]byte{}, reads: map[string]int{}}
	return domain.Files{
		Paths:      t.Paths(),
		Read:       func(path string) ([]byte, error) { return r.read(ctx, path) },
		ID:         func(path string) string { return t.Entries[path].Object },
		Containing: func(text string) ([]string, error) { return t.containing(ctx, text) },
	}
}

// containing returns the paths of the text files that hold some text.
func (t Tree) containing(ctx context.Context, text string) ([]string, error) {
	paths, err := t.store.git.Fields(ctx, "grep", "-lzIF", "-e", text, t.ID)
	// When nothing matches, git exits with 1 and says nothing.
	if exit, silent := errors.AsType[*exec.ExitError](err); silent && exit.ExitCode() == 1 {
		return nil, nil
	}
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, t.ID+":")
	}
	return paths, err
}

// Changed returns, in order, the paths at which two trees differ.
func (t Tree) Changed(other Tree) []string {
	var paths []string
	for path, entry := range t.Entries {
		if other.Entries[path] != entry {
			paths = append(paths, path)
		}
	}
	// Mostly the trees have the same paths, and then the other need not be searched for files of its own.
	isInOther := func(path string) bool { return other.Entries[path].exists() }
	haveSamePaths := len(t.paths) == len(other.paths) && lists.All(paths, isInOther)
	if !haveSamePaths {
		onlyInOther := lists.Without(other.paths, func(path string) bool { return t.Entries[path].exists() })
		paths = append(paths, onlyInOther...)
	}
	slices.Sort(paths)
	return paths
}

// With returns t with some files written or, where the content is nil, removed.
// A file that ends up with the same content as in the tree like also gets its mode from there.
func (t Tree) With(ctx context.Context, files map[string][]byte, like Tree) (Tree, error) {
	entries := map[string]Entry{}
	for path, content := range files {
		if content == nil {
			entries[path] = Entry{}
			continue
		}
		id, err := t.store.git.Run(ctx, bytes.NewReader(content), "hash-object", "-w", "--stdin")
		if err != nil {
			return Tree{}, err
		}
		entries[path] = Entry{Mode: cmp.Or(t.Entries[path].Mode, ModeFile), Object: strings.TrimSpace(string(id))}
		if like.Entries[path].Object == entries[path].Object {
			entries[path] = like.Entries[path]
		}
	}
	return t.Under(ctx, entries)
}

// Under returns t with the entries laid over it. A zero entry removes its file.
func (t Tree) Under(ctx context.Context, over map[string]Entry) (Tree, error) {
	if len(over) == 0 {
		return t, nil
	}
	entries := maps.Clone(t.Entries)
	maps.Copy(entries, over)
	maps.DeleteFunc(entries, func(_ string, entry Entry) bool { return !entry.exists() })
	id, err := t.store.writeTree(ctx, entries)
	if err != nil {
		return Tree{}, err
	}
	return t.Next(ctx, id)
}

// writeTree stores a tree of the entries, and returns its id.
func (s *Store) writeTree(ctx context.Context, entries map[string]Entry) (string, error) {
	var records []string
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		records = append(records, entries[path].Mode+" "+entries[path].Object+"\t"+path)
	}
	return s.buildTree(ctx, func(index git.Runner) error {
		return index.Stream(ctx, git.Records(records), nil, "update-index", "-z", "--index-info")
	})
}
