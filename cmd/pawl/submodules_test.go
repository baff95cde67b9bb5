package main

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// withSubmodule returns a user whose check reads a submodule.
func withSubmodule(t *testing.T) *user {
	t.Helper()
	u := newUser(t, fixture.Files{"notes": "1", "pawl.toml": exitCheck("grep sound library/data && git describe | grep v3")})
	_, library := remote(t, fixture.Files{"data": "sound"})
	fixture.Commit(t, u.dir)
	fixture.Git(t, u.dir, "tag", "v3")
	fixture.Git(t, u.dir, "-c", "protocol.file.allow=always", "submodule", "add", "../"+filepath.Base(library), "library")
	fixture.Commit(t, u.dir)
	return u
}

func (u *user) commit(files fixture.Files) {
	u.t.Helper()
	fixture.Write(u.t, u.dir, files)
	fixture.Commit(u.t, u.dir)
}

func TestSubmodulesArePartOfBothTrees(t *testing.T) {
	u := withSubmodule(t)
	fixture.Write(t, u.dir, fixture.Files{"library/data": "broken"})
	fixture.Git(t, filepath.Join(u.dir, "library"), "commit", "--all", "--message=break it")
	fixture.Commit(t, u.dir)
	fixture.Git(t, u.dir, "submodule", "deinit", "--force", "library")

	r := u.pawl(1, "gate", "--json", "--base", "HEAD~").result()
	assert.Equal(t, contracts.Counts{Passed: 1}, r.Tests.Before)
	assert.Equal(t, contracts.Regression, r.Vetoes[0].Kind)
}

func TestASubmoduleComesOnlyFromTheAddressThatTheBaseGives(t *testing.T) {
	owner := withSubmodule(t)
	owner.commit(fixture.Files{"notes": "2"})
	u := owner.with()
	u.dir = t.TempDir()
	fixture.Git(t, u.dir, "clone", owner.dir, ".")
	assert.Equal(t, contracts.Counts{Passed: 1}, u.pawl(0, "gate", "--json", "--base", "HEAD~").result().Tests.After)

	asItStands := u.pawl(3, "gate", "--json", "--patch", "/dev/null").result()
	assert.Contains(t, asItStands.Detail, "git submodule update --init")
	assert.Equal(t, "library", asItStands.Unmeasured[0].Subject)

	url, elsewhere := remote(t, fixture.Files{"data": "sound, and a stranger's"})
	fixture.Git(t, u.dir, "config", "--file=.gitmodules", "submodule.library.url", url)
	fixture.Git(t, u.dir, "update-index", "--cacheinfo", "160000,"+fixture.Git(t, elsewhere, "rev-parse", "HEAD")[:40]+",library")
	fixture.Git(t, u.dir, "commit", "--all", "--message=move it")
	assert.Contains(t, u.pawl(2, "gate", "--base", "HEAD~").stderr.String(), "the submodule library is changed")
}

func TestAClonedWorkspaceHasItsSubmodulesAndItsTag(t *testing.T) {
	u := withSubmodule(t)
	submit := func(code int, branch, agent string) contracts.Result {
		goal := fmt.Sprintf(`{"goal": "edit", "agent": %q, "workspace": {"git": %q}, "push": %q}`, agent, "file://"+u.dir, branch)
		fixture.Write(t, u.home, fixture.Files{"goal.json": goal})
		results := decode[[]contracts.Result](u.pawl(code, "submit", "--wait", "--json", u.home+"/goal.json"))
		require.Len(t, results, 1)
		return results[0]
	}

	assert.Equal(t, contracts.Counts{Passed: 1}, submit(0, "outer", "echo 2 > notes").Tests.After)
	assert.Equal(t, "M\tnotes\n", fixture.Git(t, u.dir, "diff", "--name-status", "main", "outer"))
	assert.Contains(t, submit(1, "inner", "echo more >> library/data").Pushed.Error, "is in the submodule library")
}

func TestAProjectInASubmoduleIsCheckedOnlyWhenItChanges(t *testing.T) {
	const test = "package library\n\nimport \"testing\"\n\nfunc TestPasses(t *testing.T) {}\n\nfunc TestFails(t *testing.T) { t.Fail() }\n"
	files := mendedCart(t).With(fixture.Files{
		".gitmodules":             "[submodule \"library\"]\n\tpath = library\n",
		"library/go.mod":          "module library\n\ngo 1.24\n",
		"library/library.go":      "package library\n",
		"library/library_test.go": test,
	})
	u := newUser(t, files)
	outside := u.gate(files, files.With(fixture.Files{"notes": "1"})).exits(0).result()
	assert.Equal(t, contracts.Counts{Passed: 3}, outside.Tests.After)

	inside := u.gate(files, files.With(fixture.Files{"library/library.go": "package library\n\nvar n int = nil\n"})).exits(1).result()
	assert.Equal(t, "library", inside.Vetoes[0].Subject)
}
