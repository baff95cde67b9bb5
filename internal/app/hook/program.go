package hook

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Program returns what an agent is to run for this program. That is its bare name if the PATH leads to it,
// so that a file of settings can be shared with others. Otherwise it is its whole path.
func Program() (string, error) {
	// A package manager's link stays where it is when the program is upgraded.
	started, err := exec.LookPath(os.Args[0])
	if err != nil {
		started, err = os.Executable()
	}
	if err != nil {
		return "", err
	}
	name := filepath.Base(started)
	onPath, err := exec.LookPath(name)
	if err == nil && isSameFile(onPath, started) {
		return name, nil
	}
	return filepath.Abs(started)
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// isPawl reports whether a program is likely to be Pawl, or the custom build of it that is running.
func isPawl(program string) bool {
	name := filepath.Base(program)
	return strings.Contains(name, "pawl") || name == filepath.Base(os.Args[0])
}
