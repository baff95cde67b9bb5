package rust

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// compiledFiles reads which of the tree's files the compiler took in, from the dep-info that it wrote beside an artifact.
func (w *workspace) compiledFiles(artifacts []string) (files []string) {
	built, err := os.OpenRoot(w.built)
	if err != nil {
		return nil
	}
	defer built.Close()
	for _, artifact := range artifacts {
		rules := language.Read(domain.Site{Files: built}, depInfoName(original(built, strings.TrimPrefix(artifact, w.built+"/"))))
		for _, input := range prerequisites(rules) {
			if file := w.InTree(input); w.layout.files.Has(file) {
				files = append(files, file)
			}
		}
		if len(files) > 0 {
			return lists.SortedSet(files)
		}
	}
	return nil
}

// original returns the file that the compiler wrote, for an artifact that cargo has linked to a name without a hash.
// The dep-info beside that link is cargo's own, which it writes late or not at all.
func original(built *os.Root, artifact string) string {
	dir, name := path.Split(artifact)
	info, err := built.Stat(artifact)
	if err != nil || path.Base(dir) == "deps" {
		return artifact
	}
	stem := strings.ReplaceAll(strings.TrimSuffix(name, path.Ext(name)), "-", "_")
	for _, folder := range []string{dir + "deps/", dir} {
		// Only some artifacts have a deps folder beside them.
		entries, _ := fs.ReadDir(built.FS(), path.Clean(folder))
		for _, entry := range entries {
			other := folder + entry.Name()
			if other == artifact || !strings.HasPrefix(entry.Name(), stem) {
				continue
			}
			otherInfo, err := built.Stat(other)
			if err == nil && os.SameFile(info, otherInfo) {
				return other
			}
		}
	}
	return artifact
}

func depInfoName(artifact string) string {
	dir, name := path.Split(artifact)
	if path.Ext(name) == "" {
		return artifact + ".d"
	}
	return dir + strings.TrimPrefix(strings.TrimSuffix(name, path.Ext(name)), "lib") + ".d"
}

var makeWord = regexp.MustCompile(`(?:\\ |\S)+`)

// prerequisites returns those of the first rule of a makefile.
func prerequisites(rules string) (names []string) {
	first, _, _ := strings.Cut(rules, "\n")
	_, listed, _ := strings.Cut(first, ": ")
	for _, word := range makeWord.FindAllString(listed, -1) {
		names = append(names, strings.ReplaceAll(word, `\ `, " "))
	}
	return names
}

var outwardPath = regexp.MustCompile(`"/?(\.\./|\.\.")|\.parent\(\)`)

// inputs returns all that a target which does not build can depend on: the folders of its package and of those that it
// depends on by path, and the workspace's own settings. It returns nil where cargo's description may not be the whole of it.
func (w *workspace) inputs(t *target) []string {
	// A patch can put a folder of the tree in place of any dependency.
	settings := w.layout.files.Text(path.Join(w.Check.Dir, "Cargo.toml")) + cargoConfig(w.layout.files, w.Check.Dir)
	if strings.Contains(settings, "[patch") || strings.Contains(settings, "[replace") || strings.Contains(settings, "[source") {
		return nil
	}
	inputs := []string{path.Join(w.Check.Dir, "Cargo.toml"), path.Join(w.Check.Dir, "Cargo.lock")}
	for _, dir := range foldersAbove(w.Check.Dir) {
		inputs = append(inputs, path.Join(dir, ".cargo")+"/", path.Join(dir, "rust-toolchain"), path.Join(dir, "rust-toolchain.toml"))
	}
	crates := []*crate{t.crate}
	for i := 0; i < len(crates); i++ {
		dir := w.InTree(path.Dir(crates[i].Manifest))
		if dir == "." || dir == "" || w.mayReadOutside(crates[i], dir) {
			return nil
		}
		inputs = append(inputs, dir+"/")
		for _, d := range crates[i].Dependencies {
			at := slices.IndexFunc(w.crates, func(c *crate) bool { return path.Dir(c.Manifest) == d.Path })
			switch {
			case d.Path == "":
			case at < 0:
				return nil
			case !slices.Contains(crates, w.crates[at]):
				crates = append(crates, w.crates[at])
			}
		}
	}
	return inputs
}

// mayReadOutside reports whether a package has a build script, or a path that may lead out of its folder.
func (w *workspace) mayReadOutside(c *crate, dir string) bool {
	unusual := slices.ContainsFunc(c.Targets, func(t *target) bool {
		return t.kind() == "custom-build" || !language.Within(w.InTree(t.Source), dir)
	})
	return unusual || slices.ContainsFunc(w.sourcesUnder(dir), func(name string) bool { return outwardPath.MatchString(w.Source(name).Code) })
}
