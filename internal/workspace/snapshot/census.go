package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/pawl-dev/pawl/internal/workspace/git"
)

// census finds a workspace's files, and stops at the limits before any is read whole.
type census struct {
	store     *Store
	root      string
	selection Selection
	// needsNoStart says that nobody will ask which commits the repositories have checked out.
	needsNoStart bool
	// realDirs remembers the answers of isRealDir.
	realDirs map[string]bool

	files []string
	taken map[string]bool
	tally tally
	// missing holds the submodules that were never checked out, and withheld the files that were left out for their secrets.
	missing, withheld []string
	repositories      []StartingCommit
}

func newCensus(store *Store, root string, selection Selection) *census {
	return &census{store: store, root: root, selection: selection, realDirs: map[string]bool{".": true}, taken: map[string]bool{}}
}

func (c *census) takeAll(ctx context.Context, tracked bool) error {
	for _, name := range c.selection.Include {
		if err := c.include(ctx, name); err != nil {
			return err
		}
	}
	return c.take(ctx, ".", tracked)
}

// include adds a file that the user has named, even if it is ignored or holds secrets.
func (c *census) include(ctx context.Context, name string) error {
	info, err := os.Lstat(filepath.Join(c.root, name))
	if err == nil && !info.IsDir() && filepath.IsLocal(name) {
		if err := c.add(ctx, path.Clean(name), false); err != nil {
			return err
		}
	}
	if !c.taken[path.Clean(name)] {
		return fmt.Errorf("include: %s is not a file of the workspace. Name it by its path from %s", name, c.root)
	}
	return nil
}

// The letters by which git ls-files -v marks an untracked file, and the tracked ones whose changes git is told to overlook.
const (
	untrackedMark  = "?"
	overlookedMark = "Ssh"
)

// take adds the files of the repository at a folder of the workspace.
func (c *census) take(ctx context.Context, folder string, tracked bool) error {
	dir := filepath.Join(c.root, folder)
	lister := git.User(dir)
	if !tracked {
		// With an empty repository, git applies the folder's ignore files and the user's.
		lister = lister.With("GIT_DIR=" + c.store.dir).In(dir)
	}
	records, err := lister.Fields(ctx, append(c.store.untracked, "--cached", "-v")...)
	if err != nil {
		return err
	}
	marks := map[string]string{}
	for _, record := range records {
		mark, name, _ := strings.Cut(record, " ")
		marks[name] = mark
	}
	if err := c.noteStart(ctx, folder, marks); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(marks)) {
		if err := c.add(ctx, path.Join(folder, name), marks[name] == untrackedMark); err != nil {
			return err
		}
	}
	return nil
}

// noteStart records the commit that a repository has checked out, unless it has none.
func (c *census) noteStart(ctx context.Context, folder string, marks map[string]string) error {
	if c.needsNoStart {
		return nil
	}
	user := git.User(filepath.Join(c.root, folder))
	commit, _ := user.Line(ctx, "rev-parse", "--verify", "--quiet", "HEAD^{commit}")
	if commit == "" {
		return ctx.Err()
	}
	committed, err := user.Fields(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
	if err != nil {
		return err
	}
	start := StartingCommit{Dir: folder, Commit: commit}
	for _, name := range committed {
		isOverlooked := marks[name] != "" && strings.Contains(overlookedMark, marks[name])
		isThere := c.exists(path.Join(folder, name))
		switch {
		case isOverlooked && isThere:
			start.Private = append(start.Private, name)
		case !isOverlooked && !isThere:
			start.Deleted = append(start.Deleted, name)
		}
	}
	for _, included := range c.selection.Include {
		name, err := filepath.Rel(folder, included)
		isInRepository := err == nil && filepath.IsLocal(name)
		isTracked := marks[name] != "" && marks[name] != untrackedMark
		if isInRepository && !isTracked {
			start.Private = append(start.Private, name)
		}
	}
	c.repositories = append(c.repositories, start)
	return nil
}

func (c *census) exists(name string) bool {
	_, err := os.Lstat(filepath.Join(c.root, name))
	return !isAbsence(err) && c.isRealDir(path.Dir(name))
}

func isAbsence(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// add takes one path that git has listed, if it belongs in the snapshot.
func (c *census) add(ctx context.Context, name string, untracked bool) error {
	full := filepath.Join(c.root, name)
	info, err := os.Lstat(full)
	switch {
	case c.taken[name] || c.isLeftOut(full):
		return nil
	case isAbsence(err) || !c.isRealDir(path.Dir(name)):
		// It is tracked, and has been deleted since.
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return c.addFolder(ctx, name)
	case !info.Mode().IsRegular() && info.Mode().Type() != fs.ModeSymlink:
		// Git cannot store a pipe, a socket or a device.
		return nil
	case untracked && !c.store.isHeldOut && info.Mode().IsRegular() && holdsSecrets(name, full):
		c.withheld = append(c.withheld, name)
		return nil
	}
	c.files = append(c.files, name)
	c.taken[name] = true
	return c.tally.count(name, info.Size())
}

func (c *census) isLeftOut(full string) bool {
	return slices.ContainsFunc(c.selection.LeaveOut, func(dir string) bool {
		// A folder that holds the whole workspace is not left out of it.
		return dir != "" && isWithin(dir, c.root) && isWithin(full, dir)
	})
}

// addFolder takes a folder that git lists. That is a submodule, or it has taken the place of a file and its own files are listed too.
func (c *census) addFolder(ctx context.Context, name string) error {
	full := filepath.Join(c.root, name)
	if _, err := os.Lstat(filepath.Join(full, ".git")); err == nil {
		prefix, tracked := repositoryPrefix(ctx, full)
		return c.take(ctx, name, tracked && prefix == "")
	}
	entries, _ := os.ReadDir(full)
	if len(entries) == 0 {
		c.missing = append(c.missing, name)
	}
	return nil
}

// isRealDir reports whether a folder is reached without following a link.
func (c *census) isRealDir(folder string) bool {
	isReal, known := c.realDirs[folder]
	if !known {
		info, err := os.Lstat(filepath.Join(c.root, folder))
		isReal = (err != nil || info.IsDir()) && c.isRealDir(path.Dir(folder))
		c.realDirs[folder] = isReal
	}
	return isReal
}

func isWithin(name, dir string) bool {
	return strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
