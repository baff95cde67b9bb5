// Package deliver writes a measured change into the user's workspace or repository. It is the only code that does.
//
// There are two ways. [Switch] rewrites files of the work tree, all or none, for apply and undo. [Branch] commits the
// change to a new branch, and touches neither the work tree nor the index.
package deliver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"github.com/pawl-dev/pawl/internal/workspace/snapshot"
)

// ErrAlreadyThere says that the files are already as they were to be made.
var ErrAlreadyThere = errors.New("the files are already in that state")

// file is one state of a path. The zero value is a file that is not there.
type file struct {
	mode    fs.FileMode
	present bool
	content []byte
	// owner is set for a file that was read from the disk, or that takes the place of one.
	// The mode of such a file is kept exactly. That of any other is left to the umask.
	owner *fileOwner
}

type fileOwner struct{ user, group int }

func ownerOf(info fs.FileInfo) *fileOwner {
	stat := info.Sys().(*syscall.Stat_t)
	return &fileOwner{user: int(stat.Uid), group: int(stat.Gid)}
}

func (f file) isLink() bool { return f.mode.Type() == fs.ModeSymlink }

func (f file) isExecutable() bool { return f.mode&0o100 != 0 }

// same reports whether git would see no difference between two files.
func (f file) same(g file) bool {
	sameKind := f.present == g.present && f.isLink() == g.isLink()
	sameMode := f.isLink() || f.isExecutable() == g.isExecutable()
	return sameKind && sameMode && bytes.Equal(f.content, g.content)
}

// change is what is to become of one path, with the state to put it back to.
type change struct {
	path     string
	from, to file
}

// Switch changes the files of dir that differ between two trees, and returns their paths. It changes all of them or none,
// and none if one has been edited to be like neither tree. It never follows a link.
//
// The earlier trees are those that the new one was made from, and that may have been written into dir before. A file
// that is as one of them changed it is no edit of the user's, and is brought up to date, even if that takes the change back.
//
// Files are prepared in the folder staging, if they can be moved from there.
func Switch(ctx context.Context, dir, staging string, from, to snapshot.Tree, earlier ...snapshot.Tree) ([]string, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	before, err := statesBefore(ctx, root, from, to, earlier)
	if err != nil {
		return nil, err
	}
	changes, err := changesToMake(ctx, root, before, to)
	if err != nil {
		return nil, err
	}
	w := newWriter(ctx, root, staging)
	defer w.close()
	for i, c := range changes {
		if err := w.put(c.path, c.to); err != nil {
			for _, done := range slices.Backward(changes[:i]) {
				err = errors.Join(err, w.put(done.path, done.from))
			}
			return nil, fmt.Errorf("cannot write %s, so the other files were put back: %w", c.path, err)
		}
	}
	return slices.Sorted(maps.Keys(before)), nil
}

// statesBefore returns the paths to deliver, each with the state in which it may be overwritten.
func statesBefore(ctx context.Context, root *os.Root, from, to snapshot.Tree, earlier []snapshot.Tree) (map[string]file, error) {
	before := map[string]file{}
	for _, name := range from.Changed(to) {
		state, err := inTree(ctx, from, name)
		if err != nil {
			return nil, err
		}
		before[name] = state
	}
	for _, tree := range earlier {
		for _, name := range from.Changed(tree) {
			written, errTree := inTree(ctx, tree, name)
			now, errDisk := onDisk(root, name)
			if err := errors.Join(errTree, errDisk); err != nil {
				return nil, err
			}
			if now.same(written) {
				before[name] = written
			}
		}
	}
	return before, nil
}

// changesToMake returns what has yet to be done to the work tree, in order. It refuses to overwrite the user's own edits.
func changesToMake(ctx context.Context, root *os.Root, before map[string]file, to snapshot.Tree) ([]change, error) {
	var removals, writes []change
	var edited []string
	for _, name := range slices.Sorted(maps.Keys(before)) {
		after, err := inTree(ctx, to, name)
		if err != nil {
			return nil, err
		}
		now, err := onDisk(root, name)
		if err != nil {
			return nil, err
		}
		switch {
		case now.same(after):
			// A file that is done already is no conflict, so a delivery that was killed halfway can be finished.
		case !now.same(before[name]):
			edited = append(edited, name)
		case after.present:
			writes = append(writes, change{path: name, from: now, to: replacing(now, after)})
		default:
			removals = append(removals, change{path: name, from: now, to: after})
		}
	}
	// A link that stands where a folder is needed is an edit too, unless this delivery removes it.
	for _, write := range writes {
		link := linkAbove(root, write.path)
		isRemoved := slices.ContainsFunc(removals, func(c change) bool { return c.path == link })
		if link != "" && !isRemoved && !slices.Contains(edited, link) {
			edited = append(edited, link)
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

// replacing gives a file what git does not record of the one that it replaces: the owner, and all of the mode but the executable bits.
func replacing(old, next file) file {
	if !old.present || old.isLink() != next.isLink() {
		return next
	}
	executable := next.isExecutable()
	next.owner = old.owner
	next.mode = old.mode
	if executable == old.isExecutable() || next.isLink() {
		return next
	}
	next.mode &^= 0o111
	if executable {
		// Whoever may read it may run it.
		next.mode |= old.mode & 0o444 >> 2
	}
	return next
}

// inTree returns a path's state in a snapshot.
func inTree(ctx context.Context, tree snapshot.Tree, name string) (file, error) {
	entry, found := tree.Entries[name]
	if !found {
		return file{}, nil
	}
	f := file{mode: 0o666, present: true}
	switch entry.Mode {
	case snapshot.ModeLink:
		f.mode = fs.ModeSymlink
	case snapshot.ModeExecutable:
		f.mode = 0o777
	}
	var err error
	f.content, err = tree.Read(ctx, name)
	return f, err
}

// linkAbove returns the outermost of a path's folders that is a link, or "".
func linkAbove(root *os.Root, name string) string {
	dir := path.Dir(name)
	if dir == "." {
		return ""
	}
	if link := linkAbove(root, dir); link != "" {
		return link
	}
	info, err := root.Lstat(dir)
	if err == nil && info.Mode().Type() == fs.ModeSymlink {
		return dir
	}
	return ""
}

// onDisk returns a path's state as git sees it. A folder is no file, and what lies behind a link is some other file.
func onDisk(root *os.Root, name string) (file, error) {
	if linkAbove(root, name) != "" {
		return file{}, nil
	}
	info, err := root.Lstat(name)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return file{}, nil
	}
	if err != nil || info.IsDir() {
		return file{}, err
	}
	f := file{mode: info.Mode(), present: true, owner: ownerOf(info)}
	if f.isLink() {
		target, err := root.Readlink(name)
		f.content = []byte(target)
		return f, err
	}
	f.content, err = root.ReadFile(name)
	return f, err
}
