package language_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/language"
)

func TestAskKeepsAnAnswerOnlyForTheSameQuestion(t *testing.T) {
	file := filepath.Join(t.TempDir(), "version")
	ask := func(env ...string) (string, error) {
		command := exec.CommandContext(t.Context(), "cat", file)
		command.Env = env
		output, err := language.Ask(command)
		return string(output), err
	}
	_, err := ask()
	require.Error(t, err)

	for _, version := range []string{"1", "2"} {
		require.NoError(t, os.WriteFile(file, []byte(version), 0o600))
		answer, err := ask()
		require.NoError(t, err)
		assert.Equal(t, "1", answer)
	}
	answer, err := ask("CHANNEL=beta")
	require.NoError(t, err)
	assert.Equal(t, "2", answer)
}
