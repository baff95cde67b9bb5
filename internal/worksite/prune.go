package worksite

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/pawl-dev/pawl/internal/disk"
)

const (
	workspacesDir = "workspaces"
	keepUnused    = 7 * 24 * time.Hour
)

// Prune removes the slots and build caches of workspaces that have gone unused for a week.
func (w *Worker) Prune() (err error) {
	dir := filepath.Join(w.Cache, workspacesDir)
	entries, _ := os.ReadDir(dir) // without the folder there is nothing to prune
	for _, entry := range entries {
		if info, gone := entry.Info(); gone == nil && time.Since(info.ModTime()) > keepUnused {
			err = errors.Join(err, disk.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}
