package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/disk"
)

// Commands have written both ends of these moves, and Pawl makes them with its own rights. So no link is ever followed.

// moveOut moves some paths of a checkout to the same paths in a folder. It passes over those that are gone, or are behind a link.
func moveOut(checkout, to string, paths []string) error {
	for _, name := range paths {
		name = filepath.Clean(name)
		from := filepath.Join(checkout, name)
		if !hasRealParent(checkout, name) || !exists(from) {
			continue
		}
		if err := os.MkdirAll(filepath.Join(to, filepath.Dir(name)), 0o755); err != nil {
			return err
		}
		if err := os.Rename(from, filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

// moveInto moves into a folder what another has and it lacks, and removes the other.
func moveInto(to, from string) error {
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	for _, entry := range entries {
		source := filepath.Join(from, entry.Name())
		target := filepath.Join(to, entry.Name())
		switch {
		case !exists(target):
			err = os.Rename(source, target)
		case entry.IsDir() && isFolder(target):
			err = moveInto(target, source)
		}
		if err != nil {
			return err
		}
	}
	return disk.Remove(from)
}

func hasRealParent(root, name string) bool {
	for dir := filepath.Dir(name); dir != "."; dir = filepath.Dir(dir) {
		if !isFolder(filepath.Join(root, dir)) {
			return false
		}
	}
	return true
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isFolder(name string) bool {
	info, err := os.Lstat(name)
	return err == nil && info.IsDir()
}
