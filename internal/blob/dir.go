package blob

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pawl-dev/pawl/internal/disk"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// InDir returns a store in a directory that several processes may share.
func InDir(path string) Store { return Store{dir(path)} }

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
