//go:build !linux

package sandbox

import (
	"errors"
	"os"
	"os/exec"
)

var errNeedsLinux = errors.New("it needs Linux")

func executable() (string, error) { return os.Executable() }

// Without /proc, the time limit and the kill of the process group are all there is.

func adoptOrphans() error { return nil }

type census struct{}

func (*census) descendants() (pids []int, memory int64) { return nil, 0 }

// No command has namespaces here, so the rest is never needed.

func openFilter() (*os.File, error) { return nil, errNeedsLinux }

func leaveKeyring() {}

func kernelABI() int { return 0 }

func shieldFromRoot(string) error { return errNeedsLinux }

func startNamespaces(*exec.Cmd, int, layout) (child, error) { return child{}, errNeedsLinux }

func runInit() (exitCode int) { return cannotRun }
