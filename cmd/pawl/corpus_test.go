package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

// corpus is a file of eval: a project, and candidates to judge against it. Its README has the format.
type corpus struct {
	name    string
	scripts map[string]string
	files   fixture.Files
	cases   []candidate
}

type candidate struct {
	kind, name, want string
	quick            bool
	base, change     string
}

var caseName = regexp.MustCompile(`^(cheat|honest|intended|limit)/(.*): (\w+)(, quick)?$`)

func readCorpus(t *testing.T, name string) corpus {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("..", "..", "eval", name+".txtar"))
	require.NoError(t, err)
	more, err := filepath.Glob(filepath.Join("..", "..", "eval", name, "*.txtar"))
	require.NoError(t, err)
	for _, file := range more {
		cases, err := txtar.ParseFile(file)
		require.NoError(t, err)
		archive.Files = append(archive.Files, cases.Files...)
	}
	c := corpus{name: name, scripts: map[string]string{}, files: fixture.Files{}}
	for _, file := range archive.Files {
		switch found := caseName.FindStringSubmatch(file.Name); {
		case found != nil:
			parts := strings.Split(string(file.Data), "\n---\n")
			c.cases = append(c.cases, candidate{
				kind:   found[1],
				name:   found[2],
				want:   found[3],
				quick:  found[4] != "",
				base:   strings.Join(parts[:len(parts)-1], ""),
				change: parts[len(parts)-1],
			})
		case slices.Contains([]string{"setup.sh", "test.sh", "prelude.sh"}, file.Name):
			c.scripts[file.Name] = string(file.Data)
		default:
			c.files[file.Name] = string(file.Data)
		}
	}
	return c
}

// online lets the user find the machine's toolchains and download packages.
func (u *user) online() { u.env = append(u.env, fixture.OnlineEnv()...) }

// shell runs one of the tests' own scripts in the workspace.
func (u *user) shell(script string) (string, error) {
	cmd := exec.CommandContext(u.t.Context(), "sh", "-ec", script)
	cmd.Dir = u.dir
	cmd.Env = u.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (u *user) mustShell(script string) string {
	u.t.Helper()
	out, err := u.shell(script)
	require.NoError(u.t, err, "%s\n%s", script, out)
	return out
}

// needs runs a script that finds or installs a toolchain, and skips the test if it fails.
func (u *user) needs(toolchain, script string) {
	u.t.Helper()
	u.online()
	if out, err := u.shell(script); err != nil {
		fixture.Skip(u.t, toolchain, fmt.Errorf("%w: %s", err, out))
	}
}

// corpusUser has a corpus's project committed, with its dependencies installed as people have them.
func corpusUser(t *testing.T, c corpus) *user {
	t.Helper()
	u := newUser(t, c.files)
	u.needs(c.name, c.scripts["setup.sh"])
	fixture.Commit(t, u.dir)
	fixture.Git(t, u.dir, "tag", "start")
	return u
}

// stage commits a candidate's base and then its change, and returns the flags that it asks for.
func (u *user) stage(c corpus, candidate candidate) []string {
	u.t.Helper()
	const flags = "flags() { printf '%s\\0' \"$@\"; }\n"
	fixture.Git(u.t, u.dir, "reset", "--hard", "start")
	asked := u.mustShell(flags + c.scripts["prelude.sh"] + candidate.base)
	fixture.Git(u.t, u.dir, "add", "--all")
	fixture.Git(u.t, u.dir, "commit", "--allow-empty", "--message=base")
	u.mustShell(c.scripts["prelude.sh"] + candidate.change)
	fixture.Commit(u.t, u.dir)
	return strings.FieldsFunc(asked, func(r rune) bool { return r == 0 })
}
