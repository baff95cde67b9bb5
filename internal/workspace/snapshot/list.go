package snapshot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// recentTrees is how many listings a store remembers. One of the largest takes about 20 MiB.
const recentTrees = 8

// Load fetches a snapshot and lists it.
func (s *Store) Load(ctx context.Context, snapshot contracts.Snapshot) (Tree, error) {
	if err := s.Fetch(ctx, snapshot); err != nil {
		return Tree{}, err
	}
	return s.List(ctx, snapshot.Tree)
}

// List lists a tree that is already in the store.
func (s *Store) List(ctx context.Context, id string) (Tree, error) {
	return Tree{ID: EmptyTree, Entries: map[string]Entry{}, folders: map[string]string{}, store: s}.Next(ctx, id)
}

// Next is List for a tree that differs little from t, and reads only where it does.
func (t Tree) Next(ctx context.Context, id string) (Tree, error) {
	if known, found := t.store.listed.Get(id); found {
		return known, nil
	}
	records, err := t.store.git.Fields(ctx, "diff-tree", "-r", "-t", "-z", "--no-renames", t.ID, id)
	if err != nil {
		return Tree{}, err
	}
	next := t.clone()
	sameFiles := true
	for record := range slices.Chunk(records, 2) {
		change := parseChange(record[0])
		path := record[1]
		switch {
		case change.now.Mode == modeFolder:
			next.folders[path] = change.now.Object
		case change.oldMode == modeFolder:
			delete(next.folders, path)
		case change.status == "D":
			delete(next.Entries, path)
			sameFiles = false
		default:
			next.Entries[path] = change.now
			sameFiles = sameFiles && change.status != "A"
		}
	}
	next.ID = id
	if !sameFiles {
		next.paths = slices.Sorted(maps.Keys(next.Entries))
	}
	t.store.listed.Add(id, next)
	return next, nil
}

// rawChange is what git diff-tree says of one path.
type rawChange struct {
	oldMode string
	now     Entry
	// status is a letter, such as A for added and D for deleted.
	status string
}

// parseChange reads a record of the form ":OLDMODE NEWMODE OLDOBJECT NEWOBJECT STATUS".
func parseChange(record string) rawChange {
	fields := strings.Fields(strings.TrimPrefix(record, ":"))
	return rawChange{oldMode: fields[0], now: Entry{Mode: fields[1], Object: fields[3]}, status: fields[4]}
}

func (t Tree) clone() Tree {
	t.Entries = maps.Clone(t.Entries)
	t.folders = maps.Clone(t.folders)
	return t
}

// newObjects returns the objects of a tree that another lacks, in order.
func (t Tree) newObjects(old Tree) []string {
	objects := map[string]bool{t.ID: true}
	for _, path := range t.Changed(old) {
		objects[t.Entries[path].Object] = true
	}
	for path, object := range t.folders {
		if old.folders[path] != object {
			objects[object] = true
		}
	}
	// A file that has only moved is not stored again.
	for _, entry := range old.Entries {
		delete(objects, entry.Object)
	}
	// A file that was removed has no object.
	delete(objects, "")
	return slices.Sorted(maps.Keys(objects))
}
