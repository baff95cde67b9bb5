package disk

import (
	"fmt"
	"syscall"
)

// leastRoom is the free space below which a disk counts as full. For a small disk it is a fiftieth of its size.
const leastRoom = 64 << 20

// Room returns an error if the disk of one of the folders is as good as full. A
// check that ran there could fail for that alone, and be taken for a fault of the code.
func Room(dirs ...string) error {
	for _, dir := range dirs {
		var disk syscall.Statfs_t
		if err := syscall.Statfs(dir, &disk); err != nil {
			// Whatever uses the folder will say what is wrong with it.
			continue
		}
		block := uint64(disk.Bsize)
		lacksSpace := disk.Bavail*block < min(leastRoom, disk.Blocks*block/50)
		lacksInodes := disk.Files > 0 && disk.Ffree == 0
		if lacksSpace || lacksInodes {
			return fmt.Errorf("the disk that holds %s is full: make room on it", dir)
		}
	}
	return nil
}
