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
	// Nothing in these is a project, or a project's own code.
	foreign = regexp.MustCompile(`(^|/)(\.[^/]+|node_modules|vendor|third_party|site-packages|testdata|test[-_]data|_*fixtures_*)/`)
	// A project in these is a part of the one above it.
	satellite = regexp.MustCompile(`(^|/)(examples?|docs?|bench(es|marks?)?|fuzz|tests?|templates?|playground|website)/`)
)

// Foreign reports whether a file is vendored, or is data for a test.
func Foreign(name string) bool { return foreign.MatchString(name) }

// Projects returns the folders that hold one of the named files, outermost first.
func Projects(files domain.Files, names ...string) (dirs []string) {
	for _, name := range files.Paths {
		if slices.Contains(names, path.Base(name)) && !Foreign(name) {
			dirs = append(dirs, path.Dir(name))
		}
	}
	dirs = lists.SortedSet(dirs)
	return lists.Without(dirs, func(dir string) bool {
		return slices.ContainsFunc(dirs, func(outer string) bool {
			return outer != dir && Within(dir, outer) && satellite.MatchString(Relative(dir, outer)+"/")
		})
	})
}

// Within reports whether a path is a folder or lies under it.
func Within(name, dir string) bool { return dir == "." || strings.HasPrefix(name+"/", dir+"/") }

// Relative returns a path as a folder that it lies under sees it.
func Relative(name, dir string) string {
	if name == dir {
		return "."
	}
	return strings.TrimPrefix(name, dir+"/")
}

// InTree returns the path that a tool printed in a folder as the tree has it, if it lies there.
func InTree(site domain.Site, dir, name string) (string, bool) {
	if !path.IsAbs(name) {
		name = path.Join(site.Root, dir, name)
	}
	rest, inside := strings.CutPrefix(path.Clean(name)+"/", site.Root+"/")
	return path.Clean(rest), inside
}

// Read returns a file of a site without a byte-order mark, or "".
func Read(site domain.Site, name string) string {
	// A command may have left a pipe there, which would never end.
	if info, err := site.Files.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > 32<<20 {
		return ""
	}
	content, _ := site.Files.ReadFile(name) // a file that cannot be read declares nothing
	return string(bytes.TrimPrefix(content, []byte("\ufeff")))
}

// Append adds text to the end of a file that a site has, and reports whether it could.
func Append(site domain.Site, name, text string) bool {
	content := Read(site, name)
	return content != "" && site.Files.WriteFile(name, []byte(content+"\n"+text), 0o644) == nil
}
