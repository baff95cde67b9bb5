package detector

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// workspaceSettings reads the file that the operator chose, or else the base's pawl.toml.
func workspaceSettings(files domain.Files, chosenFile string) (config.Workspace, error) {
	if chosenFile != "" {
		data, err := os.ReadFile(chosenFile)
		if err != nil {
			return config.Workspace{}, fmt.Errorf("config: %w", err)
		}
		return config.ParseWorkspace(chosenFile, data)
	}
	i := slices.IndexFunc(files.Paths, func(name string) bool { return strings.EqualFold(name, config.WorkspaceFile) })
	if i < 0 {
		return config.Workspace{}, nil
	}
	data, err := files.Read(files.Paths[i])
	if err != nil {
		return config.Workspace{}, err
	}
	return config.ParseWorkspace(config.WorkspaceFile, data)
}

// withSettings shows a domain the file that the operator chose as the tree's own pawl.toml.
func withSettings(files domain.Files, chosenFile string) domain.Files {
	if chosenFile == "" {
		return files
	}
	shown := files
	shown.Paths = lists.SortedSet(lists.Plus(files.Paths, config.WorkspaceFile))
	shown.Read = func(name string) ([]byte, error) {
		if name == config.WorkspaceFile {
			return os.ReadFile(chosenFile)
		}
		return files.Read(name)
	}
	return shown
}

// settingsNotes says where the settings came from, if that is not where a user would look.
func settingsNotes(workspace contracts.Workspace, chosenFile string) []string {
	switch {
	case chosenFile != "":
		return []string{fmt.Sprintf("The settings are from %s, in place of the base's %s.", chosenFile, config.WorkspaceFile)}
	case workspace.IgnoredSettings:
		return []string{config.IgnoredSettings}
	default:
		return nil
	}
}

// followRecipes returns the stock and the declared checks as the [[project]] tables would have them.
// A goal that is narrowed to one language has no use for the tables of other projects.
func followRecipes(d domain.Domain, files domain.Files, stock []contracts.Check, own config.Workspace, language string) (_, declared []contracts.Check, err error) {
	declared = slices.Clone(own.Checks)
	for _, recipe := range own.Recipes {
		hasProject := slices.ContainsFunc(stock, func(check contracts.Check) bool {
			return check.Dir == recipe.Dir && (language == "" || recipe.Language == "" || recipe.Language == check.Toolchain)
		})
		switch {
		case !hasProject && language != "":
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
