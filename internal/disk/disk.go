// Package disk writes and locks the files that several Pawl processes share.
package disk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Write makes a private file that a crash leaves either whole or as it was.
func Write(path string, content io.Reader) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	if err := fillAndClose(temp, content); err != nil {
		return err
	}
	if err := os.Rename(temp.Name(), path); err != nil {
		return err
	}
	// The new name survives a crash only once its folder is synced.
	parent, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer parent.Close()
	return parent.Sync()
}

func fillAndClose(file *os.File, content io.Reader) (err error) {
	defer func() { err = errors.Join(err, file.Close()) }()
	if _, err := io.Copy(file, content); err != nil {
		return err
	}
	return file.Sync()
}

// WriteBytes is Write for content in memory.
func WriteBytes(path string, data []byte) error { return Write(path, bytes.NewReader(data)) }

// ErrLocked says that someone else holds a lock.
var ErrLocked = errors.New("locked by another process")

// TryLock takes a lock that the system releases if the process dies.
func TryLock(path string) (release func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	taken, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	if !taken {
		return nil, ErrLocked
	}
	// If unlocking fails, the end of the process releases the lock.
	return func() { _ = lock.Unlock() }, nil
}

// Lock is TryLock that waits its turn.
func Lock(ctx context.Context, path string) (release func(), err error) {
	for {
		if release, err := TryLock(path); !errors.Is(err, ErrLocked) {
			return release, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Remove deletes a tree, even one whose folders were made read-only.
func Remove(path string) error {
	if err := os.RemoveAll(path); err == nil {
		return nil
	}
	// Whatever cannot be opened up here is reported by the second try.
	_ = filepath.WalkDir(path, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(name, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}
