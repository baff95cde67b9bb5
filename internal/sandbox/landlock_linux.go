package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// Before version 2, Landlock forbids moving a file between folders, which compilers do.
const minLandlockABI = 2

func startLandlocked(cmd *exec.Cmd, readOnly, writable []string) error {
	if abi, err := ll.LandlockGetABIVersion(); err != nil || abi < minLandlockABI {
		return fmt.Errorf("the kernel does not offer Landlock version %d", minLandlockABI)
	}
	rules := []landlock.Rule{
		landlock.RWDirs(writable...).WithRefer().WithResolveUnix(),
		landlock.RWFiles("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom").WithIoctlDev().IgnoreIfMissing(),
		// Landlock itself denies the memory and environment of processes outside the sandbox.
		landlock.RODirs("/proc"),
	}
	for _, path := range slices.Concat(system, readOnly) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RODirs(path))
		} else if err == nil {
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	// Its network rules know only ports, so they cannot allow loopback alone.
	config := landlock.Config{HandledAccessFS: landlock.V9.HandledAccessFS, Scoped: landlock.V9.Scoped}
	ruleset, flags, err := config.BestEffort().NewRulesetFD(rules...)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	return onDoomedThread(func() error {
		var noCapabilities [2]unix.CapUserData
		err := errors.Join(
			unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
			unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noCapabilities[0]),
			ll.LandlockRestrictSelf(ruleset, flags),
		)
		if err != nil {
			return err
		}
		return cmd.Start()
	})
}

// onDoomedThread runs f on a thread that ends with it. A child inherits that
// thread's restrictions, while the supervisor stays free and out of its reach.
func onDoomedThread(f func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() {
			// The main thread cannot end. Holding it forces another.
			defer runtime.UnlockOSThread()
			done <- onDoomedThread(f)
			return
		}
		done <- f()
	}()
	return <-done
}
