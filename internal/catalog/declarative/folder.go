// Package declarative loads a domain from a folder: a TOML file, JSON Schemas,
// prompt sections and Starlark hooks. It makes the same struct that a compiled domain is.
package declarative

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

const (
	mainFile  = "domain.toml"
	hooksFile = "hooks.star"
	maxBytes  = 512 << 10
)

// Find returns the domains' folders at a path, which is one itself or holds some.
func Find(dir string) (dirs []string, err error) {
	dir, err = filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if isDomainFolder(dir) {
		return []string{dir}, nil
	}
	for _, entry := range entries {
		if inner := filepath.Join(dir, entry.Name()); entry.Name()[0] != '.' && isDomainFolder(inner) {
			dirs = append(dirs, inner)
		}
	}
	return dirs, err
}

func isDomainFolder(dir string) bool {
	entries, _ := os.ReadDir(dir) // what is no folder declares nothing
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), mainFile) })
}

// Load returns the domain in a folder, and the files that Compile makes it from again.
func Load(dir string) (d domain.Domain, files map[string]string, err error) {
	files, err = read(os.DirFS(dir))
	if err == nil {
		d, err = Compile(files)
	}
	if err != nil {
		return d, nil, fmt.Errorf("the domain in %s is faulty:\n%w", dir, err)
	}
	return d, files, nil
}

// read returns the files that matter, under their paths in lower case.
func read(folder fs.FS) (map[string]string, error) {
	files := map[string]string{}
	size := 0
	err := doublestar.GlobWalk(folder, "{*,*/*,*/*/*}", func(name string, _ fs.DirEntry) error {
		key := strings.ToLower(name)
		if path.Base(key)[0] == '.' || !doublestar.MatchUnvalidated("{"+mainFile+",*.star,schemas/*.json,prompts/*/*.md}", key) {
			return nil
		}
		data, err := fs.ReadFile(folder, name)
		size += len(data)
		if size > maxBytes {
			return fmt.Errorf("with %s its files are over the limit of %d KiB", name, maxBytes>>10)
		}
		files[key] = strings.ReplaceAll(strings.TrimPrefix(string(data), "\ufeff"), "\r\n", "\n")
		return err
	}, doublestar.WithFilesOnly())
	if _, found := files[mainFile]; !found && err == nil {
		err = errors.New("it has no " + mainFile)
	}
	return files, err
}

// compiled spares each request of a goal from compiling its domain again.
var compiled sync.Map

// Compile returns an error that names each key, file or hook that is wrong.
func Compile(files map[string]string) (domain.Domain, error) {
	key := contracts.DigestOf([]byte(contracts.JSONOf(files)))
	if d, known := compiled.Load(key); known {
		return d.(domain.Domain), nil
	}
	d, err := build(files)
	if err == nil {
		compiled.Store(key, d)
	}
	return d, err
}
