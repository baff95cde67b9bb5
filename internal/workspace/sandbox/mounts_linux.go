package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// The devices that every command has, and the links beside them that programs expect.
var (
	devices     = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"}
	deviceLinks = map[string]string{
		"/dev/fd":     "/proc/self/fd",
		"/dev/stdin":  "/proc/self/fd/0",
		"/dev/stdout": "/proc/self/fd/1",
		"/dev/stderr": "/proc/self/fd/2",
		"/dev/ptmx":   "pts/ptmx",
	}
)

// detachedMount is a copy of a part of this machine's files that is not yet shown anywhere.
type detachedMount struct {
	fd int
	to string
}

// enterRoot gives this process a root folder that holds the layout and nothing else.
// The mounts are copied first and attached last, so no link in a draft can lead one astray on the machine.
func enterRoot(l layout) error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("cannot mount anything in a user namespace: %w", err)
	}
	var deviceMounts []mount
	for _, device := range devices {
		// A device on a read-only mount can still be written, and its mode cannot be changed.
		deviceMounts = append(deviceMounts, mount{From: device, To: device})
	}
	copiedDevices, err := detach(deviceMounts, unix.MOUNT_ATTR_NOSUID)
	if err != nil {
		return err
	}
	copiedFiles, err := detach(l.Mounts, unix.MOUNT_ATTR_NOSUID|unix.MOUNT_ATTR_NODEV)
	if err != nil {
		return err
	}
	if err := switchToEmptyRoot(l.AsRoot); err != nil {
		return err
	}
	if err := makeDev(); err != nil {
		return fmt.Errorf("cannot make the sandbox's /dev: %w", err)
	}
	for _, m := range append(copiedDevices, copiedFiles...) {
		if err := m.attach(); err != nil {
			return fmt.Errorf("cannot show %s in the sandbox: %w", m.to, err)
		}
	}
	return unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY})
}

func detach(mounts []mount, attributes uint64) (copies []detachedMount, err error) {
	for _, m := range mounts {
		fd, err := unix.OpenTree(unix.AT_FDCWD, m.From, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		if errors.Is(err, fs.ErrNotExist) && !m.Writable {
			continue
		}
		wanted := unix.MountAttr{Attr_set: attributes}
		if !m.Writable {
			wanted.Attr_set |= unix.MOUNT_ATTR_RDONLY
		}
		if err == nil {
			err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &wanted)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot take %s into the sandbox: %w", m.From, err)
		}
		copies = append(copies, detachedMount{fd: fd, to: m.To})
	}
	return copies, nil
}

// switchToEmptyRoot leaves the machine's files behind. The new root has only /proc,
// which the kernel lets a process mount only while it can still see another.
func switchToEmptyRoot(readOnlyProc bool) error {
	const root = "/tmp"
	if err := mountNew("tmpfs", root, unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return fmt.Errorf("cannot mount anything in a user namespace: %w", err)
	}
	var flags uintptr = unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	if readOnlyProc {
		flags |= unix.MS_RDONLY
	}
	if err := mountNew("proc", root+"/proc", flags, ""); err != nil {
		return fmt.Errorf("cannot mount a /proc of the sandbox's own: %w", err)
	}
	if err := unix.Chdir(root); err != nil {
		return err
	}
	// This stacks the old root on top of the new one, from where it is then taken off.
	if err := unix.PivotRoot(".", "."); err != nil {
		return fmt.Errorf("cannot change the root folder: %w", err)
	}
	return unix.Unmount(".", unix.MNT_DETACH)
}

// makeDev gives the command shared memory and pseudo-terminals of its own.
func makeDev() error {
	if err := mountNew("tmpfs", "/dev", unix.MS_NOSUID|unix.MS_NODEV, "mode=755"); err != nil {
		return err
	}
	if err := mountNew("devpts", "/dev/pts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666,mode=620"); err != nil {
		return err
	}
	for name, target := range deviceLinks {
		if err := os.Symlink(target, name); err != nil {
			return err
		}
	}
	return os.Mkdir("/dev/shm", 0o755)
}

func mountNew(kind, dir string, flags uintptr, options string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return unix.Mount(kind, dir, kind, flags, options)
}

func (m detachedMount) attach() error {
	defer unix.Close(m.fd)
	if _, err := os.Stat(m.to); err != nil {
		if err := m.makeMountPoint(); err != nil {
			return err
		}
	}
	return unix.MoveMount(m.fd, "", unix.AT_FDCWD, m.to, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS)
}

func (m detachedMount) makeMountPoint() error {
	var source unix.Stat_t
	if err := unix.Fstat(m.fd, &source); err != nil {
		return err
	}
	if source.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(m.to, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(m.to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(m.to, nil, 0o444)
}

// shieldFromRoot makes the devices and the bwrap program read-only for this thread and what it starts.
// A command under bubblewrap can open both, and root needs no capability to change the modes of its own files.
func shieldFromRoot(bwrap string) error {
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	for _, path := range append([]string{bwrap}, devices...) {
		if err := unix.Mount(path, path, "", unix.MS_BIND, ""); err != nil {
			return err
		}
		// The older call is used because bubblewrap also serves kernels that lack the newer.
		if err := unix.Mount("", path, "", unix.MS_BIND|unix.MS_REMOUNT|unix.MS_RDONLY|unix.MS_NOSUID, ""); err != nil {
			return err
		}
	}
	return nil
}
