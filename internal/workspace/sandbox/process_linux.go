package sandbox

import "golang.org/x/sys/unix"

// executable names this program even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans keeps a process that detaches itself among this one's descendants.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// leaveKeyring gives this thread and what it starts an empty session keyring, in place of the one with the user's keys.
func leaveKeyring() {
	// Where the kernel or a container refuses this call, it refuses the command's calls too.
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
}
