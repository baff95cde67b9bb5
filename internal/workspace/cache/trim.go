package cache

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/pawl-dev/pawl/internal/disk"
)

// DefaultLimit is the size that the cache is kept within, unless the operator sets another.
const DefaultLimit = 20 << 30

const (
	// A workspace that has gone unused for this long is removed even if there is room.
	keepUnused = 7 * 24 * time.Hour
	// A unit is moved into this folder at once, and then removed at leisure.
	trashDir = "trash"
	// sizesFile spares a trim from walking through the units that nobody has used since the last one.
	sizesFile = "sizes.json"
)

// unit is one that is in the cache now.
type unit struct {
	// name is its path within the cache.
	name string
	used time.Time
	size
}

type size struct {
	Bytes    int64     `json:"bytes"`
	Measured time.Time `json:"measured"`
}

// Trim removes units until the cache is within a limit, and reports whether it is. It is not if the held units alone exceed it.
func Trim(ctx context.Context, root string, limit int64) (fits bool, err error) {
	release, err := disk.TryLock(filepath.Join(root, "trim.lock"))
	if errors.Is(err, disk.ErrLocked) {
		// Another process is at it.
		return true, nil
	}
	if err != nil {
		return false, err
	}
	defer release()

	units, err := measure(ctx, root)
	if err != nil {
		return false, err
	}
	var total int64
	for _, u := range units {
		total += u.Bytes
	}
	// Making some room beyond the limit keeps the next goal from causing the next trim.
	target := total
	if total > limit {
		target = limit / 4 * 3
	}
	for _, u := range units {
		isStale := filepath.Dir(u.name) == Workspaces && time.Since(u.used) > keepUnused
		if total <= target && !isStale {
			continue
		}
		if err := discard(root, u.name); err == nil {
			total -= u.Bytes
		}
	}
	return total <= limit, disk.Remove(filepath.Join(root, trashDir))
}

// measure returns the units, those that were used longest ago first.
func measure(ctx context.Context, root string) ([]unit, error) {
	known := map[string]size{}
	// Without that file, or with a damaged one, all is measured.
	data, _ := os.ReadFile(filepath.Join(root, sizesFile))
	_ = json.Unmarshal(data, &known)

	var units []unit
	sizes := map[string]size{}
	for _, name := range unitNames(root) {
		info, err := os.Stat(filepath.Join(root, name))
		if err != nil || !info.IsDir() {
			continue
		}
		u := unit{name: name, used: info.ModTime(), size: known[name]}
		if !u.Measured.After(u.used) && ctx.Err() == nil {
			u.size = sizeOf(ctx, filepath.Join(root, name))
		}
		sizes[name] = u.size
		units = append(units, u)
	}
	slices.SortFunc(units, func(a, b unit) int { return a.used.Compare(b.used) })

	// What has been measured is kept even if the process is ending, so that short runs get through a large cache in turn.
	data, err := json.Marshal(sizes)
	if err == nil {
		err = os.WriteFile(filepath.Join(root, sizesFile), data, 0o600)
	}
	return units, errors.Join(ctx.Err(), err)
}

func unitNames(root string) []string {
	names := []string{Objects}
	for _, group := range []string{Toolchains, Workspaces} {
		// A new cache has neither folder.
		entries, _ := os.ReadDir(filepath.Join(root, group))
		for _, entry := range entries {
			names = append(names, filepath.Join(group, entry.Name()))
		}
	}
	return names
}

// sizeOf returns the room that a folder takes on the disk, or the zero value if ctx ends first.
func sizeOf(ctx context.Context, dir string) size {
	total := size{Measured: time.Now()}
	counted := map[uint64]bool{}
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, unreadable error) error {
		// Files come and go while a unit is in use, and those that cannot be read are passed over.
		if unreadable == nil {
			total.Bytes += roomOf(entry, counted)
		}
		return ctx.Err()
	})
	if err != nil {
		return size{}
	}
	return total
}

// roomOf counts a file that has several names only once.
func roomOf(entry fs.DirEntry, counted map[uint64]bool) int64 {
	const blockSize = 512
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	stat := info.Sys().(*syscall.Stat_t)
	if counted[stat.Ino] {
		return 0
	}
	if stat.Nlink > 1 && !entry.IsDir() {
		counted[stat.Ino] = true
	}
	return stat.Blocks * blockSize
}

// discard moves a unit into the trash. It fails while anyone holds the unit.
func discard(root, name string) error {
	dir := filepath.Join(root, name)
	folder, err := lock(dir, syscall.LOCK_EX|syscall.LOCK_NB)
	if err != nil {
		return err
	}
	defer folder.Close()
	trash := filepath.Join(root, trashDir)
	if err := os.MkdirAll(trash, 0o700); err != nil {
		return err
	}
	return os.Rename(dir, filepath.Join(trash, rand.Text()))
}
