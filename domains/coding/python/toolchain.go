package python

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

// environment is the virtual environment that Pawl makes for one project of one tree.
//
// Setup fetches folders of packages and writes down which of them the project gets, Install
// links them into a .venv in the checkout, and Build adds the project itself to that.
type environment struct {
	interpreter
	project domain.Project
	// tree and base are the project as the judged tree and the goal's base have it.
	tree, base edition
	// tools is what to install for each linter.
	tools map[string]toolWants
	// folder is the environment's, in the tree.
	folder string
	// key stands for all that decides what Setup fetches, and round counts the times that it was tried again.
	key   string
	round int
}

// edition is a project as one tree has it.
type edition struct {
	manifest
	plan  testPlan
	wants wants
}

// layer is a folder of installed packages, with the folder of their commands if there is one.
type layer struct {
	Site     string `json:"site"`
	Programs string `json:"programs"`
}

// fetched is what Setup leaves for Install and Build.
type fetched struct {
	// Layers hold the project's dependencies. Of two versions of a package, the earlier layer's is used.
	Layers []layer
	Tools  map[string]tool
	// Own has the names of the tree's own packages, which are taken from no layer.
	Own []string
	// Locals are the folders of the projects to install, and Backends has those of them that can be built.
	Locals   []string
	Backends map[string]backend
	// LeftOut lists the requirements that could not be had, and without which the tests still load.
	LeftOut []string
	// UV is set if a set-up command of the project's may want it.
	UV string
	// Incomplete says that a download failed and the checks do without it. It is tried again after a while.
	Incomplete bool
	Round      int
	At         time.Time
}

// tool is a linter in a folder of its own.
type tool struct {
	Layer    layer `json:"layer"`
	Isolated bool  `json:"isolated"`
}

// backend is what it takes to build one project.
type backend struct {
	Layers []layer
	// Optional says that the base cannot be built here, so a tree that cannot either is imported from its folders.
	Optional bool
}

// retryAfter is how long a workspace does without what could not be downloaded.
const retryAfter = time.Hour

func locate(ctx context.Context, p domain.Project) (domain.Installation, error) {
	p.Dir = cmp.Or(p.Dir, ".")
	m := readManifest(p.Files, p.Dir)
	python, err := findInterpreter(ctx, p, m)
	if err != nil {
		return domain.Installation{}, err
	}
	e := newEnvironment(p, python)
	folder := path.Join(p.Root, e.folder)
	installation := domain.Installation{
		Version:       "Python " + python.Version,
		Path:          []string{folder + "/pawl-tools/bin", folder + "/bin"},
		Grant:         python.grant(),
		SetupGrant:    operatorsIndexes().grant(),
		BaseAddresses: e.baseAddresses,
		Needs:         e.key + "-" + strconv.Itoa(e.round),
		Setup:         e.setUp,
		SetupInBase:   e.setsUpInBase(),
		Install:       e.install,
		Build:         e.build,
		BuiltFrom:     e.builtFrom(),
	}
	// Python trusts a compiled file by its source's size and its time in seconds, and drafts change faster.
	installation.Grant.Env = []string{"PYTHONDONTWRITEBYTECODE=1"}
	installation.Grant.Env = append(installation.Grant.Env, "VIRTUAL_ENV="+folder, "PAWL_PYTHON_TREE="+p.Root, "UV_PYTHON_DOWNLOADS=never")
	if uv := usersUV(p.Origin); uv != "" {
		installation.Grant.ReadOnly = append(installation.Grant.ReadOnly, uv)
	}
	if _, wanted := e.tools["pyright"]; wanted {
		// It is a Node.js program.
		if node, err := exec.LookPath("node"); err == nil {
			node, _ = filepath.EvalSymlinks(node)
			installation.Path = append(installation.Path, filepath.Dir(node))
			installation.Grant.ReadOnly = append(installation.Grant.ReadOnly, node)
		}
	}
	return installation, nil
}

