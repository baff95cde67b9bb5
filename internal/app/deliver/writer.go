package deliver

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/pawl-dev/pawl/internal/workspace/git"
)

// besideName is the name under which a file is prepared in its own folder, where no other folder will do.
// It is always the same, so the next delivery replaces one that a kill has left.
const besideName = ".pawl-unfinished"

// writer replaces each file in one step, so that a kill leaves it whole. The new file is prepared
// outside the work tree, where a kill leaves nothing for the user to find.
type writer struct {
	root *os.Root
	// staging holds the paths at which a file can be prepared. One on another file system is dropped when that shows.
	staging []string
}

func newWriter(ctx context.Context, root *os.Root, staging string) *writer {
	name := "pawl-unfinished-" + rand.Text()
	w := &writer{root: root, staging: []string{filepath.Join(staging, name)}}
	if gitDir, err := git.User(root.Name()).Line(ctx, "rev-parse", "--absolute-git-dir"); err == nil {
		w.staging = append(w.staging, filepath.Join(gitDir, name))
	}
	return w
}

func (w *writer) close() {
	for _, name := range w.staging {
		// There is a file only if a write has failed.
		_ = os.Remove(name)
	}
}

// put brings a path into a state. It prepares the file at the first staging path that works, or else beside its place.
func (w *writer) put(name string, f file) error {
	if !f.present {
		return w.remove(name)
	}
	if err := w.makeFolder(path.Dir(name)); err != nil {
		return err
	}
	folder, err := w.root.Open(path.Dir(name))
	if err != nil {
		return err
	}
	defer folder.Close()
	for len(w.staging) > 0 {
		staged := w.staging[0]
		err := prepare(staged, f, folder)
		if err == nil {
			err = unix.Renameat(unix.AT_FDCWD, staged, int(folder.Fd()), path.Base(name))
			if !errors.Is(err, syscall.EXDEV) {
				return err
			}
		}
		// That folder cannot be written, or lies on another file system.
		_ = os.Remove(staged)
		w.staging = w.staging[1:]
	}
	beside := filepath.Join(w.root.Name(), path.Dir(name), besideName)
	defer os.Remove(beside)
	if err := prepare(beside, f, folder); err != nil {
		return err
	}
	return unix.Renameat(int(folder.Fd()), besideName, int(folder.Fd()), path.Base(name))
}

// remove also removes the folders that it leaves empty, as git does.
func (w *writer) remove(name string) error {
	if err := w.root.Remove(name); err != nil {
		return err
	}
	w.removeIfEmpty(path.Dir(name))
	return nil
}

// removeIfEmpty removes a folder and those above it, up to the first that still holds something.
func (w *writer) removeIfEmpty(dir string) {
	for ; dir != "."; dir = path.Dir(dir) {
		err := w.root.Remove(dir)
		if err != nil {
			return
		}
	}
}

// makeFolder makes a folder and those above it. When Pawl runs as root, each goes to the owner of the one that holds it.
func (w *writer) makeFolder(dir string) error {
	if _, err := w.root.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := w.makeFolder(path.Dir(dir)); err != nil {
		return err
	}
	above, err := w.root.Stat(path.Dir(dir))
	if err != nil {
		return err
	}
	if err := w.root.Mkdir(dir, 0o777); err != nil {
		return err
	}
	owner := ownerWithin(above)
	// A file system that has no owners refuses this.
	_ = w.root.Lchown(dir, owner.user, owner.group)
	return nil
}

// ownerWithin returns who is to own something new in a folder. A -1 stands for whoever runs Pawl.
func ownerWithin(folder fs.FileInfo) *fileOwner {
	owner := ownerOf(folder)
	if os.Geteuid() == 0 {
		return owner
	}
	owner.user = -1
	if folder.Mode()&fs.ModeSetgid == 0 {
		owner.group = -1
	}
	return owner
}

// prepare writes a file that will be moved into a folder.
func prepare(name string, f file, folder *os.File) error {
	info, err := folder.Stat()
	if err != nil {
		return err
	}
	if err := os.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if f.isLink() {
		err = os.Symlink(string(f.content), name)
	} else {
		err = os.WriteFile(name, f.content, f.mode.Perm())
	}
	if err != nil {
		return err
	}
	wanted := f.owner
	if wanted == nil {
		wanted = ownerWithin(info)
	}
	// Only root can give a file away, and anyone else keeps at most its group.
	if err := os.Lchown(name, wanted.user, wanted.group); err != nil {
		_ = os.Lchown(name, -1, wanted.group)
	}
	if f.owner == nil || f.isLink() {
		return nil
	}
	return os.Chmod(name, f.mode)
}
