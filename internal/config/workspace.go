// Package config reads Pawl's settings and says where it keeps things.
//
// There are two files. The operator's config.toml is trusted, and is read by ReadOperator. A workspace's
// pawl.toml comes with the code that is judged, so it is not trusted, and is read by ParseWorkspace.
// The keys that are also flags come from the table in package option.
package config

import (
	"errors"
	"fmt"

	"github.com/pawl-dev/pawl/internal/config/option"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// WorkspaceFile is the name of a workspace's own settings.
const WorkspaceFile = "pawl.toml"

// IgnoredSettings is what a user is told whose own copy of that file is not the one that counts.
const IgnoredSettings = "The pawl.toml in your folder was ignored, " +
	"because settings come from the base and it does not have that version. To try it, add --config pawl.toml."

// Workspace is what a workspace says of itself. It is not trusted.
type Workspace struct {
	Options contracts.Options
	// Advisory names the checks that do not decide the hard pass.
	Advisory []string
	// Skip names the stock checks, or the projects' folders, that are not to be checked.
	Skip   []string
	Checks []contracts.Check
	Rig    contracts.Rig
	// Recipes say how projects are set up, built and tested.
	Recipes []contracts.Recipe
}

// workspaceKeys holds the keys of pawl.toml, beside those of its options.
type workspaceKeys struct {
	Advisory        []string          `toml:"advisory"`
	Skip            []string          `toml:"skip"`
	TestFiles       []string          `toml:"test_files"`
	ProductionFiles []string          `toml:"production_files"`
	Env             map[string]string `toml:"env"`
	Checks          []CheckKeys       `toml:"check"`
	Sidecars        []sidecarKeys     `toml:"sidecar"`
	Projects        []projectKeys     `toml:"project"`
}

// ParseWorkspace reads a pawl.toml. Its errors start with the file's name.
func ParseWorkspace(name string, data []byte) (Workspace, error) {
	rows := lists.Only(option.Table, func(row option.Option) bool { return row.InWorkspace })
	keys, options, badOptions := decodeWithOptions[workspaceKeys](data, rows)
	checks, badChecks := Checks(keys.Checks)
	rig, badRig := keys.rig()
	recipes, badRecipes := readRecipes(keys.Projects)
	if err := errors.Join(badOptions, badChecks, badRig, badRecipes); err != nil {
		return Workspace{}, fmt.Errorf("%s: %w", name, err)
	}
	return Workspace{Options: options, Advisory: keys.Advisory, Skip: keys.Skip, Checks: checks, Rig: rig, Recipes: recipes}, nil
}
