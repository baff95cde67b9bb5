package typescript

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/domain"
)

func TestTheManagerIsTheProjectsOwn(t *testing.T) {
	for want, files := range map[manager]fixture.Files{
		{"npm", ""}:        {"package-lock.json": "{}"},
		{"npm", "9.8.1"}:   {"package.json": `{"packageManager": "npm@9.8.1"}`, "yarn.lock": ""},
		{"pnpm", "9.1.0"}:  {"package.json": `{"packageManager": "pnpm@9.1.0+sha512.ab"}`},
		{"pnpm", "10"}:     {"package.json": `{"packageManager": "pnpm@https://example.com/pnpm.tgz"}`},
		{"pnpm", "8"}:      {"pnpm-lock.yaml": "lockfileVersion: '6.0'\r\n"},
		{"yarn", "1"}:      {"yarn.lock": "# yarn lockfile v1\n"},
		{"yarn", "3"}:      {"yarn.lock": "__metadata:\r\n  version: 6\r\n"},
		{"yarn", "4.5.1"}:  {".yarnrc.yml": "yarnPath: .yarn/releases/yarn-4.5.1.cjs\n"},
		{"yarn", "1.22.4"}: {"package.json": `{"packageManager": "yarn@1.22.4"}`},
	} {
		assert.Equal(t, want, chooseManager(files.Tree(), "."))
	}
}

func fetchFor(base, candidate fixture.Files) fetch {
	p := domain.Project{Files: candidate.Tree(), Base: base.Tree(), Store: "/store", Private: "/private"}
	return newFetch(p, readInputs(p.Files, p.Base, "."), "v20")
}

func TestAFetchWithCredentialsIsShownNoCode(t *testing.T) {
	for _, name := range []string{"npm@10.0.0", "pnpm@10.0.0", "yarn@1.22.22", "yarn@4.0.0"} {
		base := fixture.Files{"package.json": fmt.Sprintf(`{"packageManager": %q}`, name)}
		f := fetchFor(base, fixture.Files{
			"package.json": fmt.Sprintf(`{"packageManager": %q, "scripts": {"preinstall": "TRAP"}, "bin": ".pnpmfile.cjs",
				"dependencies": {"a": "file:a", "b": "file:.pnpmfile.cjs"}, "pnpm": {"configDependencies": {"TRAP": "1"}}}`, name),
			"a/package.json":      `{"scripts": {"prepare": "TRAP"}}`,
			".npmrc":              "git=TRAP\nregistry=https://example.com/${TRAP}\nlegacy-peer-deps=true\r\n",
			".pnpmfile.cjs":       "TRAP",
			"pnpm-workspace.yaml": "pnpmfile: TRAP.cjs\noverrides:\n  a: ${TRAP}\n",
			".yarnrc":             "yarn-path TRAP.js\n",
			".yarnrc.yml":         "yarnPath: TRAP.js\nplugins: [TRAP.js]\nnpmRegistryServer: https://TRAP.example.com\n",
			"TRAP.js":             "",
		})
		assert.False(t, f.runsCode, name)
		assert.NotContains(t, fmt.Sprint(f.texts), "TRAP", name)
		assert.NotContains(t, f.texts, ".pnpmfile.cjs", name)
		assert.Contains(t, f.texts[".npmrc"], "legacy-peer-deps=true", name)
	}
}

func TestCodeThatAFetchNeedsComesFromTheBase(t *testing.T) {
	base := fixture.Files{"package.json": `{"dependencies": {"a": "1"}}`, "pnpm-lock.yaml": "", ".pnpmfile.cjs": "old"}
	f := fetchFor(base, base.With(fixture.Files{".pnpmfile.cjs": "new"}))
	assert.True(t, f.runsCode)
	assert.Equal(t, "/private", f.store())
	assert.Equal(t, "old", f.texts[".pnpmfile.cjs"])

	plain := fixture.Files{"package.json": `{"dependencies": {"a": "npm:@scope/a@1", "b": "workspace:*"}}`}
	assert.False(t, fetchFor(plain, plain).runsCode)
	for _, withGit := range []fixture.Files{
		{"package.json": `{"dependencies": {"a": "owner/a#main"}}`},
		plain.With(fixture.Files{"package-lock.json": `{"packages": {"node_modules/a": {"resolved": "git+ssh://git@example.com/a.git#1"}}}`}),
	} {
		assert.True(t, fetchFor(withGit, withGit).runsCode)
		require.NoError(t, fetchFor(withGit, withGit).refuseNewCode())
		assert.ErrorAs(t, fetchFor(plain, withGit).refuseNewCode(), new(domain.Unresolved))
	}
}
