package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// InDir returns a store in a directory that several processes may share.
func InDir(path string) Store { return Store{backing: dir(path)} }

// dir keeps each blob in a file, in a folder that is named by the first two digits of its digest.
type dir string

func (d dir) path(digest contracts.Digest) string {
	return filepath.Join(string(d), digest.Hex()[:2], digest.Hex()[2:])
}

func (d dir) Has(_ context.Context, digest contracts.Digest) (bool, error) {
	_, err := os.Stat(d.path(digest))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

func (d dir) Write(_ context.Context, digest contracts.Digest, content io.Reader) error {
	return disk.Write(d.path(digest), content)
}

func (d dir) Open(_ context.Context, digest contracts.Digest) (io.ReadCloser, error) {
	file, err := os.Open(d.path(digest))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	return file, err
}

func (d dir) Renew(ctx context.Context, digest contracts.Digest) (bool, error) {
	err := os.Chtimes(d.path(digest), time.Time{}, time.Now())
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return IsWhole(ctx, d, digest)
}

func (d dir) Sweep(_ context.Context, keep map[contracts.Digest]bool, before time.Time) (swept Swept, err error) {
	names, err := fs.Glob(os.DirFS(string(d)), "*/*")
	for _, name := range names {
		digest := contracts.Digest("sha256:" + strings.Replace(name, "/", "", 1))
		if _, kept := keep[digest]; kept {
			continue
		}
		path := filepath.Join(string(d), name)
		info, gone := os.Stat(path)
		if gone != nil || info.ModTime().After(before) {
			continue
		}
		swept.Blobs++
		swept.Bytes += info.Size()
		// One file that cannot be removed does not keep the rest.
		err = errors.Join(err, os.Remove(path))
	}
	return swept, err
}

// InFS returns a store that can only be read, whose files are named by their digests' hex digits.
func InFS(files fs.FS) Store { return Store{backing: archive{files: files}} }

type archive struct{ files fs.FS }

var errReadOnly = errors.New("the store can only be read")

func (a archive) Has(_ context.Context, digest contracts.Digest) (bool, error) {
	_, err := fs.Stat(a.files, digest.Hex())
	return err == nil, nil
}

func (a archive) Open(_ context.Context, digest contracts.Digest) (io.ReadCloser, error) {
	file, err := a.files.Open(digest.Hex())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, ErrNotFound
	}
	return file, err
}

func (archive) Renew(context.Context, contracts.Digest) (bool, error) { return false, errReadOnly }

func (archive) Write(context.Context, contracts.Digest, io.Reader) error { return errReadOnly }

func (archive) Sweep(context.Context, map[contracts.Digest]bool, time.Time) (Swept, error) {
	return Swept{}, errReadOnly
}
