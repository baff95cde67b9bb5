package cmake

import (
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// folder is a build folder that outlasts the trees which are built in it.
//
// CMake and Ninja rebuild what changed, but they never remove anything: a program whose target is gone,
// a copy of a deleted data file, an option's old default, or a file that a test wrote. So the folder
// keeps a record of each build. What tests added is always removed. If more changed than the text of
// some source files, all but the object files go too, and CMake configures the project afresh.
type folder struct {
	// root is the toolchain's scratch folder. Commands can write there, so it is only ever used through this handle.
	root *os.Root
	// home is the project's folder within root, and build is the build folder within root.
	home  string
	build string
	// path is the build folder as commands see it.
	path string
	last record
}

// record describes the folder as the last build left it.
type record struct {
	// Tools identifies the compilers, and the variables that CMake reads only when it first configures.
	Tools string
	// Sources holds the digest of each file of the tree.
	Sources map[string]string
	// Files is nil if the build was cut short.
	Files map[string]stamp
	// Included lists the names, without their folders, of all the files that the compiler read.
	Included []string
}

type stamp struct {
	Size int64
	Time int64
	// Digest is kept for generated source files.
	Digest string `json:",omitempty"`
}

func openFolder(scratch, name string) (*folder, error) {
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return nil, err
	}
	f := &folder{root: root, home: name, build: path.Join(name, "build"), path: filepath.Join(scratch, name, "build")}
	// Without a record, nothing is kept.
	data, _ := language.ReadOutput(root, f.recordFile())
	if err := json.Unmarshal(data, &f.last); err != nil {
		f.last = record{}
	}
	return f, nil
}

func (f *folder) recordFile() string { return path.Join(f.home, ".pawl-record.json") }

// prepare removes all that must not be there for a tree's build.
func (f *folder) prepare(site domain.Site, dir, tools string) error {
	sources := language.Contents(site)
	keeps := f.keeper(site, sources)
	if tools != f.last.Tools {
		keeps = func(string) bool { return false }
	}
	if err := f.clearHome(); err != nil {
		return err
	}
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(f.stamps()))) {
		if !keeps(name) {
			f.remove(name)
		}
	}
	if err := f.root.MkdirAll(f.build, 0o755); err != nil {
		return err
	}
	f.last.Tools = tools
	f.last.Sources = sources
	unfinished := f.last
	unfinished.Files = nil
	if err := f.write(unfinished); err != nil {
		return err
	}
	return f.mirror(site, dir)
}

// remove leaves a folder that still holds something. Folders are visited after their files.
func (f *folder) remove(name string) { _ = f.root.Remove(path.Join(f.build, name)) }

// keeper returns a function that says which of the folder's files can stay for a tree.
func (f *folder) keeper(site domain.Site, sources map[string]string) func(name string) bool {
	now := f.stamps()
	isIntact := func(name string) bool {
		was, known := f.last.Files[name]
		is, exists := now[name]
		return known && exists && (isBuildLog(name) || was.Size == is.Size && was.Time == is.Time)
	}
	edited, added := differences(f.last.Sources, sources)
	// A build tool goes by the time of a link's target, which may be old though the link is new.
	isLink := func(name string) bool { return strings.HasPrefix(sources[name], language.LinkDigest) }
	if slices.ContainsFunc(slices.Concat(edited, added), isLink) || f.shadows(site, added) {
		return func(string) bool { return false }
	}
	onlyEdits := len(added) == 0 && len(sources) == len(f.last.Sources) && all(edited, isSource)
	if onlyEdits && f.last.Files != nil && all(slices.Collect(maps.Keys(f.last.Files)), isIntact) {
		// CMake compares a copy with its original only to the second, so copies of edited files go.
		return func(name string) bool {
			return isIntact(name) && !slices.ContainsFunc(edited, func(source string) bool { return path.Base(source) == path.Base(name) })
		}
	}
	return func(name string) bool {
		isReusable := isBuildLog(name) || slices.Contains([]string{".o", ".gch", ".pch"}, path.Ext(name))
		return isReusable && (f.last.Files == nil || isIntact(name))
	}
}

