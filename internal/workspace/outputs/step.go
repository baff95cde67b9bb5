package outputs

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// step is what one build step did to a checkout.
type step struct {
	Key string
	// Roots are the outermost files and folders that the step made or changed.
	Roots []string
	// Stamps holds every root, and all that lies under it. Sizes counts those for each root.
	Stamps map[string]stamp
	Sizes  map[string]int
	// Displaced holds the files that the step changed or removed, with their ids in the tree. One that the tree lacks has "".
	Displaced map[string]string

	failed bool
}

// stamp changes whenever a file does. A folder's stamp has only its mode, since its entries have their own.
type stamp struct {
	Mode    uint32
	Size    int64
	Changed int64
}

func stampOf(name string) (stamp, error) {
	var status unix.Stat_t
	if err := unix.Lstat(name, &status); err != nil {
		return stamp{}, &fs.PathError{Op: "lstat", Path: name, Err: err}
	}
	found := stamp{Mode: uint32(status.Mode)} //nolint:unconvert // It is narrower on macOS.
	if !found.isFolder() {
		found.Size = status.Size
		found.Changed = status.Ctim.Nano()
	}
	return found, nil
}

func (s stamp) isFolder() bool { return s.Mode&unix.S_IFMT == unix.S_IFDIR }

// scan stamps a path of a checkout and all that lies under it. It follows no link, and leaves out the checkout's git repository.
func scan(checkout, root string) (map[string]stamp, error) {
	stamps := map[string]stamp{}
	var visit func(path string) error
	visit = func(path string) error {
		found, err := stampOf(filepath.Join(checkout, path))
		if err != nil || path == ".git" {
			return err
		}
		stamps[path] = found
		if !found.isFolder() {
			return nil
		}
		entries, err := os.ReadDir(filepath.Join(checkout, path))
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if err := visit(filepath.Join(path, entry.Name())); err != nil {
				return err
			}
		}
		return nil
	}
	return stamps, visit(root)
}

// compare returns the step that leads from one scan to another.
func compare(before, after map[string]stamp, object func(path string) string) step {
	s := step{Stamps: map[string]stamp{}, Sizes: map[string]int{}, Displaced: map[string]string{}}
	rootOf := map[string]string{}
	// A folder sorts before its entries.
	for _, path := range slices.Sorted(maps.Keys(after)) {
		old, existed := before[path]
		if existed && (old == after[path] || (old.isFolder() && after[path].isFolder())) {
			continue
		}
		root, nested := rootOf[filepath.Dir(path)]
		if !nested {
			root = path
			s.Roots = append(s.Roots, root)
		}
		rootOf[path] = root
		s.Stamps[path] = after[path]
		s.Sizes[root]++
	}
	for path, old := range before {
		if !old.isFolder() && after[path] != old {
			s.Displaced[path] = object(path)
		}
	}
	return s
}

// dropEdits takes the tree's own files out of the step, and returns them.
func (s *step) dropEdits() (edited []string) {
	for path, object := range s.Displaced {
		if object != "" {
			edited = append(edited, path)
		}
	}
	for _, path := range edited {
		delete(s.Displaced, path)
	}
	s.Roots = slices.DeleteFunc(s.Roots, func(root string) bool { return slices.Contains(edited, root) })
	return edited
}

// write stores the step. A file that a crash has cut short does not decode, so it needs no more care than this.
func (s *step) write(name string) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(s); err != nil {
		return err
	}
	return os.WriteFile(name, encoded.Bytes(), 0o600)
}

func readStep(name string) (s step, found bool) {
	encoded, err := os.ReadFile(name)
	if err != nil {
		return s, false
	}
	err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&s)
	return s, err == nil
}
