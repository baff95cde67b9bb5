package sandbox

import (
	"fmt"
	"os"
)

// This program is started again for each of these jobs, with the role as its first argument.
const (
	supervisorRole = "--sandbox-supervisor"
	initRole       = "--sandbox-init"
	doormanRole    = "--sandbox-doorman"
)

// helperEnv keeps a build with the race detector from sleeping for a second whenever a helper ends.
var helperEnv = []string{"GORACE=atexit_sleep_ms=0"}

// cannotRun is the status by which a shell says that a command was found and could not be run.
const cannotRun = 126

// Supervise takes over the process if it was started as one of the sandbox's helpers.
// A program that uses this package calls it first, in main or TestMain.
func Supervise() {
	if len(os.Args) < 2 {
		return
	}
	switch os.Args[1] {
	case supervisorRole:
		runSupervisor()
		os.Exit(0)
	case initRole:
		os.Exit(runInit())
	case doormanRole:
		// It returns only if it has failed.
		fmt.Fprintln(os.Stderr, "pawl:", runDoorman(os.Args[2:]))
		os.Exit(cannotRun)
	}
}
