package sandbox

import (
	"os"

	"github.com/prometheus/procfs"
)

// census finds the processes below this one. Its zero value looks at every process on the machine.
//
// To read them all five times a second would cost a tenth of a core on a busy machine. But a process
// that is not below this one never comes to be, so a census reads each stranger only once.
type census struct {
	isStranger map[int]bool
}

// descendants returns every process below this one, and the bytes of memory that they hold.
func (c *census) descendants() (pids []int, memory int64) {
	// If this fails, the next poll tries again.
	all, _ := procfs.AllProcs()
	isStranger := make(map[int]bool, len(all))
	children := map[int][]procfs.ProcStat{}
	for _, process := range all {
		if c.isStranger[process.PID] {
			isStranger[process.PID] = true
			continue
		}
		if stat, err := process.Stat(); err == nil {
			children[stat.PPID] = append(children[stat.PPID], stat)
		}
	}

	for _, stat := range takeBelow(os.Getpid(), children) {
		pids = append(pids, stat.PID)
		memory += int64(stat.ResidentMemory())
	}
	// A process whose parent ended while it was read is below nobody for now, and is read again the next time.
	for parent := range children {
		if parent == 0 || isStranger[parent] {
			for _, stat := range takeBelow(parent, children) {
				isStranger[stat.PID] = true
			}
		}
	}
	c.isStranger = isStranger
	return pids, memory
}

// takeBelow returns the processes below one, and removes them from the map of each process's children.
func takeBelow(pid int, children map[int][]procfs.ProcStat) (below []procfs.ProcStat) {
	below = children[pid]
	delete(children, pid)
	for i := 0; i < len(below); i++ {
		below = append(below, children[below[i].PID]...)
		delete(children, below[i].PID)
	}
	return below
}
