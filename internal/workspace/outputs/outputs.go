// Package outputs keeps what build steps write into a checkout, so that a step need not run again for a tree that it has seen.
//
// A checkout is cleaned whenever it moves to another tree. Before that, PutAside moves each step's files
// out of it, to a folder that no sandbox sees, and Restore later moves them back:
//
//	restored, err := keeper.Restore(key)
//	if err == nil && !restored {
//		err = keeper.Record(key, outputs.KeepEdits, build)
//	}
//	// The checks run here.
//	err = keeper.PutAside()
//
// The checks can write to those files, and one tree's checks must not affect another's. So each file has
// a stamp that includes the time of its last change, which no program can set. A step whose
// files no longer have their stamps is forgotten, and runs again.
package outputs

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/pawl-dev/pawl/internal/disk"
)

// Checkout is a folder that holds a tree.
type Checkout struct {
	Dir string
	// Object returns the id of a file's content in the tree, or "" if the tree lacks the file.
	Object func(path string) string
	// Reset gives some of the tree's files the content that the tree has for them.
	Reset func(paths []string) error
}

// Keeper keeps the outputs of one checkout. It is not for concurrent use.
type Keeper struct {
	Checkout Checkout
	// Dir is where outputs wait. It must be on the checkout's file system.
	Dir string

	// present holds the steps whose files are in the checkout now, oldest first.
	present []step
}

// Edits says what becomes of a step's changes to the tree's own files.
type Edits bool

// A step that serves many trees must drop its edits, since those files differ between the trees.
const (
	KeepEdits Edits = true
	DropEdits Edits = false
)

// Record runs a step, and notes what it wrote. What a failed step wrote is noted
// too, so that PutAside takes it out of the checkout, but it is never restored.
func (k *Keeper) Record(key string, edits Edits, run func() error) error {
	before, err := scan(k.Checkout.Dir, ".")
	if err != nil {
		return err
	}
	failure := run()
	after, err := scan(k.Checkout.Dir, ".")
	if err != nil {
		return errors.Join(failure, err)
	}
	s := compare(before, after, k.Checkout.Object)
	s.Key = key
	s.failed = failure != nil
	if edits == DropEdits {
		err = k.Checkout.Reset(s.dropEdits())
	}
	k.present = append(k.present, s)
	if failure != nil {
		return failure
	}
	return err
}

// Has reports whether a step's outputs are waiting to be restored.
func (k *Keeper) Has(key string) bool {
	_, err := os.Stat(k.manifest(key))
	return err == nil
}

// Restore moves a step's outputs into the checkout. It reports false if there are none, or if they do not fit this tree.
func (k *Keeper) Restore(key string) (bool, error) {
	if slices.ContainsFunc(k.present, func(s step) bool { return s.Key == key && !s.failed }) {
		return true, nil
	}
	s, found := readStep(k.manifest(key))
	if !found || !k.fits(s) {
		return false, nil
	}
	// Without the manifest, a crash from here on only makes the step run again.
	if err := os.Remove(k.manifest(key)); err != nil {
		return false, err
	}
	for path := range s.Displaced {
		if err := disk.Remove(k.inCheckout(path)); err != nil {
			return false, err
		}
	}
	for i, root := range s.Roots {
		if err := os.Rename(k.waiting(key, i), k.inCheckout(root)); err != nil {
			return false, err
		}
		// Moving a file counts as a change of it.
		moved, err := stampOf(k.inCheckout(root))
		if err != nil {
			return false, err
		}
		s.Stamps[root] = moved
	}
	k.present = append(k.present, s)
	return true, nil
}

// fits reports whether the checkout is as the step found it, in the places where the step wrote.
func (k *Keeper) fits(s step) bool {
	for path, object := range s.Displaced {
		if k.Checkout.Object(path) != object || !k.hasRealParent(path) {
			return false
		}
	}
	for _, root := range s.Roots {
		_, displaces := s.Displaced[root]
		if !k.hasRealParent(root) || (k.exists(root) && !displaces) {
			return false
		}
	}
	return true
}

