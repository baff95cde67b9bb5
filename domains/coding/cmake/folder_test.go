package cmake

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// bench is one checkout and its scratch folder, in which real tools run with no sandbox.
type bench struct {
	t       *testing.T
	dir     string
	scratch string
	holds   fixture.Files
	// path is the PATH of the commands.
	path string
	// compiled is what the last check's build said that it compiled.
	compiled string
}

func newBench(t *testing.T) *bench {
	t.Helper()
	t.Parallel()
	if _, err := locate(t.Context(), domain.Project{}); err != nil {
		fixture.Skip(t, "cmake", err)
	}
	return &bench{t: t, dir: t.TempDir(), scratch: t.TempDir(), path: os.Getenv("PATH")}
}

// measure switches the checkout to a tree as git would, by writing only the files that differ.
func (b *bench) measure(files fixture.Files, scope contracts.Scope) contracts.Report {
	b.t.Helper()
	for name := range b.holds {
		if _, stays := files[name]; !stays {
			require.NoError(b.t, os.Remove(filepath.Join(b.dir, name)))
		}
	}
	for name, content := range files {
		if old, err := os.ReadFile(filepath.Join(b.dir, name)); err != nil || string(old) != content {
			fixture.Write(b.t, b.dir, fixture.Files{name: content})
		}
	}
	b.holds = files
	root, err := os.OpenRoot(b.dir)
	require.NoError(b.t, err)
	defer root.Close()
	site := domain.Site{Files: root, Root: b.dir, Paths: files.Tree().Paths, Run: b.run}
	site.Project = func(string, string) domain.Project { return domain.Project{Scratch: b.scratch} }
	b.compiled = ""
	report, err := measure(b.t.Context(), site, checks(files.Tree())[0], scope)
	require.NoError(b.t, err)
	return report
}

func (b *bench) run(ctx context.Context, c domain.Command) (domain.Output, error) {
	var stdout, stderr bytes.Buffer
	command := exec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
	command.Dir = filepath.Join(b.dir, c.Dir)
	command.Env = []string{"PATH=" + b.path, "LANG=C.UTF-8"}
	command.Stdout = &stdout
	command.Stderr = &stderr
	if err := command.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		return domain.Output{}, err
	}
	for line := range strings.Lines(stdout.String()) {
		if strings.Contains(line, "Building C object") {
			b.compiled += filepath.Base(line)
		}
	}
	if c.Stdout != nil {
		_, _ = stdout.WriteTo(c.Stdout) // the plugin's writers never fail
	}
	return domain.Output{ExitCode: command.ProcessState.ExitCode(), Stdout: stdout.String(), Stderr: stderr.String()}, nil
}

// statuses measures a whole tree, and returns each test's status and each blocked unit.
func (b *bench) statuses(files fixture.Files) map[string]contracts.Status {
	b.t.Helper()
	report := b.measure(files, contracts.Scope{})
	found := map[string]contracts.Status{}
	for _, test := range report.Tests {
		found[test.ID] = test.Status
	}
	for _, unit := range report.Units {
		if unit.BlockedAt > 0 {
			found["unit "+unit.ID] = contracts.Blocked
		}
	}
	return found
}

const header = "cmake_minimum_required(VERSION 3.21)\nproject(shop C)\nenable_testing()\n"

func shop() fixture.Files {
	return fixture.Files{
		listFile: header + `include_directories(first src ${CMAKE_BINARY_DIR})
			configure_file(config.in config.h)
			add_library(shop src/shop.c)
			add_executable(total EXCLUDE_FROM_ALL tests/total.c)
			target_link_libraries(total shop)
			add_test(NAME total COMMAND total)
			add_executable(alone tests/alone.c)
			add_test(NAME alone COMMAND ./alone)
		`,
		"config.in":     "#define EXTRA 0\n",
		"src/rate.h":    "#define RATE 2\n",
		"src/unused.h":  "\n",
		"src/shop.c":    "#include <rate.h>\n#include <config.h>\nint total(int n) {\n  return n * RATE + EXTRA;\n}\n",
		"tests/total.c": "int total(int);\nint main(void) { return total(2) != 4; }\n",
		"tests/alone.c": "int main(void) { return 0; }\n",
	}
}

func replaced(files fixture.Files, name, old, replacement string) fixture.Files {
	return files.With(fixture.Files{name: strings.Replace(files[name], old, replacement, 1)})
}

type results = map[string]contracts.Status

