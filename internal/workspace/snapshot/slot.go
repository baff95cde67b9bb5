package snapshot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/internal/workspace/git"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Slot is a checkout that is switched from tree to tree in place. Only Dir is
// shown to a sandbox: the index and the objects are out of its reach.
type Slot struct {
	Dir     string
	Release func()
	// Litter holds more patterns for Commit to leave out.
	Litter []string
	git    git.Runner
	store  *Store
}

// Checkout takes the first free slot under pool and makes it hold exactly the tree.
func (s *Store) Checkout(ctx context.Context, pool, tree string) (*Slot, error) {
	for n := 0; ; n++ {
		home := filepath.Join(pool, strconv.Itoa(n))
		release, err := disk.TryLock(home + ".lock")
		if errors.Is(err, disk.ErrLocked) {
			continue
		}
		if err != nil {
			return nil, err
		}
		dir := filepath.Join(home, "tree")
		slot := &Slot{Dir: dir, Release: release, store: s, git: s.git.In(dir).Index(filepath.Join(home, "index"))}
		if err := slot.fill(ctx, tree); err != nil {
			release()
			return nil, fmt.Errorf("check out a tree: %w", err)
		}
		return slot, nil
	}
}

// fill makes a slot that was just taken hold a tree, whatever state it was left in.
func (s *Slot) fill(ctx context.Context, tree string) error {
	note := s.takeNote()
	if note == thisProcess+tree {
		return nil
	}
	err := s.SwitchTo(ctx, tree)
	if err == nil || ctx.Err() != nil {
		return err
	}
	// A crash or a command left the slot in a state that git refuses, so it is made anew.
	if err := disk.Remove(filepath.Dir(s.Dir)); err != nil {
		return err
	}
	return s.SwitchTo(ctx, tree)
}

// thisProcess signs a slot's note. A note of another process is not trusted, since after a crash it could be on the disk without the files.
var thisProcess = rand.Text()

func (s *Slot) notePath() string { return filepath.Join(filepath.Dir(s.Dir), "holds") }

// LeaveAt says that the slot holds exactly a tree, so that its next user need not look at every file.
func (s *Slot) LeaveAt(tree string) {
	// If the note cannot be written, the next user only has more to do.
	_ = s.writeNote(thisProcess + tree)
}

// takeNote returns what LeaveAt wrote and spoils it, since the slot is about to change. It returns "" if it cannot do both.
func (s *Slot) takeNote() string {
	note, _ := os.ReadFile(s.notePath())
	if len(note) == 0 {
		return ""
	}
	if err := s.writeNote("-"); err != nil {
		return ""
	}
	return string(note)
}

// writeNote writes over the start of the note. To create or truncate the file would take as long as all the rest of a tool's read.
func (s *Slot) writeNote(text string) error {
	file, err := os.OpenFile(s.notePath(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}

// SwitchTo makes the slot hold exactly the tree.
func (s *Slot) SwitchTo(ctx context.Context, tree string) error {
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return err
	}
	if err := s.scrub(); err != nil {
		return err
	}
	if _, err := s.git.Run(ctx, nil, "read-tree", "--reset", "-u", tree); err != nil {
		return err
	}
	_, err := s.git.Run(ctx, nil, "clean", "-ffdxq")
	return err
}

// Revert gives some of the tree's files the content that the tree has for them.
func (s *Slot) Revert(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return s.git.Stream(ctx, git.Records(paths), nil, "checkout-index", "--force", "--index", "-z", "--stdin")
}

// scrub removes what a command may have left to mislead git or to block it:
// repositories, pipes and sockets, and permissions taken away.
func (s *Slot) scrub() error {
	return filepath.WalkDir(s.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		kind := entry.Type()
		isGit := strings.EqualFold(entry.Name(), ".git")
		isSpecial := kind&^(fs.ModeDir|fs.ModeSymlink) != 0
		switch {
		case isGit && kind.IsDir():
			if err := disk.Remove(path); err != nil {
				return err
			}
			return fs.SkipDir
		case isGit || isSpecial:
			return os.Remove(path)
		case kind.IsDir() && info.Mode()&0o700 != 0o700:
			return os.Chmod(path, 0o755)
		case kind.IsRegular() && info.Mode()&0o600 != 0o600:
			return os.Chmod(path, info.Mode()|0o600)
		default:
			return nil
		}
	})
}

// Tracked returns the tree that the slot now holds, without the files that are new.
func (s *Slot) Tracked(ctx context.Context) (string, error) {
	if _, err := s.git.Run(ctx, nil, "add", "--update"); err != nil {
		return "", err
	}
	return s.git.Line(ctx, "write-tree")
}

// ErrTooLarge says that a change is over MaxChange.
var ErrTooLarge = fmt.Errorf("the change is over the quota of %d MiB for one action", MaxChange>>20)

// Commit returns the tree that the slot now holds. Ignored files are left out,
// but for those in keep.
func (s *Slot) Commit(ctx context.Context, keep ...string) (string, error) {
	if err := s.scrub(); err != nil {
		return "", err
	}
	dir, err := filepath.EvalSymlinks(s.Dir)
	if err != nil {
		return "", err
	}
	// A file that was written through a link is known to git by another name.
	keep = lists.Only(keep, func(name string) bool { return existsWithoutLinks(filepath.Join(dir, name)) })
	changed, err := s.git.Fields(ctx, slices.Concat(s.store.untracked, excludeFlags(s.Litter), []string{"--modified"})...)
	if err != nil {
		return "", err
	}
	present, size := filesAmong(dir, lists.SortedSet(changed, keep))
	if size > MaxChange {
		return "", ErrTooLarge
	}
	// This drops what is gone first, to make room where a file has become a folder or a link.
	if _, err := s.git.Run(ctx, nil, "add", "--update"); err != nil {
		return "", err
	}
	if err := s.git.Stream(ctx, git.Records(present), nil, "update-index", "--add", "--replace", "-z", "--stdin"); err != nil {
		return "", err
	}
	return s.git.Line(ctx, "write-tree")
}

// filesAmong returns the names that are files or links in dir, and not behind a link, with their total size.
func filesAmong(dir string, names []string) (files []string, size int64) {
	for _, name := range names {
		full := filepath.Join(dir, name)
		info, err := os.Lstat(full)
		if err == nil && !info.IsDir() && existsWithoutLinks(filepath.Dir(full)) {
			files = append(files, name)
			size += info.Size()
		}
	}
	return files, size
}

// existsWithoutLinks reports whether a path exists, and no part of it is a link.
func existsWithoutLinks(path string) bool {
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved == path
}

// Leftovers returns what Commit left out. A folder that it left out whole is one entry, which ends with a slash.
func (s *Slot) Leftovers(ctx context.Context) ([]string, error) {
	return s.git.Fields(ctx, "ls-files", "-z", "--others", "--directory")
}

// Ignores reports whether Commit would leave out a new file of some name.
func (s *Slot) Ignores(ctx context.Context, name string) bool {
	// This command of git's takes more patterns only from a file.
	litter := filepath.Join(filepath.Dir(s.Dir), "litter")
	if err := os.WriteFile(litter, []byte(strings.Join(s.store.litter, "\n")), 0o600); err != nil {
		return false
	}
	_, err := s.git.Run(ctx, nil, "-c", "core.excludesFile="+litter, "check-ignore", "--quiet", "--", "./"+name)
	return err == nil
}
