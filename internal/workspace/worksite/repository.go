package worksite

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

// keepHistory is far longer than any command runs, so a history that is removed is in nobody's use.
const keepHistory = 24 * time.Hour

// addRepository gives the slot, which holds the given tree, a disposable git repository with the base as its one commit.
// Checks find the tree's changes staged, so that git ls-files lists new files. In a draft, git diff shows them.
func (s *Site) addRepository(ctx context.Context, held snapshot.Tree) error {
	if err := s.findHistory(ctx); err != nil {
		return err
	}
	return s.Slot.AddRepository(ctx, snapshot.Repository{
		History:  s.history,
		Base:     s.base,
		Held:     held,
		Staged:   s.role != Drafting,
		Excluded: slices.Concat(agentHistories, s.goal.Domain.Litter),
	})
}

// findHistory writes the base's history once for all of the workspace's slots.
func (s *Site) findHistory(ctx context.Context) error {
	tag := s.goal.Spec.Workspace.Tag
	all := filepath.Join(s.worker.Home(s.goal), "histories")
	history := snapshot.History{Dir: filepath.Join(all, key(s.base.ID, tag))}
	now := time.Now()
	// This fails only for a history that has yet to be written.
	_ = os.Chtimes(history.Dir, now, now)
	err := once(ctx, filepath.Join(history.Dir, "ready"), func() error {
		if err := s.worker.Store.WriteHistory(ctx, history, s.base.ID, tag); err != nil {
			return err
		}
		return removeUnused(all, keepHistory)
	})
	if err == nil {
		s.history = history
	}
	return err
}

// removeUnused removes the entries of a folder that have not been touched for some time.
func removeUnused(dir string, unused time.Duration) error {
	// Without the folder there is nothing to remove.
	entries, _ := os.ReadDir(dir)
	var faults []error
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil || time.Since(info.ModTime()) <= unused {
			continue
		}
		faults = append(faults, disk.Remove(filepath.Join(dir, entry.Name())))
	}
	return errors.Join(faults...)
}
