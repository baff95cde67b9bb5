package sandbox

import (
	"errors"
	"fmt"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

// abiConfigs holds what each version of Landlock can restrict, from OldestABI to the newest that Pawl uses.
var abiConfigs = []landlock.Config{
	landlock.V2, landlock.V3, landlock.V4, landlock.V5, landlock.V6, landlock.V7, landlock.V8, landlock.V9,
}

// kernelABI returns the newest version of Landlock that both the kernel and Pawl know.
func kernelABI() int {
	// A kernel without Landlock has version 0.
	abi, _ := ll.LandlockGetABIVersion()
	return min(abi, OldestABI+len(abiConfigs)-1)
}

// restrictThread takes all capabilities from this thread and what it starts, and puts Landlock's wall inside that
// of the namespaces. The command can then write only where it was meant to, whatever is mounted, and can neither
// mount anything itself nor reach into the sandbox's first process. No guarantee rests on a version after the oldest.
func restrictThread(l layout, abi int) error {
	if abi < OldestABI {
		return fmt.Errorf("the kernel does not offer version %d of it, which came with Linux 5.19", OldestABI)
	}
	known := abiConfigs[abi-OldestABI]
	// The network's rules are left out, because the command has a network of its own.
	config := landlock.Config{HandledAccessFS: known.HandledAccessFS}
	ruleset, flags, err := config.BestEffort().NewRulesetFD(fileRules(l)...)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)

	var noCapabilities [2]unix.CapUserData
	return errors.Join(
		// The process's other threads keep their capabilities, so nothing may trace it.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &noCapabilities[0]),
		ll.LandlockRestrictSelf(ruleset, flags),
		filterThread(),
	)
}

func fileRules(l layout) []landlock.Rule {
	rules := []landlock.Rule{
		landlock.RODirs("/").WithResolveUnix(),
		landlock.RWDirs("/dev", "/proc").WithRefer().WithIoctlDev(),
	}
	for _, m := range l.Mounts {
		if !m.Writable {
			continue
		}
		info, err := os.Stat(m.To)
		if err == nil && info.IsDir() {
			rules = append(rules, landlock.RWDirs(m.To).WithRefer())
		} else {
			rules = append(rules, landlock.RWFiles(m.To))
		}
	}
	return rules
}
