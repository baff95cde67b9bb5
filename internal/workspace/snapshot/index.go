package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// readFiles stores the files that a census has taken, and returns their tree.
//
// Each folder has an index that lasts, so git reads only the files whose size, times or inode have changed.
// The index lies in the store, and so it is trimmed away with the objects that it names.
func (s *Store) readFiles(ctx context.Context, c *census) (string, error) {
	index := filepath.Join(s.dir, "folders", contracts.DigestOf([]byte(c.root)).Hex()[:20])
	release, err := disk.Lock(ctx, index+".held")
	if err != nil {
		return "", err
	}
	defer release()
	tree, err := s.updateIndex(ctx, index, c)
	if err == nil || ctx.Err() != nil {
		return tree, err
	}
	// A process that was killed can have left the index locked or cut short.
	for _, name := range []string{index, index + ".lock"} {
		if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return s.updateIndex(ctx, index, c)
}

func (s *Store) updateIndex(ctx context.Context, file string, c *census) (string, error) {
	index := s.git.Index(file).In(c.root)
	known, err := index.Fields(ctx, "ls-files", "-z")
	if err != nil {
		return "", err
	}
	if gone := lists.Without(known, func(name string) bool { return c.taken[name] }); len(gone) > 0 {
		if err := index.Stream(ctx, git.Records(gone), nil, "update-index", "--force-remove", "-z", "--stdin"); err != nil {
			return "", err
		}
	}
	if err := index.Stream(ctx, git.Records(c.files), nil, "update-index", "--add", "-z", "--stdin"); err != nil {
		return "", err
	}
	return index.Line(ctx, "write-tree")
}
