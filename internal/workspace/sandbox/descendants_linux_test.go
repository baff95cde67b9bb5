package sandbox

import (
	"os"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestACensusFindsALaterChildAndRemembersStrangers(t *testing.T) {
	var processes census
	processes.descendants()
	assert.True(t, processes.isStranger[os.Getppid()])

	child := exec.CommandContext(t.Context(), "sleep", "60")
	require.NoError(t, child.Start())
	// The end of the test kills the child, so its error says nothing.
	t.Cleanup(func() { _ = child.Wait() })
	for range 2 {
		pids, _ := processes.descendants()
		assert.Contains(t, pids, child.Process.Pid)
		assert.NotContains(t, pids, os.Getppid())
	}
}
