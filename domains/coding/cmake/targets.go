package cmake

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// CMake describes a project in the reply folder when it finds the query file.
const (
	modelQuery   = ".cmake/api/v1/query/codemodel-v2"
	modelReplies = ".cmake/api/v1/reply"
)

// target is a program or a library.
type target struct {
	name      string
	isProgram bool
	// artifact is the absolute path of the file that is built.
	artifact string
	// sources are paths of the tree.
	sources []string
	// failed says that the target was asked for and could not be built.
	failed bool
}

func (t *target) testSources() []string {
	var tests []string
	for _, name := range t.sources {
		if isTest(name) {
			tests = append(tests, name)
		}
	}
	return tests
}

// readTargets reads CMake's description of the project that it has just configured.
func (r *run) readTargets() error {
	// The pattern is well formed, so Glob cannot fail.
	models, _ := fs.Glob(r.folder.root.FS(), path.Join(r.folder.build, modelReplies, "codemodel-v2-*.json"))
	if len(models) == 0 {
		return errors.New("CMake did not describe the project's targets")
	}
	var model struct {
		Configurations []struct {
			Targets []struct{ JSONFile string }
		}
	}
	if err := json.Unmarshal(r.folder.read(path.Join(modelReplies, path.Base(models[0]))), &model); err != nil {
		return err
	}
	for _, configuration := range model.Configurations {
		for _, listed := range configuration.Targets {
			if err := r.readTarget(listed.JSONFile); err != nil {
				return err
			}
		}
	}
	slices.SortFunc(r.targets, func(a, b *target) int { return strings.Compare(a.name, b.name) })
	return nil
}

func (r *run) readTarget(file string) error {
	var described struct {
		Name, Type         string
		Artifacts, Sources []struct{ Path string }
	}
	if err := json.Unmarshal(r.folder.read(path.Join(modelReplies, file)), &described); err != nil {
		return err
	}
	if len(described.Artifacts) == 0 || described.Type == "OBJECT_LIBRARY" {
		return nil
	}
	artifact := absolute(r.folder.path, described.Artifacts[0].Path)
	t := &target{name: described.Name, isProgram: described.Type == "EXECUTABLE", artifact: artifact}
	for _, source := range described.Sources {
		if name := r.InTree(source.Path); name != "" {
			t.sources = append(t.sources, name)
		}
	}
	r.targets = append(r.targets, t)
	return nil
}

func absolute(dir, name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(dir, name)
}

// testedPrograms returns the programs that CTest's files name. A project may leave them out of its default build.
func (r *run) testedPrograms() []*target {
	var text strings.Builder
	for name := range r.folder.stamps() {
		if path.Base(name) == "CTestTestfile.cmake" {
			text.Write(r.folder.read(name))
		}
	}
	named := map[string]bool{}
	for _, s := range flatten(parse(text.String())) {
		if s.name == "add_test" && len(s.arguments) > 1 {
			named[path.Base(unquoted(s.arguments[1]))] = true
			for _, argument := range s.arguments[2:] {
				named[unquoted(argument)] = true
			}
		}
		if s.name == "include" {
			// The tests that GoogleTest, Catch2 and doctest discover come from a file that is named for their program.
			named[discoveredProgram(path.Base(s.first()))] = true
		}
	}
	var tested []*target
	for _, t := range r.targets {
		if t.isProgram && (named[path.Base(t.artifact)] || named[t.artifact]) {
			tested = append(tested, t)
		}
	}
	return tested
}

func discoveredProgram(file string) string {
	name, _, _ := strings.Cut(file, "_include")
	name, _, _ = strings.Cut(name, "[")
	return name
}

// isBuilt reports whether a target's file is there. Projects also put their programs in the tree.
func (r *run) isBuilt(t *target) bool {
	if name := r.InTree(t.artifact); name != "" {
		_, err := r.Site.Files.Stat(name)
		return err == nil
	}
	_, err := r.folder.root.Lstat(r.inFolder(t.artifact))
	return err == nil
}

func (r *run) discard(t *target) {
	// A file that is not there needs no removing.
	if name := r.InTree(t.artifact); name != "" {
		_ = r.Site.Files.Remove(name)
		return
	}
	_ = r.folder.root.Remove(r.inFolder(t.artifact))
}

// inFolder turns a path that commands see into one for the folder's root.
func (r *run) inFolder(name string) string {
	return path.Join(r.folder.home, strings.TrimPrefix(name, path.Dir(r.folder.path)))
}
