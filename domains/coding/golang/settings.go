package golang

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
)

// settings is the user's go env.
type settings struct {
	values map[string]string
	// chosen holds the variables that the user set, in the environment or with go env -w.
	chosen map[string]bool
}

func userSettings(ctx context.Context) (settings, error) {
	cmd := exec.CommandContext(ctx, "go", "env", "-json")
	// In a module, go env could download and run the toolchain that go.mod names.
	cmd.Dir = "/"
	out, err := language.Ask(cmd)
	if errors.Is(err, exec.ErrNotFound) {
		return settings{}, errors.New("the go toolchain is not on the PATH. Install Go from https://go.dev/dl, then run pawl doctor")
	}
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		said := strings.TrimSpace(string(failed.Stderr))
		return settings{}, fmt.Errorf("the go toolchain does not work: go env ended with %w: %s. Repair or reinstall Go", err, said)
	}
	if err != nil {
		return settings{}, err
	}
	s := settings{chosen: map[string]bool{}}
	if err := json.Unmarshal(out, &s.values); err != nil {
		return settings{}, fmt.Errorf("the output of go env cannot be read: %w. Repair or reinstall Go", err)
	}
	written, _ := os.ReadFile(s.values["GOENV"]) // Most users have no such file.
	for name := range s.values {
		s.chosen[name] = os.Getenv(name) != "" || strings.Contains("\n"+string(written), "\n"+name+"=")
	}
	return s, nil
}

func (s settings) pass(names ...string) (env []string) {
	for _, name := range names {
		env = append(env, name+"="+s.values[name])
	}
	return env
}

// program returns the first word of a variable such as CC, which may have flags after it.
func (s settings) program(name string) string {
	program, _, _ := strings.Cut(s.values[name], " ")
	return program
}

// downloads is the user's module cache, in the layout of a module proxy.
func (s settings) downloads() string {
	return filepath.Join(s.values["GOMODCACHE"], "cache", "download")
}

var (
	// ownFlags come before the user's. A checkout's repository is not the project's, and Pawl must be able to delete its module cache.
	ownFlags = []string{"-buildvcs=false", "-modcacherw"}
	// outputFlags only change what the go command prints, which Pawl has to read.
	outputFlags = []string{"json", "n", "v", "work", "x"}

	cFlagVariables = []string{"CGO_CFLAGS", "CGO_CPPFLAGS", "CGO_CXXFLAGS", "CGO_LDFLAGS"}
	// buildVariables change what is built. GOOS and GOARCH are not among them, because the tests must run here.
	buildVariables = append([]string{"CGO_ENABLED", "CGO_CFLAGS_ALLOW", "CGO_LDFLAGS_ALLOW", "GOEXPERIMENT", "GOFIPS140"}, cFlagVariables...)
)

// flags returns those of the user's GOFLAGS that the checks take on.
func (s settings) flags() (flags []string) {
	for _, flag := range strings.Fields(s.values["GOFLAGS"]) {
		name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		if !slices.Contains(ownFlags, flag) && !slices.Contains(outputFlags, name) {
			flags = append(flags, flag)
		}
	}
	return flags
}

// buildEnv returns the variables with which the user changes what is built.
func (s settings) buildEnv() (env []string) {
	for _, name := range buildVariables {
		// go env does not list the variables that allow more flags.
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		} else if s.chosen[name] {
			env = append(env, s.pass(name)...)
		}
	}
	return env
}
