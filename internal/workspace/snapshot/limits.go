package snapshot

import "fmt"

// The limits on a workspace, ignored files aside.
const (
	MaxBytes = 512 << 20
	MaxFiles = 100_000
)

// MaxChange bounds the files that one action may add or rewrite, in bytes.
const MaxChange = 32 << 20

// tally holds a workspace to its limits, file by file.
type tally struct {
	files       int
	bytes       int64
	largest     string
	largestSize int64
}

// count adds a file, and returns an error if the workspace is now over a limit.
func (t *tally) count(name string, size int64) error {
	const remedy = "List what the checks do not need in .gitignore, or name a smaller folder with -C"
	t.files++
	t.bytes += size
	if size > t.largestSize {
		t.largest = name
		t.largestSize = size
	}
	switch {
	case t.bytes > MaxBytes:
		return fmt.Errorf("the workspace is over the size limit of %d MiB; %s alone has %d MiB. %s",
			MaxBytes>>20, t.largest, t.largestSize>>20, remedy)
	case t.files > MaxFiles:
		return fmt.Errorf("the workspace is over the limit of %d files. %s", MaxFiles, remedy)
	default:
		return nil
	}
}
