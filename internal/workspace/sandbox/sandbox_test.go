package sandbox_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/sandboxtest"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
	"github.com/pawl-dev/pawl/pkg/clip"
)

func shell(t *testing.T, script string) sandbox.Command {
	return sandbox.Command{
		Argv: []string{"sh", "-c", script}, Env: []string{"PATH=/usr/bin:/bin"}, Draft: t.TempDir(), Timeout: time.Minute,
	}
}

func run(t *testing.T, s sandbox.Sandbox, c sandbox.Command) (sandbox.Exit, string) {
	t.Helper()
	out := clip.NewBuffer(4096)
	c.Stdout = out
	c.Stderr = out
	exit, err := s.Run(t.Context(), c)
	require.NoError(t, err, out)
	return exit, out.String()
}

// nap returns a length of sleep by which a test can recognise its own processes.
func nap() string { return fmt.Sprintf("900.%d", rand.Uint32()) }

func napping(t *testing.T, nap string) bool {
	all, err := procfs.AllProcs()
	require.NoError(t, err)
	return slices.ContainsFunc(all, func(p procfs.Proc) bool {
		argv, _ := p.CmdLine()
		return slices.Equal(argv, []string{"sleep", nap})
	})
}

func TestATimeoutKillsTheWholeTreeAndKeepsItsOutput(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, s sandbox.Sandbox) {
		length := nap()
		c := shell(t, "echo begun; sleep "+length+" & wait")
		c.Timeout = time.Second
		exit, out := run(t, s, c)
		require.Equal(t, "timed out after 1s", exit.Interrupted)
		require.Equal(t, "begun\n", out)
		require.False(t, napping(t, length))
	})
}

func TestADaemonDoesNotOutliveItsCommand(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, s sandbox.Sandbox) {
		length := nap()
		exit, _ := run(t, s, shell(t, "(setsid sh -c ': > up; exec sleep "+length+"' &); until [ -e up ]; do :; done; exit 7"))
		require.Equal(t, sandbox.Exit{Code: 7}, exit)
		require.False(t, napping(t, length))
	})
}

func TestCancellingKillsTheCommand(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, s sandbox.Sandbox) {
		length := nap()
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		c := shell(t, "setsid sleep "+length)
		go func() {
			_, err := s.Run(ctx, c)
			done <- err
		}()
		require.Eventually(t, func() bool { return napping(t, length) }, time.Minute, 10*time.Millisecond)
		cancel()
		require.ErrorIs(t, <-done, context.Canceled)
		require.False(t, napping(t, length))
	})
}

func TestReadingTheTerminalFailsAtOnce(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, s sandbox.Sandbox) {
		for _, script := range []string{"read answer", "read answer < /dev/tty", "test -t 1"} {
			exit, _ := run(t, s, shell(t, script))
			require.NotZero(t, exit.Code, script)
			require.Empty(t, exit.Interrupted, script)
		}
	})
}

func TestEndlessOutputIsCappedWhileItStreams(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, s sandbox.Sandbox) {
		c := shell(t, "seq 1 999999999")
		c.Timeout = time.Second
		_, out := run(t, s, c)
		require.Regexp(t, `(?s)^1\n2\n3\n.*\[\d+ bytes left out\].*\n\d{5,}\n\d*$`, out)
		require.Less(t, len(out), 4200)
	})
}

func TestMemoryAndProcessesAreBounded(t *testing.T) {
	sandboxtest.Each(t, func(t *testing.T, s sandbox.Sandbox) {
		greedy := shell(t, "(head -c 200000000 /dev/zero; sleep 900) | tail")
		greedy.Memory = 64 << 20
		exit, _ := run(t, s, greedy)
		require.Contains(t, exit.Interrupted, "64 MiB of memory")

		many := shell(t, "for i in $(seq 30); do sleep 900 & done; wait")
		many.Processes = 20
		exit, _ = run(t, s, many)
		require.Contains(t, exit.Interrupted, "more than 20 processes")
	})
}

func TestABrokenBwrapIsFoundAndTheNextSandboxUsed(t *testing.T) {
	sandboxtest.Need(t, sandbox.Landlock)
	for _, script := range []string{"echo no namespaces >&2; exit 1", "exit 0"} {
		bin := t.TempDir()
		require.NoError(t, os.WriteFile(filepath.Join(bin, "bwrap"), []byte("#!/bin/sh\n"+script), 0o755))
		t.Setenv("PATH", bin)
		s, err := sandbox.Probe(t.Context(), sandbox.Auto)
		require.NoError(t, err)
		require.Equal(t, sandbox.Landlock, s.Kind)

		_, err = sandbox.Probe(t.Context(), sandbox.Bubblewrap)
		require.ErrorContains(t, err, "bubblewrap failed before it ran the command")
	}
}
