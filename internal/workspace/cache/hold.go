// Package cache keeps Pawl's cache folder within a size.
//
// The cache is made of units that can each be made again: the store of trees, each toolchain's
// downloads, and each workspace's checkouts and builds. Whoever uses a unit holds it, in this process
// or in another. Trimming removes whole units that nobody holds, those that were used longest ago first.
package cache

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// The units are the first of these folders, and each folder within the other two.
const (
	Objects    = "objects"
	Toolchains = "toolchains"
	Workspaces = "workspaces"
)

// Hold makes a unit's folder if need be, and keeps it from being removed until it is released. Any number may hold one at once.
func Hold(dir string) (release func(), err error) {
	for {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
		folder, err := lock(dir, syscall.LOCK_SH)
		if errors.Is(err, fs.ErrNotExist) {
			// It was removed at that very moment.
			continue
		}
		if err != nil {
			return nil, err
		}
		touch(dir)
		return func() {
			touch(dir)
			folder.Close()
		}, nil
	}
}

// lock locks a folder itself, so that no lock file outlives it. Closing the folder releases the lock.
func lock(dir string, how int) (*os.File, error) {
	folder, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(folder.Fd()), how)
	if err == nil && !isStillAt(folder, dir) {
		err = fs.ErrNotExist
	}
	if err != nil {
		folder.Close()
		return nil, err
	}
	return folder, nil
}

func isStillAt(folder *os.File, dir string) bool {
	opened, errOpened := folder.Stat()
	current, errCurrent := os.Stat(dir)
	return errOpened == nil && errCurrent == nil && os.SameFile(opened, current)
}

// touch notes that a unit is in use. If that fails, the unit is at worst removed early.
func touch(dir string) {
	now := time.Now()
	_ = os.Chtimes(dir, now, now)
}
