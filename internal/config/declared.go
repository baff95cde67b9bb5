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

// Checks returns an error that names each check that is wrong.
func Checks(keys []CheckKeys) (checks []contracts.Check, err error) {
	for _, c := range keys {
		reader := &contracts.Reader{Format: strings.ToLower(c.Format), Report: c.Report, Pattern: c.Pattern, Class: cmp.Or(c.Class, "lint")}
		tests, fault := usercheck.Validate(*reader)
		switch {
		case !contracts.ValidID(c.ID):
			fault = errors.New("id must be 1 to 64 letters, digits, - or _")
		case strings.TrimSpace(c.Command) == "":
			fault = errors.New("it needs a command")
		case !filepath.IsLocal(cmp.Or(c.Dir, ".")):
			fault = errors.New("dir must be a folder of the workspace")
		}
		if fault != nil {
			err = errors.Join(err, fmt.Errorf("check %q: %w", c.ID, fault))
		}
		checks = append(checks, contracts.Check{
			ID: c.ID, Dir: path.Clean(c.Dir), Sensor: reader.Format, Command: []string{"sh", "-c", strings.ReplaceAll(c.Command, "\r\n", "\n")}, Reader: reader,
			Required: !c.Advisory, Tests: tests, Quick: !tests, FailureClass: "tool_failure", TestClass: "test_failure",
		})
	}
	return checks, err
}

var variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (k workspaceKeys) rig() (rig contracts.Rig, err error) {
	rig = contracts.Rig{Env: k.Env, TestFiles: k.TestFiles}
	for name, value := range k.Env {
		if !variableName.MatchString(name) || slices.Contains([]string{"HOME", "TMPDIR", "PATH"}, name) || strings.Contains(value, "\x00") {
			err = errors.Join(err, fmt.Errorf("env: %q is not a variable that a workspace can set", name))
		}
	}
	for _, glob := range k.TestFiles {
		if !doublestar.ValidatePattern(glob) {
			err = errors.Join(err, fmt.Errorf("test_files: %q is not a glob", glob))
		}
	}
	for _, s := range k.Sidecars {
		if !contracts.ValidID(s.Name) || s.Name == "--" || s.Command == "" || s.Ready == "" {
			err = errors.Join(err, fmt.Errorf("sidecar %q: it needs a name of letters and digits, a command, and a command that says when it is ready", s.Name))
		}
		s.Command = strings.ReplaceAll(s.Command, "\r\n", "\n")
		s.Ready = strings.ReplaceAll(s.Ready, "\r\n", "\n")
		rig.Sidecars = append(rig.Sidecars, contracts.Sidecar(s))
	}
	return rig, err
}
