package sandbox

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/pawl-dev/pawl/internal/disk"
)

// useLastingTemp returns the folder that is to be the /tmp of a command which has a lasting one.
// Fresh is an empty folder with a short path.
func (o order) useLastingTemp(fresh string) (string, error) {
	lasting := o.Command.Temp
	if err := os.Chmod(lasting, 0o700); err != nil {
		return "", err
	}
	if !o.Sandbox.HasNamespaces() {
		// The command sees the real path, which would leave no room for the name of a socket.
		return fresh, errors.Join(os.Remove(fresh), os.Symlink(lasting, fresh))
	}
	for _, m := range o.layout("", lasting).Mounts {
		inside, isInside := strings.CutPrefix(m.To, tempView+"/")
		if !isInside {
			continue
		}
		if err := clearWayTo(lasting, inside); err != nil {
			return "", err
		}
	}
	return lasting, nil
}

// clearWayTo makes sure that something can be mounted at a path within a folder, as a workspace that lies under /tmp must be.
// An earlier command may have put a file or a link in the way, and bubblewrap would follow a link with Pawl's own rights.
func clearWayTo(dir, inside string) error {
	for part := range strings.SplitSeq(inside, "/") {
		dir = filepath.Join(dir, part)
		info, err := os.Lstat(dir)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case !info.IsDir():
			return os.Remove(dir)
		}
		if err := os.Chmod(dir, 0o755); err != nil {
			return err
		}
	}
	// The mount would hide whatever is here, and may be that of a file.
	return disk.Remove(dir)
}
