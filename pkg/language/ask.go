package language

import (
	"os/exec"
	"slices"
	"sync"
	"time"
)

// answerLife is long enough to serve the many short runs of one verdict, and short enough for a server to notice an upgrade.
const answerLife = 30 * time.Second

type answer struct {
	output []byte
	until  time.Time
}

var (
	answersLock sync.Mutex
	// answers is keyed by all that a command was given.
	answers = map[string]answer{}
)

// Ask runs a command that asks one of the machine's tools about itself, such as go env, and returns its standard output.
// A toolchain is located for every run of a check, so an answer is kept for half a minute. A failure is not kept.
func Ask(command *exec.Cmd) ([]byte, error) {
	key := Key(slices.Concat([]string{command.Path, command.Dir}, command.Args, command.Environ())...)
	answersLock.Lock()
	kept := answers[key]
	answersLock.Unlock()
	if time.Now().Before(kept.until) {
		return slices.Clone(kept.output), nil
	}

	output, err := command.Output()
	if err != nil {
		return output, err
	}
	answersLock.Lock()
	defer answersLock.Unlock()
	answers[key] = answer{output: slices.Clone(output), until: time.Now().Add(answerLife)}
	return output, nil
}
