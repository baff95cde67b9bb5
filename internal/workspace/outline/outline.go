// Package outline describes a project to a model that has yet to read any of it: where its files are, and how its checks are run.
//
// A small project is listed file by file. A larger one gets a line for each folder that there is room for:
//
//	./: README.md, pyproject.toml
//	docs/ (41 files, mostly .rst)
//	src/shop/: cart.py, tax.py, users.py and 9 more
//	src/shop/locale/ (310 files, mostly .po)
package outline

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// maxSize bounds an outline's bytes. Every request of a goal carries it.
	maxSize = 6000
	// maxListed is the most files that are listed one to a line.
	maxListed = 100
	// fewestNames is how many of its files an open folder names while there are more folders to open.
	fewestNames = 4
	// topNames is the fewest for the top folder, whose files say what kind of project this is.
	topNames = 40
	// maxSubfolders is the most that get a line under one folder.
	maxSubfolders = 50
)

// Files returns the outline of a tree, given the paths of its files in order.
func Files(paths []string) string {
	if len(paths) <= maxListed {
		listing := strings.Join(legible(paths), "\n")
		if len(listing) <= maxSize {
			return listing
		}
	}
	top := folderTree(paths)
	top.isOpen = true
	openWhatFits(top)
	// What room is left goes to the names of files.
	names := fewestNames
	for more := names + 1; more <= maxSize && len(top.describe(more)) <= maxSize; more += 1 + more/8 {
		names = more
	}
	return clip.Middle(strings.TrimSuffix(top.describe(names), "\n"), maxSize)
}

// openWhatFits opens the most telling folders first, and leaves a quarter of the room for more names.
func openWhatFits(top *folder) {
	waiting := top.shownSubfolders()
	for len(waiting) > 0 {
		slices.SortStableFunc(waiting, compareFolders)
		next := waiting[0]
		waiting = waiting[1:]
		if foreign.MatchString(next.path) || len(next.subfolders) > maxSubfolders {
			continue
		}
		next.isOpen = true
		if len(top.describe(fewestNames)) > maxSize*3/4 {
			next.isOpen = false
			continue
		}
		waiting = append(waiting, next.shownSubfolders()...)
	}
}

var (
	// foreign matches the folders whose files a model seldom needs to know by name.
	foreign = regexp.MustCompile(`(^|/)(\.[^/]+|node_modules|vendor|third_party|testdata|test[-_]data|_*(fixtures|snapshots)_*)/`)
	// auxiliary matches the folders that serve a project's code.
	auxiliary = regexp.MustCompile(`(^|/)(_*tests?_*|testing|examples?|docs?|bench(es|marks?)?|changelog|website|resources)/`)
	// minor matches the files that are named after the others of their folder.
	minor = regexp.MustCompile(`^[._]|_test\.|\.(test|spec)\.|^test_`)
)

// folder is one folder of the tree. A chain of folders that hold nothing but the next is one.
type folder struct {
	// path ends with a slash, and is empty for the top.
	path       string
	depth      int
	files      []string
	subfolders []*folder
	// count and kind tell of all the files under it.
	count  int
	kind   string
	isOpen bool
}

func folderTree(paths []string) *folder { return newFolder("", 0, paths) }

// newFolder is given the paths of all the files under it, from the folder on.
func newFolder(name string, depth int, paths []string) *folder {
	f := &folder{path: name, depth: depth, count: len(paths), kind: commonestKind(paths)}
	under := map[string][]string{}
	for _, file := range paths {
		first, rest, isDeeper := strings.Cut(file, "/")
		if isDeeper {
			under[first] = append(under[first], rest)
		} else {
			f.files = append(f.files, file)
		}
	}
	for _, first := range slices.Sorted(maps.Keys(under)) {
		f.subfolders = append(f.subfolders, newFolder(name+first+"/", depth+1, under[first]).withoutChain())
	}
	f.files = slices.Concat(lists.Without(f.files, minor.MatchString), lists.Only(f.files, minor.MatchString))
	return f
}

// withoutChain returns the only folder in one that has no files, as src/main/java/org often is, or else the folder itself.
func (f *folder) withoutChain() *folder {
	if len(f.files) > 0 || len(f.subfolders) != 1 {
		return f
	}
	f.subfolders[0].raise()
	return f.subfolders[0]
}

func (f *folder) raise() {
	f.depth--
	for _, sub := range f.subfolders {
		sub.raise()
	}
}

// commonestKind returns the extension that more than half of some files have, or "".
func commonestKind(paths []string) string {
	counts := map[string]int{}
	for _, name := range paths {
		kind := path.Ext(name)
		counts[kind]++
		if counts[kind] > len(paths)/2 {
			return kind
		}
	}
	return ""
}

// compareFolders puts first the folder that tells more: the one nearer the top, where the code comes before what serves it.
// Among equals, one with few folders in it takes little room, and so goes before one that would crowd it out.
func compareFolders(a, b *folder) int {
	rank := func(f *folder) int {
		if auxiliary.MatchString(f.path) {
			return 2 * f.depth
		}
		return f.depth
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a.subfolders), len(b.subfolders)), cmp.Compare(b.count, a.count))
}

// shownSubfolders returns those that get a line when the folder is open, which are the largest.
func (f *folder) shownSubfolders() []*folder {
	shown := slices.Clone(f.subfolders)
	slices.SortStableFunc(shown, func(a, b *folder) int { return cmp.Compare(b.count, a.count) })
	shown = lists.First(shown, maxSubfolders)
	slices.SortFunc(shown, func(a, b *folder) int { return cmp.Compare(a.path, b.path) })
	return shown
}

// describe returns the lines for a folder and those under it, with up to some number of names for each.
func (f *folder) describe(names int) string {
	label := legibleName(cmp.Or(f.path, "./"))
	if !f.isOpen {
		return label + " (" + f.summary() + ")\n"
	}
	var text strings.Builder
	own := names
	if f.path == "" {
		own = max(names, topNames)
	}
	if len(f.files) > 0 {
		text.WriteString(label + ": " + strings.Join(legible(lists.First(f.files, own)), ", "))
		if len(f.files) > own {
			fmt.Fprintf(&text, " and %d more", len(f.files)-own)
		}
		text.WriteString("\n")
	}
	for _, sub := range f.shownSubfolders() {
		text.WriteString(sub.describe(names))
	}
	if len(f.subfolders) > maxSubfolders {
		fmt.Fprintf(&text, "[and %d smaller folders]\n", len(f.subfolders)-maxSubfolders)
	}
	return text.String()
}

func (f *folder) summary() string {
	if f.count == 1 {
		return "1 file"
	}
	summary := fmt.Sprint(f.count, " files")
	if len(f.subfolders) > maxSubfolders {
		summary += fmt.Sprintf(" in %d folders", len(f.subfolders))
	}
	if f.kind != "" {
		summary += ", mostly " + legibleName(f.kind)
	}
	return summary
}

func legible(names []string) []string {
	shown := make([]string, len(names))
	for i, name := range names {
		shown[i] = legibleName(name)
	}
	return shown
}

// legibleName quotes a name that would else pass for several lines.
func legibleName(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}
