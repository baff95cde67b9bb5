package cmake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

const installHint = "Install CMake 3.21 or later, a compiler, and Ninja or make. On Debian: apt-get install cmake g++ ninja-build"

func locate(ctx context.Context, _ domain.Project) (domain.Installation, error) {
	cmake, errCMake := firstOnPath("cmake")
	compiler, errCompiler := firstOnPath("cc", "gcc", "clang")
	buildTool, errBuildTool := firstOnPath("ninja", "make")
	if err := cmp.Or(errCMake, errCompiler, errBuildTool); err != nil {
		return domain.Installation{}, err
	}
	if isScript(cmake) {
		cmake = realCMake(ctx, cmake)
	}
	version := versionOf(ctx, cmake)
	if err := checkVersion(version); err != nil {
		return domain.Installation{}, err
	}
	installation := domain.Installation{
		Version: version + ", " + versionOf(ctx, compiler),
		Grant:   domain.Grant{Env: language.Passed("CC", "CXX")},
	}
	for _, program := range []string{cmake, compiler, buildTool} {
		// A version manager's script would not work in a sandbox, where the system's own program takes its place.
		if !isScript(program) || strings.HasPrefix(program, "/nix/") {
			lend(&installation, program)
		}
	}
	return installation, nil
}

func firstOnPath(names ...string) (string, error) {
	for _, name := range names {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", fmt.Errorf("there is no %s on the PATH. %s", strings.Join(names, " or "), installHint)
}

func isScript(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 2)
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == "#!"
}

// realCMake returns the program that a script starts, such as the script that pip installs.
func realCMake(ctx context.Context, script string) string {
	dir, err := os.MkdirTemp("", "pawl-cmake-")
	if err != nil {
		return script
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "where.cmake"), []byte("message(${CMAKE_COMMAND})\n"), 0o600); err != nil {
		return script
	}
	command := exec.CommandContext(ctx, script, "-P", "where.cmake")
	command.Dir = dir
	said, err := command.CombinedOutput()
	program := strings.TrimSpace(string(said))
	if err != nil || !filepath.IsAbs(program) {
		return script
	}
	return program
}

// lend lets commands run a program that lies outside the system's folders, with the files that were installed beside it.
func lend(installation *domain.Installation, program string) {
	resolved, err := filepath.EvalSymlinks(program)
	if err != nil {
		resolved = program
	}
	if !slices.Contains(installation.Path, filepath.Dir(program)) {
		installation.Path = append(installation.Path, filepath.Dir(program))
	}
	if strings.HasPrefix(resolved, "/usr/") && (strings.HasPrefix(program, "/usr/") || strings.HasPrefix(program, "/bin/")) {
		return
	}
	// The prefix may be a folder such as ~/.local, so only what a toolchain keeps there is lent.
	prefix := filepath.Dir(filepath.Dir(resolved))
	folders := []string{filepath.Dir(program), filepath.Dir(resolved)}
	for _, pattern := range []string{"lib", "lib64", "libexec", "include", "share/cmake*", "*-linux-gnu", "pyvenv.cfg"} {
		// A prefix that makes the pattern invalid has nothing to add.
		found, _ := filepath.Glob(filepath.Join(prefix, pattern))
		folders = append(folders, found...)
	}
	for _, folder := range folders {
		if !slices.Contains(installation.Grant.ReadOnly, folder) {
			installation.Grant.ReadOnly = append(installation.Grant.ReadOnly, folder)
		}
	}
}

func versionOf(ctx context.Context, program string) string {
	command := exec.CommandContext(ctx, program, "--version")
	command.Dir = "/"
	// A program that does not run says nothing, and so has no version.
	said, _ := language.Ask(command)
	first, _, _ := strings.Cut(string(said), "\n")
	return strings.TrimSpace(first)
}

// checkVersion insists on the first CMake whose ctest writes JUnit reports.
func checkVersion(version string) error {
	var major, minor int
	if _, err := fmt.Sscanf(version, "cmake version %d.%d", &major, &minor); err != nil {
		return errors.New("the cmake on the PATH does not give its version. " + installHint)
	}
	if major < 3 || (major == 3 && minor < 21) {
		return fmt.Errorf("%s is too old to report each test. %s", version, installHint)
	}
	return nil
}
