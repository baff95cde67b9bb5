package sandbox

import (
	"os"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// executable names this program even after an upgrade has replaced its file.
func executable() (string, error) { return "/proc/self/exe", nil }

// adoptOrphans keeps a process that detaches itself among this one's descendants.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// leaveKeyring gives this thread and what it starts an empty session keyring, in place of the one with the user's keys.
func leaveKeyring() {
	// Where the kernel or a container refuses this call, it refuses the command's calls too.
	_, _ = unix.KeyctlInt(unix.KEYCTL_JOIN_SESSION_KEYRING, 0, 0, 0, 0)
}

// descendants returns every process below this one, and the bytes of memory that they hold.
func descendants() (pids []int, memory int64) {
	// If this fails, the next poll tries again.
	all, _ := procfs.AllProcs()
	children := map[int][]procfs.ProcStat{}
	for _, process := range all {
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		pids = append(pids, queue[0].PID)
		memory += int64(queue[0].ResidentMemory())
		queue = append(queue, children[queue[0].PID]...)
		delete(children, queue[0].PID)
	}
	return pids, memory
}
