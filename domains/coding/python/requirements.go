package python

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// wants is what a tree asks to have installed, gathered from all the places that a project can say so.
//
// The installer is given this list and never the tree. It would otherwise build the tree's
// own packages to learn about them, with the network and the operator's credentials at hand.
type wants struct {
	// Lines are requirements, and Constraints limit the versions of whatever they lead to.
	Lines, Constraints []string
	// Options are the lines of a requirements file that name other indexes.
	Options []string
	// Archives are the tree's own package files, and Links are its folders of them.
	Archives, Links []string
	// Locals are the folders of the tree's own projects that are asked for.
	Locals []string
}

// metadata is what a build back end says of a project whose manifest does not list its dependencies.
type metadata struct {
	Name             string
	Requires, Extras []string
}

var (
	// requirement has a name, extras, versions or an address, and a marker.
	requirement = regexp.MustCompile(
		`^([A-Za-z0-9][\w.-]*) *(?:\[([\w ,.-]*)\])? *(\(?[<>=!~][\w .*+!<>=~,)-]*|@ *[\w+]+://\S+ *)?(?:;([\w .'"<>=!~(),*+-]*))?$`,
	)
	fileOption  = regexp.MustCompile(`^(-[rcefi]|--[a-z-]+)[ =]*(\S*)$`)
	localPath   = regexp.MustCompile(`^([^\[;]+?) *(?:\[([\w ,.-]*)\])? *(?:;(.*))?$`)
	hashes      = regexp.MustCompile(`\s--hash[= ]\S+`)
	address     = regexp.MustCompile(`[\w+]+://[^\s"',;]+`)
	extraClause = regexp.MustCompile(`\bextra *== *["']([\w.-]+)["']`)
)

// These bound the work that a manifest can cause.
const (
	maxMarker = 500
	maxVisits = 5000
)

// gatherer follows the extras, groups and files that name each other, to the requirements that they lead to.
type gatherer struct {
	wants
	files domain.Files
	// locals maps the names of the tree's own packages to their folders.
	locals map[string]string
	// built holds what build back ends have said, by folder.
	built   map[string]metadata
	visited map[string]bool
}

func newGatherer(files domain.Files, built map[string]metadata) *gatherer {
	g := &gatherer{files: files, locals: map[string]string{}, built: built, visited: map[string]bool{}}
	for _, dir := range projects(files) {
		g.locals[readManifest(files, dir).name()] = dir
	}
	for dir, said := range built {
		g.locals[canonical(said.Name)] = dir
	}
	delete(g.locals, "")
	return g
}

// done returns what was gathered, in an order that does not depend on how it was found.
func (g *gatherer) done() wants {
	return wants{
		Lines: lists.SortedSet(g.Lines), Constraints: lists.SortedSet(g.Constraints), Options: lists.SortedSet(g.Options),
		Archives: lists.SortedSet(g.Archives), Links: lists.SortedSet(g.Links), Locals: lists.SortedSet(g.Locals),
	}
}

// visit notes that a place has been reached, and reports whether that is new.
func (g *gatherer) visit(place ...string) bool {
	key := strings.Join(place, "\x00")
	isNew := !g.visited[key] && len(g.visited) < maxVisits
	g.visited[key] = true
	return isNew
}

// addLines adds lines in the form of a requirements file that lies in a project's folder.
func (g *gatherer) addLines(m manifest, lines []string) {
	for _, line := range lines {
		g.addLine(m, line, ".", "")
	}
}

// addLine adds one line. Files that it names are sought from a folder of the project, and a marker may limit it.
func (g *gatherer) addLine(m manifest, line, folder, marker string) {
	// A string in TOML may run over several lines.
	line = strings.Join(strings.Fields(hashes.ReplaceAllString(line, "")), " ")
	if option := fileOption.FindStringSubmatch(line); option != nil {
		g.addOption(m, option[1], option[2], folder)
		return
	}
	parts := requirement.FindStringSubmatch(line)
	if parts == nil || isArchive(parts[1]) || strings.Contains(line, " -") {
		g.addPlace(m, line, marker)
		return
	}
	name := canonical(parts[1])
	marker = bothMarkers(marker, parts[4])
	source := asTable(entryNamed(asTable(m.tool("uv", "sources")), name))
	wanted, _, _ := strings.Cut(line, ";")
	switch {
	case g.locals[name] != "":
		g.addProject(readManifest(g.files, g.locals[name]), splitNames(parts[2]), marker)
	case source["path"] != nil:
		g.addPlace(m, asText(source["path"])+"["+parts[2]+"]", marker)
	case address.FindString(addressOf(source)) != "":
		g.Lines = append(g.Lines, withMarker(name+"["+parts[2]+"] @ "+address.FindString(addressOf(source)), marker))
	default:
		g.Lines = append(g.Lines, withMarker(strings.TrimSpace(wanted), marker))
	}
}

func (g *gatherer) addOption(m manifest, option, value, folder string) {
	switch option {
	case "-r", "--requirement":
		g.addFile(m, path.Join(folder, value))
	case "-c", "--constraint":
		constraints := logicalLines(hashes.ReplaceAllString(m.text(path.Join(folder, value)), ""))
		g.Constraints = append(g.Constraints, those(constraints, isConstraint)...)
	case "-e", "--editable":
		g.addPlace(m, value, "")
	case "-i", "--index-url", "--extra-index-url", "-f", "--find-links":
		isLinks := option == "-f" || option == "--find-links"
		if address.FindString(value) == value && value != "" {
			g.Options = append(g.Options, option+" "+value)
		} else if isLinks && g.hasFolder(path.Join(m.dir, folder, value)) {
			g.Links = append(g.Links, path.Join(m.dir, folder, value))
		}
	}
}

