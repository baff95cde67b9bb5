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
	trialRole      = "--sandbox-trial"
)

// helperEnv keeps a build with the race detector from sleeping for a second whenever a helper ends.
var helperEnv = []string{"GORACE=atexit_sleep_ms=0"}

// cannotRun is the status by which a shell says that a command was found and could not be run.
const cannotRun = 126

// init takes over the process if it was started as one of the sandbox's helpers. One starts for every command, and
// to initialise the rest of the program would take most of its time. This package imports little, so its turn comes early.
func init() { //nolint:gochecknoinits // By the time of main, the cost has been paid.
	if len(os.Args) < 2 {
		return
	}
	switch os.Args[1] {
	case supervisorRole:
		runSupervisor()
		os.Exit(0)
	case initRole:
		os.Exit(runInit())
	case trialRole:
		reportTrial(runTrial(os.Args[2], os.Args[3]))
		os.Exit(0)
	case doormanRole:
		// It returns only if it has failed.
		fmt.Fprintln(os.Stderr, "pawl:", runDoorman(os.Args[2:]))
		os.Exit(cannotRun)
	}
}
