package snapshot

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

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
	// taken holds the entries that replace ours, and joined the content of the files that both sides have changed.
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
		wanted, isTaken := taken[path]
		if !isTaken {
			wanted = t.Entries[path]
		}
		if wanted.exists() && !merged.Entries[path].exists() {
			conflicts = append(conflicts, path)
		}
	}
	merged, err = merged.With(ctx, joined, Tree{})
	return merged, lists.SortedSet(conflicts), err
}

// mergeFile joins two versions of a file, and reports whether they had no conflict. It returns no content if they are not text.
func (s *Store) mergeFile(ctx context.Context, ours, base, theirs Entry) (content []byte, clean bool, err error) {
	dir, err := os.MkdirTemp(s.dir, "merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	args := []string{"merge-file", "-p", "-L", oursLabel, "-L", "base", "-L", theirsLabel}
	for i, entry := range []Entry{ours, base, theirs} {
		name := filepath.Join(dir, strconv.Itoa(i))
		if err := s.writeSide(ctx, name, entry); err != nil {
			return nil, false, err
		}
		args = append(args, name)
	}
	// Git exits with the number of conflicts, and says something only if it cannot merge at all.
	content, err = s.git.Run(ctx, nil, args...)
	switch {
	case errors.As(err, new(*git.Error)):
		return nil, false, nil
	case errors.As(err, new(*exec.ExitError)):
		return content, false, nil
	default:
		// A merge that leaves the file empty must not return nil.
		return append([]byte{}, content...), true, err
	}
}

// writeSide writes one side of a merge to a file, which is empty if the entry is absent or a link.
func (s *Store) writeSide(ctx context.Context, name string, entry Entry) error {
	if !entry.isRegular() {
		return os.WriteFile(name, nil, 0o600)
	}
	content, err := s.git.Run(ctx, nil, "cat-file", "blob", entry.Object)
	if err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o600)
}

// Empty returns the snapshot that has no files.
func (s *Store) Empty(ctx context.Context) (contracts.Snapshot, error) {
	return s.sealBase(ctx, EmptyTree)
}
