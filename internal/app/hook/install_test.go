package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func named(t *testing.T, name string) Agent {
	t.Helper()
	agent, err := Named(name)
	require.NoError(t, err)
	return agent
}

func putPawlOnPath(t *testing.T) {
	t.Helper()
	t.Setenv("PATH", fixture.Dir(t, fixture.Files{"pawl": "#!/bin/sh\n"}))
}

func install(t *testing.T, agent Agent, folder string) (isChanged bool) {
	t.Helper()
	isChanged, err := agent.Install(folder, "pawl")
	require.NoError(t, err)
	return isChanged
}

func TestEachAgentGetsItsOwnEventsKeysAndUnits(t *testing.T) {
	putPawlOnPath(t)
	for name, want := range map[string]string{
		"claude": `{"hooks": {
			"SessionStart": [{"hooks": [{"type": "command", "command": "pawl hook claude", "timeout": 600}]}],
			"Stop":         [{"hooks": [{"type": "command", "command": "pawl hook claude", "timeout": 600}]}]}}`,
		"codex": `{"hooks": {
			"SessionStart": [{"hooks": [{"type": "command", "command": "pawl hook codex", "timeout": 600}]}],
			"Stop":         [{"hooks": [{"type": "command", "command": "pawl hook codex", "timeout": 600}]}]}}`,
		"gemini": `{"hooks": {
			"SessionStart": [{"hooks": [{"type": "command", "command": "pawl hook gemini", "timeout": 600000}]}],
			"AfterAgent":   [{"hooks": [{"type": "command", "command": "pawl hook gemini", "timeout": 600000}]}]}}`,
		"cursor": `{"version": 1, "hooks": {
			"sessionStart": [{"type": "command", "command": "pawl hook cursor", "timeout": 600}],
			"stop":         [{"type": "command", "command": "pawl hook cursor", "timeout": 600}]}}`,
		"copilot": `{"version": 1, "hooks": {
			"sessionStart": [{"type": "command", "bash": "pawl hook copilot", "timeoutSec": 600}],
			"agentStop":    [{"type": "command", "bash": "pawl hook copilot", "timeoutSec": 600}]}}`,
	} {
		t.Run(name, func(t *testing.T) {
			agent := named(t, name)
			folder := t.TempDir()
			assert.True(t, install(t, agent, folder))
			assert.JSONEq(t, want, fixture.Read(t, folder)[agent.Settings])
			assert.Equal(t, 10*time.Minute, agent.limitIn(folder))
			assert.False(t, install(t, agent, folder))

			_, err := agent.Uninstall(folder)
			require.NoError(t, err)
			assert.Empty(t, fixture.Read(t, folder))
		})
	}
}

const ownSettings = `{
  "permissions": {"allow": ["Bash(make *)"]},
  "hooks": {
    "Stop": [
      {"hooks": [{"type": "command", "command": "say done"}]}
    ]
  }
}
`

func TestUninstallingGivesBackTheUsersFileByteForByte(t *testing.T) {
	putPawlOnPath(t)
	claude := named(t, "claude")
	for name, settings := range map[string]string{
		"with a hook of the user's": ownSettings,
		"saved on Windows":          "\ufeff" + strings.ReplaceAll(ownSettings, "\n", "\r\n"),
		"with tabs":                 strings.ReplaceAll(ownSettings, "  ", "\t"),
		"with comments":             "// Mine.\n{\n  \"model\": \"large\" // The best.\n}\n",
		"on one line":               `{"model":"large"}`,
	} {
		t.Run(name, func(t *testing.T) {
			files := fixture.Files{claude.Settings: settings}
			folder := fixture.Dir(t, files)
			install(t, claude, folder)
			isThere, err := claude.Inspect(folder)
			require.NoError(t, err)
			assert.True(t, isThere)

			_, err = claude.Uninstall(folder)
			require.NoError(t, err)
			assert.Equal(t, files, fixture.Read(t, folder))
		})
	}
}

func TestSettingsThatCannotBeMergedAreLeftAlone(t *testing.T) {
	claude := named(t, "claude")
	for settings, cause := range map[string]string{
		`{"hooks": `:              "not valid JSON",
		`[]`:                      "object",
		`{"hooks": []}`:           "hooks must be an object",
		`{"hooks": {"Stop": {}}}`: "hooks.Stop must be a list",
	} {
		files := fixture.Files{claude.Settings: settings}
		folder := fixture.Dir(t, files)
		_, err := claude.Install(folder, "pawl")
		require.ErrorContains(t, err, cause)
		assert.Equal(t, files, fixture.Read(t, folder))
	}
}

func TestAHookThatTheUserHasTunedIsKept(t *testing.T) {
	putPawlOnPath(t)
	gemini := named(t, "gemini")
	folder := t.TempDir()
	install(t, gemini, folder)
	tuner := strings.NewReplacer("600000", "45000", "hook gemini", "hook gemini --fresh")
	fixture.Write(t, folder, fixture.Files{gemini.Settings: tuner.Replace(fixture.Read(t, folder)[gemini.Settings])})

	assert.False(t, install(t, gemini, folder))
	assert.Equal(t, 45*time.Second, gemini.limitIn(folder))
}

func TestAHookWhoseProgramIsGoneIsReportedAndReplaced(t *testing.T) {
	putPawlOnPath(t)
	claude := named(t, "claude")
	folder := t.TempDir()
	_, err := claude.Install(folder, "/moved away/pawl")
	require.NoError(t, err)
	_, err = claude.Inspect(folder)
	require.ErrorContains(t, err, "/moved away/pawl, which cannot be found")

	assert.True(t, install(t, claude, folder))
	assert.NotContains(t, fixture.Read(t, folder)[claude.Settings], "moved away")
}

func TestSettingsThatAreALinkStayOne(t *testing.T) {
	claude := named(t, "claude")
	folder := fixture.Dir(t, fixture.Files{"shared.json": ownSettings, ".claude/notes": ""})
	require.NoError(t, os.Symlink("../shared.json", filepath.Join(folder, claude.Settings)))
	install(t, claude, folder)
	assert.Contains(t, fixture.Read(t, folder)["shared.json"], "pawl hook claude")
}