func newEnvironment(p domain.Project, python interpreter) *environment {
	e := &environment{interpreter: python, project: p, folder: path.Join(p.Dir, ".venv")}
	steps := language.Automation(p.Files)
	e.tree = e.edition(p.Files, steps)
	if e.baseHasProject() {
		// The checks are the base's, so a candidate has no say in the versions of their linters.
		steps = language.Automation(p.Base)
		e.base = e.edition(p.Base, steps)
		e.tools = toolsWanted(e.base.manifest, steps)
	} else {
		e.base = edition{manifest: manifest{files: p.Base, dir: p.Dir}, plan: e.tree.plan}
		e.tools = toolsWanted(e.tree.manifest, steps)
	}
	if len(e.tree.filesUnder(".venv"))+len(e.base.filesUnder(".venv")) > 0 {
		e.folder = path.Join(p.Dir, ".pawl-venv")
	}
	e.key = language.Key(factsOf([]any{
		p.Dir, e.folder, p.Recipe, python, python.contents(), operatorsIndexes().identity(), e.tools, e.base.plan.command,
		e.tree.wants, e.tree.pins(), e.tree.inputs(), testWants(e.tree.manifest, e.tree.plan, nil, withExtras),
		e.base.wants, e.base.pins(), e.setsUpInBase(),
	}))
	if last, err := e.read(); err == nil {
		e.round = last.Round
		if last.Incomplete && time.Since(last.At) > retryAfter {
			e.round++
		}
	}
	return e
}

func (e *environment) baseHasProject() bool {
	return slices.ContainsFunc(e.project.Base.Paths, func(name string) bool {
		return language.Within(name, e.project.Dir) && (path.Ext(name) == ".py" || language.Named(name, keyFiles...))
	})
}

func (e *environment) edition(files domain.Files, steps []language.Step) edition {
	m := readManifest(files, e.project.Dir)
	plan := planTests(m, steps, e.Version)
	if e.project.Recipe.Test != "" {
		plan.command = recipeCommand(e.project.Recipe.Test)
	}
	return edition{manifest: m, plan: plan, wants: testWants(m, plan, nil, forTests)}
}

// inputs describes all that Setup reads from its checkout: what the build back ends are asked about, and the tree's own package files.
func (v edition) inputs() (inputs []string) {
	var files []string
	for _, dir := range v.wants.Locals {
		local := readManifest(v.files, dir)
		inputs = append(inputs, factsOf([]any{dir, local.name(), local.isPackage(), local.BuildSystem}))
		if local.hasDynamicDependencies() {
			files = append(files, those(local.filesUnder("."), func(name string) bool {
				isList := strings.Contains(name, "requirements") && language.Named(name, "*.txt", "*.in")
				return isList || (path.Dir(name) == dir && language.Named(name, keyFiles...))
			})...)
		}
	}
	return append(inputs, identify(v.files, append(files, v.packageFiles(v.wants)...))...)
}

// packageFiles returns the tree's files that an installer would be given.
func (m manifest) packageFiles(w wants) []string {
	return those(m.files.Paths, func(name string) bool {
		return slices.Contains(w.Archives, name) || slices.Contains(w.Links, path.Dir(name))
	})
}

// identify returns the name and the id of each of some files.
func identify(files domain.Files, names []string) (facts []string) {
	for _, name := range names {
		facts = append(facts, name, files.ID(name))
	}
	return facts
}

// setsUpInBase reports whether Setup can work in a checkout of the base, so that what it learns there owes nothing to the candidate.
func (e *environment) setsUpInBase() bool {
	return e.baseHasProject() && slices.Equal(e.tree.inputs(), e.base.inputs())
}

// builtFrom lets trees share a build if they differ only in the Python files of their tests, or if nothing is built.
func (e *environment) builtFrom() string {
	files := e.project.Files
	facts := e.roots(nil)
	var inputs []string
	for _, dir := range e.tree.wants.Locals {
		local := readManifest(files, dir)
		facts = append(facts, local.Project.Version, local.entryPoints())
		if local.isPackage() && local.isInstalledAsCopy() {
			// The copy may have tests in it.
			return ""
		}
		if local.isPackage() {
			inputs = those(files.Paths, func(name string) bool { return path.Ext(name) != ".py" || !testFile.MatchString(name) })
		}
	}
	return language.Key(append(facts, identify(files, inputs)...)...)
}

func (e *environment) read() (f fetched, err error) {
	data, err := os.ReadFile(filepath.Join(e.project.Private, e.key+".json"))
	if err != nil {
		return f, err
	}
	err = json.Unmarshal(data, &f)
	return f, err
}

// write goes through a Root, since a package's code can leave links in the private store.
func (e *environment) write(f fetched) error {
	root, err := os.OpenRoot(e.project.Private)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.WriteFile(e.key+".unfinished", []byte(contracts.JSONOf(f)), 0o644); err != nil {
		return err
	}
	return root.Rename(e.key+".unfinished", e.key+".json")
}

// factsOf returns some values as text that changes whenever they do.
func factsOf(values []any) string { return string(contracts.JSONOf(values)) }
