package golang

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// nativeExtensions are those of the files in other languages that the go command compiles.
var nativeExtensions = []string{".c", ".cc", ".cpp", ".cxx", ".m", ".s", ".S"}

var includeLine = regexp.MustCompile(`(?m)^[ \t/*]*#[ \t]*include[ \t]*["<]([^">\n]+)[">]`)

// nativeFiles returns a package's C, C++ and assembly files, and the files of the tree that those and its cgo files include.
func (p *project) nativeFiles(pkg *goPackage) []string {
	if found, known := p.native[pkg]; known {
		return found
	}
	found := pkg.paths(pkg.CFiles, pkg.CXXFiles, pkg.MFiles, pkg.SFiles)
	queue := slices.Concat(found, pkg.paths(pkg.CgoFiles))
	for len(queue) > 0 {
		name := queue[0]
		queue = queue[1:]
		for _, line := range includeLine.FindAllStringSubmatch(language.Read(p.site, name), -1) {
			for _, included := range p.resolveInclude(path.Dir(name), line[1]) {
				if !slices.Contains(found, included) {
					found = append(found, included)
					queue = append(queue, included)
				}
			}
		}
	}
	p.native[pkg] = found
	return found
}

// resolveInclude returns the file beside the one that includes it, or else each one that an -I flag could lead to.
func (p *project) resolveInclude(dir, written string) (found []string) {
	beside := path.Join(dir, written)
	if _, exists := slices.BinarySearch(p.site.Paths, beside); exists {
		return []string{beside}
	}
	for _, name := range p.site.Paths {
		if name == written || strings.HasSuffix(name, "/"+written) {
			found = append(found, name)
		}
	}
	return found
}

// includeFlags makes Go's build cache notice a change to a file that a package includes from another folder.
// The cache knows only the package's own folder and its flags, so it would hand out what it built for another tree.
// The files' digest goes into the compiler's -D, which only matters to relative imports, and modules have none.
func (p *project) includeFlags() (flags []string) {
	for _, pkg := range p.all {
		var contents []string
		for _, name := range p.nativeFiles(pkg) {
			if path.Dir(name) != pkg.Dir {
				contents = append(contents, name, language.Read(p.site, name))
			}
		}
		if len(contents) > 0 {
			flags = append(flags, fmt.Sprintf("-gcflags=%s=-e -D=%s", pkg.ImportPath, language.Key(contents...)))
		}
	}
	slices.Sort(flags)
	return flags
}

// checkCCompiler returns an error if the module cannot be built without a C compiler, and there is none.
// The go command would turn cgo off without a word, and every test would then fail to build on both trees.
func (s settings) checkCCompiler(p domain.Project) error {
	compiler := s.program("CC")
	if _, err := exec.LookPath(compiler); err == nil || (s.chosen["CGO_ENABLED"] && s.values["CGO_ENABLED"] == "0") {
		return nil
	}
	needing := fileThatNeedsCgo(p.Files, p.Dir, s.values["CGO_ENABLED"] == "0")
	if needing == "" {
		return nil
	}
	const remedy = "Install one or set CC, or set CGO_ENABLED=0 to leave such files out"
	return fmt.Errorf("%s uses cgo, and the C compiler %q is not on the PATH. %s", needing, compiler, remedy)
}

// fileThatNeedsCgo returns a file of a module that imports C, or "". If cgo
// is off, a package with other files for that case does not need it, and nothing can import a program.
func fileThatNeedsCgo(files domain.Files, dir string, cgoIsOff bool) string {
	var importing []string
	hasFallback := map[string]bool{}
	for _, name := range files.Paths {
		if path.Ext(name) != ".go" || ignoredByGo(name) || moduleOf(files, path.Dir(name)) != dir {
			continue
		}
		h := readHeader(name, files.Text(name))
		withCgo := variant{}.builds(h)
		if withCgo && h.importsC && (!cgoIsOff || h.pkg != "main") {
			importing = append(importing, name)
		}
		if !withCgo && (variant{NoCgo: true}).builds(h) {
			hasFallback[path.Dir(name)] = true
		}
	}
	for _, name := range importing {
		if !cgoIsOff || !hasFallback[path.Dir(name)] {
			return name
		}
	}
	return ""
}

// cGrant returns the compilers that the user chose, and the folders of headers and libraries that their flags name.
func (s settings) cGrant() (g domain.Grant) {
	for _, name := range []string{"CC", "CXX", "PKG_CONFIG"} {
		program, err := exec.LookPath(s.program(name))
		if err != nil || !s.chosen[name] {
			continue
		}
		// The sandbox has a PATH of its own.
		g.Env = append(g.Env, name+"="+strings.Replace(s.values[name], s.program(name), program, 1))
		g.ReadOnly = append(g.ReadOnly, program)
		if target, err := filepath.EvalSymlinks(program); err == nil {
			g.ReadOnly = append(g.ReadOnly, target)
		}
	}
	g.Env = append(g.Env, language.Passed("PKG_CONFIG_PATH")...)
	folders := filepath.SplitList(os.Getenv("PKG_CONFIG_PATH"))
	for _, name := range cFlagVariables {
		for _, flag := range folderFlag.FindAllStringSubmatch(s.values[name], -1) {
			folders = append(folders, flag[1])
		}
	}
	for _, folder := range folders {
		if isGrantable(folder) {
			g.ReadOnly = append(g.ReadOnly, filepath.Clean(folder))
		}
	}
	return g
}

var folderFlag = regexp.MustCompile(`(?:^|\s)-(?:I|L|isystem)\s*(/\S+)`)

// isGrantable is false for the home folder and those above it, which hold far more than headers.
func isGrantable(folder string) bool {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil || !filepath.IsAbs(folder) || resolved == "/" {
		return false
	}
	home, _ := filepath.EvalSymlinks(os.Getenv("HOME")) // A home that does not exist holds nothing.
	return !language.Within(home, resolved)
}
