package cmake

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
	"github.com/pawl-dev/pawl/pkg/shell"
)

//go:embed recipe.sh
var recipeScript string

// buildsItself reports whether pawl.toml's commands build the project, so that the warm folder is not used.
func buildsItself(recipe contracts.Recipe) bool {
	return recipe.Build != "" || slices.ContainsFunc(shell.Calls(recipe.Test), func(call shell.Call) bool {
		program := call.Program()
		return len(program) > 0 && path.Base(program[0]) == "cmake" && !slices.Contains(program, "--build") && !slices.Contains(program, "-E")
	})
}

// runRecipe runs the test command of pawl.toml. Without one, it runs CTest in the folder that pawl.toml's build made.
func (r *run) runRecipe(ctx context.Context) error {
	unit := contracts.Unit{ID: r.unitID(scriptsUnit)}
	if r.broken {
		unit.BlockedAt = atBuild
		unit.Unlisted = true
	}
	r.Units = []contracts.Unit{unit}
	if r.broken {
		return nil
	}
	reports := r.folder.home + "-reports"
	if err := r.folder.root.RemoveAll(reports); err != nil {
		return err
	}
	if err := r.folder.root.MkdirAll(reports, 0o755); err != nil {
		return err
	}
	if err := r.linkBuild(); err != nil {
		return err
	}
	reportsPath := path.Join(path.Dir(path.Dir(r.folder.path)), reports)
	said := clip.NewBuffer(sense.MaxText)
	command := domain.Command{
		Argv:     []string{"sh", "-c", recipeScript, "sh", reportsPath, cmp.Or(r.recipe.Test, "ctest")},
		Dir:      r.Check.Dir,
		Sidecars: true,
		Stdout:   said,
	}
	if r.recipe.Test == "" {
		command.Dir = r.configuredFolder()
	}
	if command.Dir == "" {
		r.Unreadable(language.Build, "the build command of pawl.toml left no folder with tests for CTest. Say how to run them, with test", "")
		return nil
	}
	out, err := r.Site.Run(ctx, command)
	if err != nil {
		return err
	}
	out.Stdout = said.String()
	if out.ExitCode != 0 && buildsItself(r.recipe) && !r.hasReports(reports) {
		log := &compileLog{run: r}
		for line := range strings.Lines(out.Stdout + out.Stderr) {
			log.take(line)
		}
	}
	r.readReports(reports, out)
	return nil
}

// linkBuild lets the command find the warm folder where it would be by hand.
func (r *run) linkBuild() error {
	if buildsItself(r.recipe) {
		return nil
	}
	err := r.Site.Files.Symlink(r.folder.path, path.Join(r.Check.Dir, "build"))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// configuredFolder returns the topmost folder of the project that CTest can run in, or "".
func (r *run) configuredFolder() string {
	for _, depth := range []string{".", "*", "*/*", "*/*/*"} {
		project, err := fs.Sub(r.Site.Files.FS(), r.Check.Dir)
		if err != nil {
			return ""
		}
		// The pattern is well formed, so Glob cannot fail.
		found, _ := fs.Glob(project, path.Join(depth, "CTestTestfile.cmake"))
		if len(found) > 0 {
			return path.Join(r.Check.Dir, path.Dir(found[0]))
		}
	}
	return ""
}

func (r *run) hasReports(reports string) bool {
	// A folder that is gone has no reports.
	entries, _ := fs.ReadDir(r.folder.root.FS(), reports)
	return len(entries) > 0
}

// readReports records each test that CTest ran. The rest of the command counts as one test, by its exit status.
func (r *run) readReports(reports string, out domain.Output) {
	// A folder that is gone has no reports.
	entries, _ := fs.ReadDir(r.folder.root.FS(), reports)
	seen := map[string]int{}
	for _, entry := range entries {
		data, errRead := language.ReadOutput(r.folder.root, path.Join(reports, entry.Name()))
		cases, errParse := sense.ReadJUnit(data)
		if err := cmp.Or(errRead, errParse); err != nil {
			r.Unreadable(language.Runtime, "CTest's report cannot be read", err.Error())
			return
		}
		for _, c := range cases {
			r.recordCase(contracts.Test{ID: distinct(r.testID(c.Name), seen), Unit: r.unitID(scriptsUnit)}, c)
		}
	}
	if len(entries) == 0 {
		whole := contracts.Test{ID: r.Check.ID, Unit: r.unitID(scriptsUnit), Status: contracts.Passed}
		if out.ExitCode != 0 {
			whole.Status = contracts.Failed
			whole.Output = r.tidy(out.Stdout + out.Stderr)
		}
		r.RecordCase(whole)
		return
	}
	if out.ExitCode != 0 && len(shell.Calls(r.recipe.Test)) > 1 {
		r.Omit(r.Check.ID, fmt.Sprintf("the test command ended with status %d, so its later parts may not have run", out.ExitCode))
	}
	r.Explain(out, language.Runtime)
}
