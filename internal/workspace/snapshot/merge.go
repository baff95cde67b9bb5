package snapshot

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// The lines that open and close a conflict which Merge has marked.
const (
	ConflictStart = "<<<<<<< " + oursLabel
	ConflictEnd   = ">>>>>>> " + theirsLabel

	oursLabel   = "pawl: the other steps"
	theirsLabel = "pawl: this step"
)

// Merge joins two trees that descend from base, and lists the files that conflict. Such a
// file has both sides between marks or, where that cannot be done, stays as t has it.
func (t Tree) Merge(ctx context.Context, base, theirs Tree) (merged Tree, conflicts []string, err error) {
	taken := map[string]Entry{}
	joined := map[string][]byte{}
	for _, path := range base.Changed(theirs) {
		was := base.Entries[path]
		ours := t.Entries[path]
		other := theirs.Entries[path]
		switch {
		case ours == was || ours == other:
			taken[path] = other
		case !ours.isRegular() || !other.isRegular():
			conflicts = append(conflicts, path)
		default:
			content, clean, err := t.store.mergeFile(ctx, ours, was, other)
			if err != nil {
				return Tree{}, nil, err
			}
			if content != nil {
				joined[path] = content
			}
			if ours.Mode == was.Mode {
				taken[path] = Entry{Mode: other.Mode, Object: ours.Object}
			}
			if !clean {
				conflicts = append(conflicts, path)
			}
		}
	}
	merged, err = t.Under(ctx, taken)
	if err != nil {
		return merged, nil, err
	}
	// Where one side has a file and the other a folder of the same name, git keeps only one.
	for _, path := range slices.Concat(t.Paths(), theirs.Paths()) {
		entry, changed := taken[path]
		if _, kept := merged.Entries[path]; !kept && (entry != Entry{} || (!changed && t.Entries[path] != Entry{})) {
			conflicts = append(conflicts, path)
		}
	}
	merged, err = merged.With(ctx, joined, Tree{})
	return merged, lists.SortedSet(conflicts), err
}

func (e Entry) isRegular() bool { return e.Mode == ModeFile || e.Mode == ModeExecutable }

// mergeFile returns no content for files that are not text.
func (s *Store) mergeFile(ctx context.Context, ours, base, theirs Entry) (content []byte, clean bool, err error) {
	dir, err := os.MkdirTemp(s.dir, "merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "-p", "-L", oursLabel, "-L", "base", "-L", theirsLabel}
	for i, entry := range []Entry{ours, base, theirs} {
		var side []byte
		if entry.isRegular() {
			side, err = s.git.Run(ctx, nil, "cat-file", "blob", entry.Object)
		}
		name := filepath.Join(dir, string(rune('a'+i)))
		if err := errors.Join(err, os.WriteFile(name, side, 0o600)); err != nil {
			return nil, false, err
		}
		args = append(args, name)
	}
	// It exits with the number of conflicts, and says something only if it cannot merge at all.
	content, err = s.git.Run(ctx, nil, args...)
	switch {
	case errors.As(err, new(*git.Error)):
		return nil, false, nil
	case errors.As(err, new(*exec.ExitError)):
		return content, false, nil
	default:
		return append([]byte{}, content...), true, err
	}
}

// Empty returns the snapshot that has no files.
func (s *Store) Empty(ctx context.Context) (contracts.Snapshot, error) {
	return s.sealBase(ctx, EmptyTree)
}
