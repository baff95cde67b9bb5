package git

import (
	"bytes"
	"context"
	"strings"

	"github.com/pawl-dev/pawl/pkg/lists"
)

// PatchPaths returns, in order, every path that a patch reads or writes, without the a/ or the b/ before it.
// Git passes over the paths outside the folder that it runs in, so the runner must not be in a part of a work tree.
func (r Runner) PatchPaths(ctx context.Context, patch []byte) ([]string, error) {
	var paths []string
	// Git lists only the new name of a file that is renamed, which in reverse is the old one.
	for _, args := range [][]string{{"apply", "--numstat", "-z"}, {"apply", "--numstat", "-z", "--reverse"}} {
		listed, err := r.Run(ctx, bytes.NewReader(patch), args...)
		if err != nil {
			return nil, err
		}
		for record := range strings.SplitSeq(string(listed), "\x00") {
			// A record has the lines added, the lines removed and the path.
			fields := strings.SplitN(record, "\t", 3)
			if len(fields) == 3 {
				paths = append(paths, fields[2])
			}
		}
	}
	return lists.SortedSet(paths), nil
}