// PutAside takes every step's outputs out of the checkout, and gives back the files that they displaced.
// A file of the tree that a command has changed since the step stays as the command left it.
func (k *Keeper) PutAside() error {
	if len(k.present) == 0 {
		return nil
	}
	steps := k.present
	k.present = nil
	// A later step can write inside an earlier one's folders, so it goes first.
	for _, s := range slices.Backward(steps) {
		if err := k.putAside(s); err != nil {
			return err
		}
	}
	return k.prune()
}

// putAside moves one step's outputs out of the checkout. It keeps them only if the step succeeded and they are as it left them.
func (k *Keeper) putAside(s step) error {
	whole := !s.failed
	untouched := map[string]bool{}
	for _, root := range s.Roots {
		untouched[root] = k.tidy(s, root)
		whole = whole && untouched[root]
	}
	folder := filepath.Dir(k.manifest(s.Key))
	if err := disk.Remove(folder); err != nil {
		return err
	}
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	var displaced []string
	for path, object := range s.Displaced {
		_, written := s.Stamps[path]
		isStillRemoved := !written && !k.exists(path)
		if object != "" && (untouched[path] || isStillRemoved) {
			displaced = append(displaced, path)
		}
	}
	for i, root := range s.Roots {
		editedSince := s.Displaced[root] != "" && !untouched[root]
		if editedSince || !k.hasRealParent(root) || !k.exists(root) {
			continue
		}
		if err := os.Rename(k.inCheckout(root), k.waiting(s.Key, i)); err != nil {
			return err
		}
	}
	if err := k.Checkout.Reset(displaced); err != nil {
		return err
	}
	if !whole {
		return disk.Remove(folder)
	}
	return s.write(k.manifest(s.Key))
}

// tidy removes what commands have added under one of a step's roots, and reports whether the step's own files are as it left them.
func (k *Keeper) tidy(s step, root string) bool {
	if !k.hasRealParent(root) {
		return false
	}
	now, err := scan(k.Checkout.Dir, root)
	if err != nil {
		return false
	}
	own := 0
	var added []string
	for path, current := range now {
		recorded, known := s.Stamps[path]
		switch {
		case !known:
			added = append(added, path)
		case recorded != current:
			return false
		default:
			own++
		}
	}
	for _, path := range added {
		if err := disk.Remove(k.inCheckout(path)); err != nil {
			return false
		}
	}
	return own == s.Sizes[root]
}

// maxKept is enough for an install, and for the builds of the trees that one verdict compares, in a few projects.
const maxKept = 12

// prune forgets the steps that have gone unused for longest.
func (k *Keeper) prune() error {
	entries, err := os.ReadDir(k.Dir)
	if err != nil || len(entries) <= maxKept {
		return err
	}
	used := map[string]int64{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		used[entry.Name()] = info.ModTime().UnixNano()
	}
	slices.SortFunc(entries, func(a, b os.DirEntry) int { return int(used[b.Name()] - used[a.Name()]) })
	for _, entry := range entries[maxKept:] {
		if err := disk.Remove(filepath.Join(k.Dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

func (k *Keeper) manifest(key string) string { return filepath.Join(k.Dir, key, "manifest") }

func (k *Keeper) waiting(key string, root int) string {
	return filepath.Join(k.Dir, key, strconv.Itoa(root))
}

func (k *Keeper) inCheckout(path string) string { return filepath.Join(k.Checkout.Dir, path) }

func (k *Keeper) exists(path string) bool {
	_, err := os.Lstat(k.inCheckout(path))
	return err == nil
}

// hasRealParent reports whether a path's folder is reached without a link. A tree or a
// command could otherwise lead Pawl to move or delete files outside the checkout.
func (k *Keeper) hasRealParent(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		info, err := os.Lstat(k.inCheckout(dir))
		if err != nil || !info.IsDir() {
			return false
		}
	}
	return true
}
