package sandbox

import (
	"errors"
	"fmt"
	"os"
	"syscall"
	"time"

	"github.com/pawl-dev/pawl/internal/awake"
)

const pollEvery = 200 * time.Millisecond

// watch waits for the child or a limit, and then until every descendant is dead.
func watch(pid int, c Command, unwanted <-chan os.Signal) (exit Exit, err error) {
	code := make(chan int, 1)
	allDead := make(chan struct{})
	go reap(pid, code, allDead)
	defer killAll(pid, allDead)

	timedOut := make(chan struct{})
	timer := awake.AfterFunc(c.Timeout, func() { close(timedOut) })
	defer timer.Stop()
	poll := time.Tick(pollEvery)
	var processes census
	for exit.Interrupted == "" {
		select {
		case exit.Code = <-code:
			return exit, nil
		case <-unwanted:
			return exit, errors.New("the sandbox was told to stop")
		case <-timedOut:
			exit.Interrupted = fmt.Sprintf("timed out after %s", c.Timeout)
		case <-poll:
			exit.Interrupted = overLimit(c, &processes)
		}
	}
	exit.Code = 128 + int(syscall.SIGKILL)
	return exit, nil
}

func overLimit(c Command, processes *census) string {
	pids, memory := processes.descendants()
	switch {
	case len(pids) > c.Processes:
		return fmt.Sprintf("was stopped for running more than %d processes", c.Processes)
	case memory > c.Memory:
		return fmt.Sprintf("was stopped for using more than %d MiB of memory", c.Memory>>20)
	default:
		return ""
	}
}

// reap collects every process that ends below this one, and sends the exit code of the given child.
func reap(child int, code chan<- int, allDead chan<- struct{}) {
	defer close(allDead)
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return
		case pid == child && status.Signaled():
			code <- 128 + int(status.Signal())
		case pid == child:
			code <- status.ExitStatus()
		}
	}
}

func killAll(group int, allDead <-chan struct{}) {
	// A kill fails only for a process that is already gone.
	_ = syscall.Kill(-group, syscall.SIGKILL)
	for {
		select {
		case <-allDead:
			return
		case <-time.After(5 * time.Millisecond):
		}
		// A fresh census cannot miss a process that has taken over the id of a stranger.
		pids, _ := new(census).descendants()
		for _, pid := range pids {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}
}
