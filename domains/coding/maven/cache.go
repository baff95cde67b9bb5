package maven

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// classCache keeps what Maven compiled, so that it finds nothing to compile when it meets the same files again.
//
// Maven's own incremental build keeps the classes and resources of deleted files, so a build folder is never carried
// from one tree to another. An entry is found by the contents of all the files that it could have been made from.
// Its zero value keeps nothing.
type classCache struct {
	checkout *os.Root
	scratch  *os.Root
	parts    []part
}

// part is what a build folder holds for the code, or for the tests.
type part struct {
	key     string
	folders []string
}

const (
	cacheFolder = "classes"
	// maxEntries is enough for the trees that the gate crosses with each other.
	maxEntries = 10
)

func (r *run) openCache(ctx context.Context, scratch *os.Root, project domain.Project) (classCache, error) {
	// Pawl itself keeps what a build command of pawl.toml writes.
	if project.Recipe.Build != "" {
		return classCache{}, nil
	}
	found, err := findTools(ctx)
	if err != nil {
		return classCache{}, err
	}
	code := slices.Concat([]string{found.version, r.Site.Root, r.Check.Dir, project.Recipe.Setup}, r.Check.Command)
	var tests []string
	contents := language.Contents(r.Site)
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		if testSources.MatchString(name) && !mainSources.MatchString(name) {
			tests = append(tests, name, contents[name])
		} else {
			code = append(code, name, contents[name])
		}
	}
	codeKey := language.Key(code...)
	testsKey := codeKey + "-" + language.Key(tests...)
	return classCache{checkout: r.Site.Files, scratch: scratch, parts: []part{
		{codeKey, []string{"classes", "generated-sources", "maven-status/maven-compiler-plugin/compile"}},
		{testsKey, []string{"test-classes", "generated-test-sources", "maven-status/maven-compiler-plugin/testCompile"}},
	}}, nil
}

func (p part) entry(m *module) string { return path.Join(cacheFolder, p.key, language.Key(m.file)) }

// restore gives a module what the cache has for it. If that fails, Maven compiles it.
func (c classCache) restore(m *module) {
	now := time.Now()
	for _, p := range c.parts {
		if _, err := c.scratch.Lstat(p.entry(m)); err != nil {
			return
		}
		// If this fails, the entry is only pruned early.
		_ = c.scratch.Chtimes(path.Dir(p.entry(m)), now, now)
		if err := copyFolders(c.scratch, p.entry(m), c.checkout, m.target(), p.folders, now); err != nil {
			for _, folder := range p.folders {
				_ = c.checkout.RemoveAll(path.Join(m.target(), folder)) // Maven reports a folder that it cannot use
			}
			return
		}
	}
}

// save keeps a module's classes, unless something changed them after they were compiled, as a test may.
func (c classCache) save(m *module) {
	if c.scratch == nil {
		return
	}
	compiled := c.newest(path.Join(m.target(), "maven-status"))
	if c.newest(path.Join(m.target(), "classes")).After(compiled) || c.newest(path.Join(m.target(), "test-classes")).After(compiled) {
		return
	}
	for _, p := range c.parts {
		if _, err := c.scratch.Lstat(p.entry(m)); err == nil {
			continue
		}
		// Without the entry, the module is only compiled again.
		_ = c.writeEntry(p.entry(m), m.target(), p.folders)
	}
}

// writeEntry copies some folders of a module's target into the cache. The entry gets its name only once it is whole.
func (c classCache) writeEntry(entry, target string, folders []string) error {
	draft := entry + ".new"
	if err := c.scratch.RemoveAll(draft); err != nil {
		return err
	}
	if err := c.scratch.MkdirAll(draft, 0o755); err != nil {
		return err
	}
	if err := copyFolders(c.checkout, target, c.scratch, draft, folders, time.Now()); err != nil {
		return err
	}
	return c.scratch.Rename(draft, entry)
}

// newest returns the last time at which anything in a folder of the checkout changed.
func (c classCache) newest(dir string) time.Time {
	var latest time.Time
	// A folder that is not there never changed.
	_ = fs.WalkDir(c.checkout.FS(), dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.ModTime().After(latest) {
			latest = info.ModTime()
		}
		return err
	})
	return latest
}

// prune removes the entries that were used longest ago.
func (c classCache) prune() {
	if c.scratch == nil {
		return
	}
	// The folder is not there before the first run.
	entries, _ := fs.ReadDir(c.scratch.FS(), cacheFolder)
	used := map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			used[entry.Name()] = info.ModTime()
		}
	}
	names := slices.SortedFunc(maps.Keys(used), func(a, b string) int { return used[b].Compare(used[a]) })
	for _, name := range names[min(len(names), maxEntries):] {
		// An entry that cannot be removed is tried again after the next run.
		_ = c.scratch.RemoveAll(path.Join(cacheFolder, name))
	}
}

// copyFolders copies those of the named folders that exist, and gives every file one time, so that none looks newer than another.
func copyFolders(from *os.Root, source string, to *os.Root, destination string, folders []string, now time.Time) error {
	for _, folder := range folders {
		if _, err := from.Lstat(path.Join(source, folder)); err != nil {
			continue
		}
		err := fs.WalkDir(from.FS(), path.Join(source, folder), func(name string, entry fs.DirEntry, err error) error {
			copied := path.Join(destination, language.Relative(name, source))
			switch {
			case err != nil:
				return err
			case entry.IsDir():
				return to.MkdirAll(copied, 0o755)
			case !entry.Type().IsRegular():
				return &fs.PathError{Op: "copy", Path: name, Err: fs.ErrInvalid}
			}
			if err := copyFile(from, name, to, copied); err != nil {
				return err
			}
			return to.Chtimes(copied, now, now)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from *os.Root, source string, to *os.Root, destination string) error {
	input, err := from.Open(source)
	if err != nil {
		return err
	}
	defer input.Close()
	info, err := input.Stat()
	if err != nil {
		return err
	}
	output, err := to.OpenFile(destination, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(output, input)
	return errors.Join(err, output.Close())
}