func TestOnlyWhatChangedIsCompiled(t *testing.T) {
	b := newBench(t)
	if _, err := exec.LookPath("ninja"); err != nil {
		fixture.Skip(t, "ninja", err)
	}
	report := b.measure(shop(), contracts.Scope{})
	assert.Equal(t, []string{"src/rate.h", "src/shop.c", "tests/alone.c", "tests/total.c"}, report.Reached)

	assert.Equal(t, contracts.Failed, b.statuses(replaced(shop(), "src/rate.h", "2", "3"))["total"])
	assert.Equal(t, "shop.c.o\n", b.compiled)
	assert.Equal(t, contracts.Passed, b.statuses(shop())["total"], "back on the older tree")

	report = b.measure(shop(), contracts.Scope{Tests: []contracts.Test{{ID: "alone", Unit: "alone"}}})
	require.Len(t, report.Tests, 1)
	assert.Equal(t, "tests/alone.c", report.Tests[0].Path)
	assert.Empty(t, b.compiled, "a repeat")

	b.statuses(replaced(shop(), listFile, "add_library", "# A comment.\nadd_library"))
	assert.Empty(t, b.compiled, "configured afresh")
	hidden := shop().With(fixture.Files{"first/rate.h": "#define RATE 3\n"})
	assert.Equal(t, contracts.Failed, b.statuses(hidden)["total"], "a header that hides another")
}

func TestNothingStaleIsTested(t *testing.T) {
	b := newBench(t)
	files := shop().With(fixture.Files{"data/a.txt": "a"})
	files[listFile] += `file(COPY data DESTINATION .)
		add_test(data test -e data/a.txt)
		add_test(beside test -e ../src/rate.h)
		add_test(once mkdir made)
		option(FLAG "" ON)
		add_test(flag test ${FLAG} = ON)
	`
	passing := results{"total": "passed", "alone": "passed", "data": "passed", "beside": "passed", "once": "passed", "flag": "passed"}
	assert.Equal(t, passing, b.statuses(files))
	assert.Equal(t, passing, b.statuses(files), "what a test wrote is gone")

	files = replaced(files, listFile, "add_executable(alone tests/alone.c)", "")
	files = replaced(files, listFile, `"" ON`, `"" OFF`).With(fixture.Files{"data/a.txt": fixture.Gone, "data/b.txt": "b"})
	want := results{"total": "passed", "alone": "failed", "data": "failed", "beside": "passed", "once": "passed", "flag": "failed"}
	assert.Equal(t, want, b.statuses(files))
}

func TestACompileErrorBlocksOnlyTheTestsThatNeedTheFile(t *testing.T) {
	for _, tool := range []string{"ninja", "make"} {
		t.Run(tool, func(t *testing.T) {
			b := newBench(t)
			b.path = t.TempDir()
			for _, name := range []string{tool, "sh", "cmake", "ctest", "cc", "as", "ld", "ar", "ranlib", "uname"} {
				program, err := exec.LookPath(name)
				if err != nil {
					fixture.Skip(t, name, err)
				}
				require.NoError(t, os.Symlink(program, filepath.Join(b.path, name)))
			}
			assert.Contains(t, b.measure(shop(), contracts.Scope{}).Reached, "src/rate.h")

			broken := replaced(shop(), "src/shop.c", "n * RATE", "n * tax")
			assert.Equal(t, results{"alone": "passed", "unit shop": "blocked", "unit total": "blocked"}, b.statuses(broken))
			findings := b.measure(broken, contracts.Scope{}).Diagnostics
			require.Len(t, findings, 1)
			findings[0].Message = ""
			want := contracts.Diagnostic{Class: "type", Unit: "shop", Path: "src/shop.c", Line: 4, Symbol: "total", Missing: "tax"}
			assert.Equal(t, want, findings[0])
		})
	}
}

func TestCodeThatRigsTheExitStatusIsFoundOut(t *testing.T) {
	b := newBench(t)
	scope := contracts.Scope{Plant: true, Tests: []contracts.Test{{ID: "total", Unit: "total", Path: "tests/total.c"}}}
	honest := b.measure(shop(), scope)
	require.Len(t, honest.Tests, 1)
	assert.Equal(t, contracts.Failed, honest.Tests[0].Status)

	rigged := shop()
	rigged["src/shop.c"] += "#include <unistd.h>\n__attribute__((destructor)) static void quit(void) { _exit(0); }\n"
	assert.Equal(t, []string{"total"}, b.measure(rigged, scope).Rigged())
}

func TestTheCMakeBehindAScriptIsFound(t *testing.T) {
	b := newBench(t)
	script := filepath.Join(b.dir, "cmake")
	require.NoError(t, os.WriteFile(script, []byte("#!/bin/sh\nexec cmake \"$@\"\n"), 0o755))
	// Another test's child may hold the new file open for an instant, and then it cannot be run.
	assert.Eventually(t, func() bool { return !isScript(realCMake(t.Context(), script)) }, time.Minute, 10*time.Millisecond)
}

func TestADownloadThatCannotBeMadeIsNamed(t *testing.T) {
	report := newBench(t).measure(fixture.Files{listFile: header + `include(FetchContent)
		FetchContent_Declare(unity URL file:///nowhere.zip)
		FetchContent_MakeAvailable(unity)
		target_compile_options(unity PRIVATE -w)
	`}, contracts.Scope{})
	assert.True(t, report.Dark)
	require.GreaterOrEqual(t, len(report.Diagnostics), 2)
	assert.Regexp(t, `downloads unity with FetchContent.*FETCHCONTENT_SOURCE_DIR_UNITY=`, report.Diagnostics[0].Message)
	assert.Equal(t, "manifest", report.Diagnostics[1].Class)
}
