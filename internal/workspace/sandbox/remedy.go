package sandbox

import (
	"io/fs"
	"strings"
)

// OldestABI is the first version of Landlock that allows moving a file between folders, which compilers do.
const OldestABI = 2

const lastResort = "--sandbox none runs the workspace's code, and the model's commands, with full access to your files and the network"

// remedy says how to get a sandbox on the machine whose files are given. Both kinds need user namespaces,
// and each system has its own way of withholding them.
func remedy(machine fs.FS, abi int) string {
	has := func(name string) bool {
		_, err := fs.Stat(machine, name)
		return err == nil
	}
	setting := func(name string) string {
		// A setting that this kernel lacks reads as nothing.
		value, _ := fs.ReadFile(machine, "proc/sys/"+name)
		return strings.TrimSpace(string(value))
	}
	var steps []string
	if has(".dockerenv") || has("run/.containerenv") {
		steps = append(steps, "Start this container with --security-opt seccomp=deploy/seccomp.json --security-opt systempaths=unconfined "+
			"--security-opt apparmor=unconfined. That file is in Pawl's repository. The container need not be privileged.")
	}
	if setting("kernel/apparmor_restrict_unprivileged_userns") == "1" {
		steps = append(steps, "AppArmor withholds user namespaces. Allow them: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 "+
			"(docs/sandbox.md shows how to allow them for Pawl alone).")
	}
	if setting("kernel/unprivileged_userns_clone") == "0" {
		steps = append(steps, "Allow user namespaces: sudo sysctl kernel.unprivileged_userns_clone=1")
	}
	if setting("user/max_user_namespaces") == "0" {
		steps = append(steps, "Allow user namespaces: sudo sysctl user.max_user_namespaces=10000")
	}
	if abi < OldestABI {
		steps = append(steps, "Install bubblewrap, or use a kernel with Landlock (Linux 5.19 or later).")
	}
	if len(steps) == 0 {
		return "A sandbox needs user namespaces, and either bubblewrap or Landlock. Allow them and install bubblewrap, as docs/sandbox.md shows."
	}
	return strings.Join(steps, "\n")
}