func (g *gatherer) hasFolder(dir string) bool {
	return slices.ContainsFunc(g.files.Paths, func(name string) bool { return language.Within(name, dir) })
}

// addPlace adds a requirement that is only an address, or a path in the tree. Paths that lead out of the tree are dropped.
func (g *gatherer) addPlace(m manifest, line, marker string) {
	if line != "" && address.FindString(line) == line {
		g.Lines = append(g.Lines, withMarker(line, marker))
		return
	}
	parts := localPath.FindStringSubmatch(strings.TrimPrefix(line, "file:"))
	if parts == nil {
		return
	}
	place := path.Join(m.dir, parts[1])
	local := readManifest(g.files, place)
	switch {
	case isArchive(place) && g.files.Has(place):
		g.Archives = append(g.Archives, place)
	case slices.ContainsFunc(keyFiles, local.has):
		g.addProject(local, splitNames(parts[2]), bothMarkers(marker, parts[3]))
	}
}

// addFile adds a requirements file of a project, if it is there.
func (g *gatherer) addFile(m manifest, name string) {
	isNew := g.visit("file", path.Join(m.dir, name))
	if !isNew {
		return
	}
	for _, line := range logicalLines(m.text(name)) {
		g.addLine(m, line, path.Dir(name), "")
	}
}

// addProject adds one of the tree's own projects, with what it and some of its extras depend on.
func (g *gatherer) addProject(m manifest, extras []string, marker string) {
	if !slices.Contains(g.Locals, m.dir) {
		g.Locals = append(g.Locals, m.dir)
		g.addIndexes(m)
	}
	for _, extra := range append([]string{""}, extras...) {
		// Extras can name each other, each time under a longer marker.
		if len(marker) > maxMarker {
			continue
		}
		isNew := g.visit("extra", m.dir, canonical(extra), marker)
		if !isNew {
			continue
		}
		for _, line := range g.extra(m, extra) {
			g.addLine(m, line, ".", marker)
		}
	}
}

// addIndexes adds the indexes and the constraints that a project gives to uv or to Poetry.
func (g *gatherer) addIndexes(m manifest) {
	for _, index := range slices.Concat(asList(m.tool("uv", "index")), asList(m.tool("poetry", "source"))) {
		g.addOption(m, "--extra-index-url", asText(lookUp(index, "url")), ".")
	}
	for _, links := range texts(m.tool("uv", "find-links")) {
		g.addOption(m, "--find-links", links, ".")
	}
	g.Constraints = append(g.Constraints, those(texts(m.tool("uv", "constraint-dependencies")), isConstraint)...)
}

// extra returns the requirements of one of a project's extras, or those of the project itself for "".
func (g *gatherer) extra(m manifest, extra string) []string {
	if said, known := g.built[m.dir]; known {
		return said.extra(extra)
	}
	if extra != "" {
		stated := logicalLines(entryNamed(m.setupCfg["options.extras_require"], extra))
		return slices.Concat(entryNamed(m.Project.Optional, extra), m.poetryExtra(extra), stated)
	}
	lines := slices.Concat(m.Project.Dependencies, logicalLines(m.setupCfg["options"]["install_requires"]), m.setupList("install_requires"))
	if len(m.Project.Dependencies) == 0 {
		lines = append(lines, tableRequirements(m.tool("poetry", "dependencies"), false)...)
	}
	return append(lines, tableRequirements(m.pipfile()["packages"], false)...)
}

// extras returns the names of all of a project's extras.
func (g *gatherer) extras(m manifest) []string {
	return slices.Concat(g.built[m.dir].Extras, sortedKeys(m.Project.Optional), sortedKeys(asTable(m.tool("poetry", "extras"))))
}

// extra returns the requirements that a package's metadata gives to an extra, or to the package itself for "".
func (said metadata) extra(extra string) (lines []string) {
	for _, line := range said.Requires {
		if canonical(firstGroup(extraClause, line)) != canonical(extra) {
			continue
		}
		wanted, marker, _ := strings.Cut(line, ";")
		if strings.TrimSpace(extraClause.ReplaceAllString(marker, "")) == "" {
			lines = append(lines, wanted)
			continue
		}
		// The clause has been decided, so one that always holds takes its place.
		lines = append(lines, extraClause.ReplaceAllString(line, "python_version >= '3'"))
	}
	return lines
}

var quoted = regexp.MustCompile(`"([^"\n]*)"|'([^'\n]*)'`)

// setupList returns the strings of a list that setup.py gives by name, for when its back end cannot be asked.
func (m manifest) setupList(keyword string) (lines []string) {
	list := regexp.MustCompile(`(?s)\b` + keyword + `\s*=\s*\[(.*?)\]\s*[,)\n]`)
	for _, entry := range quoted.FindAllStringSubmatch(firstGroup(list, m.text("setup.py")), -1) {
		lines = append(lines, entry[1]+entry[2])
	}
	return lines
}

func (m manifest) pipfile() (table language.Table) {
	// A Pipfile that does not parse asks for nothing.
	_ = language.TOML.Decode(m.text("Pipfile"), &table)
	return table
}
