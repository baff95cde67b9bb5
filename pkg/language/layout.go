package language

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

var (
	// foreign matches the folders in which nothing is a project, or a project's own code.
	foreign = regexp.MustCompile(`(^|/)(\.[^/]+|node_modules|vendor|third_party|site-packages|testdata|test[-_]data|_*fixtures_*)/`)
	// auxiliary matches the folders in which a project is only a part of the one above it.
	auxiliary = regexp.MustCompile(`(^|/)(examples?|docs?|bench(es|marks?)?|fuzz|tests?|templates?|playground|website)/`)
)

// Foreign reports whether a file is vendored, or is data for a test.
func Foreign(name string) bool { return foreign.MatchString(name) }

// Projects returns the folders that hold one of the named files, outermost first.
// It leaves out foreign ones, and those that are only the examples, manual or tests of another.
func Projects(files domain.Files, names ...string) (dirs []string) {
	for _, name := range files.Paths {
		if slices.Contains(names, path.Base(name)) && !Foreign(name) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	dirs = lists.SortedSet(dirs)
	return lists.Without(dirs, func(dir string) bool {
		return slices.ContainsFunc(dirs, func(outer string) bool {
			return outer != dir && Within(dir, outer) && auxiliary.MatchString(Relative(dir, outer)+"/")
		})
	})
}

// Within reports whether a path is a folder or lies under it.
func Within(name, dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }

// Relative returns a path from a folder that it lies under: Relative("api/tax.go", "api") is "tax.go".
func Relative(name, dir string) string {
	if name == dir {
		return "."
	}
	return strings.TrimPrefix(name, dir+"/")
}

// InTree turns a path that a tool printed while it ran in dir into one from the top of the tree, and reports whether it lies in the tree.
func InTree(site domain.Site, dir, name string) (string, bool) {
	if !path.IsAbs(name) {
		name = path.Join(site.Root, dir, name)
	}
	rest, inside := strings.CutPrefix(path.Clean(name)+"/", site.Root+"/")
	return path.Clean(rest), inside
}

// maxSourceSize is the size of the largest file that Read returns.
const maxSourceSize = 32 << 20

// Read returns a file of a site without a byte-order mark, or "" if it cannot be read.
func Read(site domain.Site, name string) string {
	// A command may have left a pipe there, and to read that would never end.
	info, err := site.Files.Stat(name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceSize {
		return ""
	}
	content, _ := site.Files.ReadFile(name) // A file that cannot be read declares nothing.
	return string(bytes.TrimPrefix(content, []byte("\ufeff")))
}

// Append adds text to the end of a file that a site has, and reports whether it could.
func Append(site domain.Site, name, text string) bool {
	content := Read(site, name)
	if content == "" {
		return false
	}
	err := site.Files.WriteFile(name, []byte(content+"\n"+text), 0o644)
	return err == nil
}
