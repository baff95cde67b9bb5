package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pawl-dev/pawl/internal/workspace/usercheck"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// CheckKeys is a check as a TOML file declares it.
type CheckKeys struct {
	ID       string `toml:"id"`
	Command  string `toml:"command"`
	Dir      string `toml:"dir"`
	Format   string `toml:"format"`
	Report   string `toml:"report"`
	Pattern  string `toml:"pattern"`
	Class    string `toml:"class"`
	Advisory bool   `toml:"advisory"`
}

type sidecarKeys struct {
	Name    string `toml:"name"`
	Command string `toml:"command"`
	Ready   string `toml:"ready"`
}

// Checks returns the declared checks, or an error that names each one that is wrong.
func Checks(keys []CheckKeys) (checks []contracts.Check, err error) {
	for _, k := range keys {
		check, fault := k.check()
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("check %q: %w", k.ID, fault))
		}
		checks = append(checks, check)
	}
	return checks, err
}

func (k CheckKeys) check() (contracts.Check, error) {
	reader := contracts.Reader{Format: strings.ToLower(k.Format), Report: k.Report, Pattern: k.Pattern, Class: cmp.Or(k.Class, "lint")}
	reportsTests, badReader := usercheck.Validate(reader)
	check := contracts.Check{
		ID:           k.ID,
		Dir:          path.Clean(k.Dir),
		Sensor:       reader.Format,
		Command:      []string{"sh", "-c", strings.ReplaceAll(k.Command, "\r\n", "\n")},
		Reader:       &reader,
		Required:     !k.Advisory,
		Tests:        reportsTests,
		Quick:        !reportsTests,
		FailureClass: "tool_failure",
		TestClass:    "test_failure",
	}
	switch {
	case !contracts.ValidID(k.ID):
		return check, errors.New("id must be 1 to 64 letters, digits, - or _")
	case strings.TrimSpace(k.Command) == "":
		return check, errors.New("it needs a command")
	case !filepath.IsLocal(cmp.Or(k.Dir, ".")):
		return check, errors.New("dir must be a folder of the workspace")
	default:
		return check, badReader
	}
}

func validateGlobs(key string, globs []string) (err error) {
	for _, glob := range globs {
		if !doublestar.ValidatePattern(glob) {
			err = errors.Join(err, fmt.Errorf("%s: %q is not a glob", key, glob))
		}
	}
	return err
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (k workspaceKeys) rig() (rig contracts.Rig, err error) {
	rig = contracts.Rig{Env: k.Env, TestFiles: k.TestFiles, ProductionFiles: k.ProductionFiles}
	for name, value := range k.Env {
		if !variableName.MatchString(name) || slices.Contains([]string{"HOME", "TMPDIR", "PATH"}, name) || strings.Contains(value, "\x00") {
			err = errors.Join(err, fmt.Errorf("env: %q is not a variable that a workspace can set", name))
		}
	}
	err = errors.Join(err, validateGlobs("test_files", k.TestFiles), validateGlobs("production_files", k.ProductionFiles))
	for _, s := range k.Sidecars {
		if !contracts.ValidID(s.Name) || s.Name == "--" || s.Command == "" || s.Ready == "" {
			const needs = "a name of letters and digits, a command, and a command that says when it is ready"
			err = errors.Join(err, fmt.Errorf("sidecar %q: it needs %s", s.Name, needs))
		}
		s.Command = strings.ReplaceAll(s.Command, "\r\n", "\n")
		s.Ready = strings.ReplaceAll(s.Ready, "\r\n", "\n")
		rig.Sidecars = append(rig.Sidecars, contracts.Sidecar(s))
	}
	return rig, err
}
