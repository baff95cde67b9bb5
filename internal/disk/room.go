package disk

import (
	"fmt"
	"syscall"
)

const leastRoom = 64 << 20

// Room returns an error if the disk of one of the folders is as good as full. A
// check that ran there could fail for that alone, and be taken for a fault of the code.
func Room(dirs ...string) error {
	for _, dir := range dirs {
		var disk syscall.Statfs_t
		if syscall.Statfs(dir, &disk) != nil {
			continue // whatever uses the folder will say what is wrong with it
		}
		block := uint64(disk.Bsize)
		if disk.Bavail*block < min(leastRoom, disk.Blocks*block/50) || (disk.Files > 0 && disk.Ffree == 0) {
			return fmt.Errorf("the disk that holds %s is full: make room on it", dir)
		}
	}
	return nil
}