func isBuildLog(name string) bool { return name == ".ninja_log" || name == ".ninja_deps" }

func all(names []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !holds(name) })
}

func differences(before, after map[string]string) (edited, added []string) {
	for name, digest := range after {
		old, existed := before[name]
		if !existed {
			added = append(added, name)
		} else if old != digest {
			edited = append(edited, name)
		}
	}
	return edited, added
}

// shadows reports whether a new file could change what an old #include finds, which no build tool notices.
func (f *folder) shadows(site domain.Site, added []string) bool {
	if len(f.last.Sources) == 0 {
		return false
	}
	var headers []string
	for _, name := range added {
		if slices.Contains(compiledExtensions, path.Ext(name)) {
			continue
		}
		if slices.Contains(f.last.Included, path.Base(name)) {
			return true
		}
		if isSource(name) {
			headers = append(headers, path.Base(name))
		}
	}
	return len(headers) > 0 && slices.ContainsFunc(site.Paths, func(name string) bool {
		if !isSource(name) {
			return false
		}
		text := language.Read(site, name)
		isNamed := func(header string) bool { return strings.Contains(text, header) }
		return strings.Contains(text, "__has_include") && slices.ContainsFunc(headers, isNamed)
	})
}

// clearHome removes what lies beside the build folder, and anything but a folder in its place.
func (f *folder) clearHome() error {
	// The folder is not there before the first run.
	entries, _ := fs.ReadDir(f.root.FS(), f.home)
	for _, entry := range entries {
		if entry.Name() == "build" && entry.IsDir() {
			continue
		}
		if err := f.root.RemoveAll(path.Join(f.home, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}

// mirror links the project's top entries beside the build folder, since many tests look for their data in "..".
func (f *folder) mirror(site domain.Site, dir string) error {
	entries, err := fs.ReadDir(site.Files.FS(), dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		err := f.root.Symlink(path.Join(site.Root, dir, entry.Name()), path.Join(f.home, entry.Name()))
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// stamps describes all that the build folder holds. A folder's stamp is empty, since its time changes with its entries.
func (f *folder) stamps() map[string]stamp {
	stamps := map[string]stamp{}
	// A folder that is not there holds nothing.
	_ = fs.WalkDir(f.root.FS(), f.build, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == f.build {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		relative := language.Relative(name, f.build)
		if entry.IsDir() {
			stamps[relative] = stamp{}
			// A test may have made the folder read-only, and then nothing in it could be removed.
			return f.root.Chmod(name, info.Mode().Perm()|0o700)
		}
		stamps[relative] = stamp{Size: info.Size(), Time: info.ModTime().UnixNano()}
		return nil
	})
	return stamps
}

// correctTimes makes the time of each generated source file tell whether it changed. One that CMake wrote
// just as before gets its old time back. One that differs gets the present, since a copy can look older than it is.
func (f *folder) correctTimes() {
	for name, was := range f.last.Files {
		if was.Digest == "" {
			continue
		}
		name = path.Join(f.build, name)
		changed := time.Now()
		if was.Digest == language.DigestOf(f.root, name) {
			changed = time.Unix(0, was.Time)
		}
		// The build makes the files that are not there yet.
		_ = f.root.Chtimes(name, time.Time{}, changed)
	}
}

// settle records a build that ran to its end, before any test can touch the folder.
func (f *folder) settle(included []string) error {
	f.last.Files = f.stamps()
	for name, is := range f.last.Files {
		if isSource(name) {
			is.Digest = language.DigestOf(f.root, path.Join(f.build, name))
			f.last.Files[name] = is
		}
	}
	f.last.Included = included
	return f.write(f.last)
}

func (f *folder) write(r record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return f.put(f.recordFile(), data)
}

// put writes a new file in place of whatever a command left under its name.
func (f *folder) put(name string, content []byte) error {
	if err := f.root.RemoveAll(name); err != nil {
		return err
	}
	if err := f.root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	return f.root.WriteFile(name, content, 0o644)
}

// read returns a file of the build folder, or nothing.
func (f *folder) read(name string) []byte {
	// A file that cannot be read counts as empty.
	content, _ := language.ReadOutput(f.root, path.Join(f.build, name))
	return content
}
