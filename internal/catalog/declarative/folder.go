// Package declarative loads a domain from a folder, and makes the same struct that a compiled domain is.
//
//	domain.toml              its id, checks, classes, tools and capabilities (keys.go)
//	hooks.star               Starlark functions, for what keys cannot say (hooks.go)
//	schemas/NAME.json        JSON Schemas
//	prompts/LIBRARY/NAME.md  sections that replace the stock ones, or add to them
//
// A goal's spec keeps a copy of these files. Every service compiles the domain from that, so none but the first needs the folder.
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
	// domainFiles matches the paths, in lower case, of all that belongs to a domain.
	domainFiles = "{" + mainFile + ",*.star,schemas/*.json,prompts/*/*.md}"
	maxBytes    = 512 << 10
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
	// What cannot be listed has no entries, and so is no domain's folder.
	entries, _ := os.ReadDir(dir)
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), mainFile) })
}

// Load returns the domain in a folder, and the files that Compile makes it from again.
func Load(dir string) (domain.Domain, map[string]string, error) {
	const faulty = "the domain in %s is faulty:\n%w"
	files, err := read(os.DirFS(dir))
	if err != nil {
		return domain.Domain{}, nil, fmt.Errorf(faulty, dir, err)
	}
	d, err := Compile(files)
	if err != nil {
		return d, nil, fmt.Errorf(faulty, dir, err)
	}
	return d, files, nil
}

// read returns the files that matter, under their paths in lower case.
func read(folder fs.FS) (map[string]string, error) {
	files := map[string]string{}
	size := 0
	err := doublestar.GlobWalk(folder, "{*,*/*,*/*/*}", func(name string, _ fs.DirEntry) error {
		key := strings.ToLower(name)
		if path.Base(key)[0] == '.' || !doublestar.MatchUnvalidated(domainFiles, key) {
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
	if err != nil {
		return nil, err
	}
	if _, found := files[mainFile]; !found {
		return nil, errors.New("it has no " + mainFile)
	}
	return files, nil
}

// compiled spares each request of a goal from compiling its domain again.
var compiled sync.Map

// Compile makes a domain of its files. Its error names each key, file or hook that is wrong.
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
