package typescript

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// borrow returns the user's own node_modules folders by their paths in the tree, if the tree
// asks for the dependencies that the user's workspace does and those are all installed.
func borrow(p domain.Project, in inputs) map[string]domain.Loan {
	// The user's copy of a package of the tree is not the one being judged.
	if p.Borrow == nil || in.copied {
		return nil
	}
	if _, lent := p.Borrow(path.Join(in.top, "node_modules")); !lent {
		return nil
	}
	origin, err := os.OpenRoot(p.Origin)
	if err != nil {
		return nil
	}
	defer origin.Close()
	loans := map[string]domain.Loan{}
	for _, dir := range in.packages {
		name := path.Join(dir, "package.json")
		// A package that the user lacks has no dependencies installed.
		theirs, _ := origin.ReadFile(name)
		wanted := dependencies(name, []byte(in.texts[name]))
		if !maps.Equal(wanted, dependencies(name, theirs)) || strings.Contains(string(theirs), `"injected"`) {
			return nil
		}
		for dependency, version := range wanted {
			if !installed(origin, dependency, version, dir, in.top) {
				return nil
			}
		}
		folder := path.Join(dir, "node_modules")
		if loan, lent := p.Borrow(folder); lent {
			loans[folder] = loan
		}
	}
	return loans
}

var (
	exactVersion = regexp.MustCompile(`^\d+\.\d+\.\d+$`)
	sameMajor    = regexp.MustCompile(`^[~^](\d+\.)[\d.]+$`)
)

// installed reports whether one of some packages has a dependency at a version that fits. After a switch of branches it may not.
func installed(origin *os.Root, name, wanted string, dirs ...string) bool {
	for _, dir := range dirs {
		folder := path.Join(dir, "node_modules", name)
		if _, err := origin.Lstat(folder); err != nil {
			continue
		}
		var found struct{ Version string }
		// The folder may be a link that leads out, and then nothing is read.
		text, _ := origin.ReadFile(folder + "/package.json")
		err := json.Unmarshal(text, &found)
		if err != nil || found.Version == "" {
			return true
		}
		if exactVersion.MatchString(wanted) {
			return found.Version == wanted
		}
		return strings.HasPrefix(found.Version, firstGroup(sameMajor, wanted))
	}
	return false
}

// stampDepth reaches the top files of each package, in a scope too.
const stampDepth = 3

// stamp returns a text that changes when the user installs or edits a package in a folder. Tools' caches are left out.
func stamp(folder string) string {
	var facts []string
	// What cannot be read here is not copied either.
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() && (strings.Count(name, "/") >= stampDepth-1 || (name[0] == '.' && !strings.HasPrefix(name, ".pnpm"))) {
			return filepath.SkipDir
		}
		if info, err := entry.Info(); err == nil {
			facts = append(facts, fmt.Sprint(name, " ", info.Size(), " ", info.ModTime().UnixNano()))
		}
		return nil
	})
	return language.Key(facts...)
}
