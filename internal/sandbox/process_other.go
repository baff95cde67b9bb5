//go:build !linux

package sandbox

import (
	"errors"
	"os"
	"os/exec"
)

func executable() (string, error) { return os.Executable() }

// Without /proc, the time limit and the kill of the process group are all there is.

func adoptOrphans() error { return nil }

func descendants() (pids []int, memory int64) { return nil, 0 }

func startLandlocked(*exec.Cmd, []string, []string) error { return errors.New("it needs Linux") }
