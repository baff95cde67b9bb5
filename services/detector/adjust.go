package detector

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// These functions make the checks follow what pawl.toml says of them.

// withSettings shows a domain the file that the operator chose as the tree's own pawl.toml.
func withSettings(files domain.Files, chosenFile string) domain.Files {
	if chosenFile == "" {
		return files
	}
	shown := files
	shown.Paths = lists.SortedSet(files.Paths, []string{config.WorkspaceFile})
	shown.Read = func(name string) ([]byte, error) {
		if name == config.WorkspaceFile {
			return os.ReadFile(chosenFile)
		}
		return files.Read(name)
	}
	return shown
}

// followRecipes returns the stock and the declared checks as the [[project]] tables would have them.
func followRecipes(
	d domain.Domain, files domain.Files, stock []contracts.Check, settings config.Workspace, language string,
) (_, declared []contracts.Check, err error) {
	declared = slices.Clone(settings.Checks)
	for _, recipe := range settings.Recipes {
		hasProject := slices.ContainsFunc(stock, func(check contracts.Check) bool {
			return check.Dir == recipe.Dir && (language == "" || recipe.Language == "" || recipe.Language == check.Toolchain)
		})
		switch {
		case !hasProject && language != "":
			// A goal that is narrowed to one language has no use for the tables of other projects.
		case d.Suite.Configure != nil && (hasProject || recipe.Language != ""):
			stock, err = d.Suite.Configure(files, stock, recipe)
		default:
			err = giveToDeclared(declared, recipe)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: project %q: %w", config.WorkspaceFile, recipe.Dir, err)
		}
	}
	return stock, declared, nil
}

// giveToDeclared lets a folder in no language that Pawl knows have a set-up and a build for its declared checks.
func giveToDeclared(declared []contracts.Check, recipe contracts.Recipe) error {
	if recipe.Test != "" || len(recipe.Features)+len(recipe.Tags) > 0 {
		return errors.New("no project was detected there. Name its language, or declare the test command under [[check]]")
	}
	found := false
	for i, check := range declared {
		if check.Dir == recipe.Dir {
			declared[i].Recipe = &recipe
			found = true
		}
	}
	if !found {
		return errors.New("no project was detected there, and no check is declared there. pawl detect lists the folders that have one")
	}
	return nil
}

// adjusted returns all the checks, without those under skip, and with those under advisory no longer required.
// The domain insists on the checks of some sensors.
func adjusted(stock, declared []contracts.Check, settings config.Workspace, insisted []string) ([]contracts.Check, error) {
	kept := stock
	for _, name := range settings.Skip {
		isSkipped := func(c contracts.Check) bool {
			return isCalled(c, name) || strings.HasPrefix(c.Dir+"/", path.Clean(name)+"/")
		}
		if !slices.ContainsFunc(stock, isSkipped) {
			return nil, noSuchCheck("skip", "stock check", name)
		}
		kept = lists.Without(kept, isSkipped)
	}
	checks := slices.Concat(kept, declared)
	for _, name := range settings.Advisory {
		if err := makeAdvisory(checks, name, insisted); err != nil {
			return nil, err
		}
	}
	return checks, nil
}

func makeAdvisory(checks []contracts.Check, name string, insisted []string) error {
	found := false
	for i, check := range checks {
		if !isCalled(check, name) {
			continue
		}
		if slices.Contains(insisted, check.Sensor) {
			return fmt.Errorf("advisory: %s is always required. To let a known failure be, list it under tolerate", check.ID)
		}
		checks[i].Required = false
		found = true
	}
	if !found {
		return noSuchCheck("advisory", "check", name)
	}
	return nil
}

// isCalled takes a check by its id, or by the id's last part for every project.
func isCalled(check contracts.Check, name string) bool {
	return strings.EqualFold(name, check.ID) || strings.EqualFold(name, path.Base(check.ID))
}

func noSuchCheck(key, kind, name string) error {
	return fmt.Errorf("%s: there is no %s %q. Without that line, pawl detect lists the checks", key, kind, name)
}
