// Package deliver writes a measured change into the user's workspace. It is the
// only code that does.
package deliver

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/pawl-dev/pawl/internal/snapshot"
)

// ErrAlreadyThere says that the files are already as they were to be made.
var ErrAlreadyThere = errors.New("the files are already in that state")

// file is one state of a path. The zero value is a file that is not there.
type file struct {
	mode    fs.FileMode
	present bool
	content []byte
}

func (f file) link() bool { return f.mode.Type() == fs.ModeSymlink }

func (f file) same(g file) bool {
	return f.present == g.present && f.link() == g.link() && bytes.Equal(f.content, g.content) &&
		(f.link() || f.mode&0o100 == g.mode&0o100)
}

type change struct {
	path     string
	from, to file
}

// Switch changes the files of dir that differ between two trees, and returns
// their paths. It changes all or none, and none unless each is as in from.
func Switch(ctx context.Context, dir string, from, to snapshot.Tree) ([]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	changes, err := plan(ctx, root, from, to)
	if err != nil {
		return nil, err
	}
	for i, c := range changes {
		if err := put(root, c.path, c.to); err != nil {
			for _, done := range slices.Backward(changes[:i]) {
				err = errors.Join(err, put(root, done.path, done.from))
			}
			return nil, fmt.Errorf("cannot write %s, so the other files were put back: %w", c.path, err)
		}
	}
	return from.Changed(to), nil
}

func plan(ctx context.Context, root *os.Root, from, to snapshot.Tree) ([]change, error) {
	var removals, writes []change
	var edited []string
	for _, name := range from.Changed(to) {
		before, errBefore := stored(ctx, from, name)
		after, errAfter := stored(ctx, to, name)
		now, errNow := onDisk(root, name)
		switch err := errors.Join(errBefore, errAfter, errNow); {
		case err != nil:
			return nil, err
		case now.same(after):
			// So a delivery that was killed halfway can be finished.
		case !now.same(before):
			edited = append(edited, name)
		case after.present:
			writes = append(writes, change{name, now, keepingPermissions(after, now)})
		default:
			removals = append(removals, change{name, now, after})
		}
	}
	if len(edited) > 0 {
		return nil, fmt.Errorf("nothing was written, because these files have changed since: %s", strings.Join(edited, ", "))
	}
	if len(removals)+len(writes) == 0 {
		return nil, ErrAlreadyThere
	}
	// Removals go first, to make room where a file becomes a folder.
	return append(removals, writes...), nil
}

// keepingPermissions carries over what git does not record: all but the executable bits.
func keepingPermissions(next, now file) file {
	if now.present && !now.link() && !next.link() {
		executable := next.mode&0o100 != 0
		next.mode = now.mode
		if executable != (now.mode&0o100 != 0) {
			next.mode &^= 0o111
			if executable {
				next.mode |= now.mode & 0o444 >> 2
			}
		}
	}
	return next
}

func stored(ctx context.Context, tree snapshot.Tree, name string) (file, error) {
	f := file{mode: 0o644, present: true}
	switch entry, found := tree.Entries[name]; {
	case !found:
		return file{}, nil
	case entry.Mode == snapshot.ModeLink:
		f.mode = fs.ModeSymlink
	case entry.Mode == snapshot.ModeExecutable:
		f.mode = 0o755
	}
	var err error
	f.content, err = tree.Read(ctx, name)
	return f, err
}

func onDisk(root *os.Root, name string) (file, error) {
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || (err == nil && info.IsDir()) {
		return file{}, nil
	}
	if err != nil {
		return file{}, err
	}
	f := file{mode: info.Mode(), present: true}
	if f.link() {
		target, err := root.Readlink(name)
		f.content = []byte(target)
		return f, err
	}
	f.content, err = root.ReadFile(name)
	return f, err
}

func put(root *os.Root, name string, f file) error {
	if !f.present {
		err := root.Remove(name)
		// Remove refuses a folder that still holds something.
		for dir := path.Dir(name); err == nil && dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
		return err
	}
	temp := path.Join(path.Dir(name), ".pawl-"+rand.Text())
	err := root.MkdirAll(path.Dir(name), 0o777)
	if err == nil && f.link() {
		err = root.Symlink(string(f.content), temp)
	} else if err == nil {
		err = errors.Join(root.WriteFile(temp, f.content, 0o600), root.Chmod(temp, f.mode))
	}
	if err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp) // it may never have been made
	}
	return err
}
