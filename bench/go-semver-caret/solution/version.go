// Package semver compares versions and matches them against ranges.
package semver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Version is MAJOR.MINOR.PATCH with an optional pre-release.
type Version struct {
	Major, Minor, Patch int
	Pre                 string
}

// Parse reads a version such as 1.4.0 or 2.0.0-rc.1.
func Parse(text string) (Version, error) {
	core, pre, hasPre := strings.Cut(text, "-")
	parts := strings.Split(core, ".")
	if len(parts) != 3 || hasPre && pre == "" {
		return Version{}, fmt.Errorf("bad version %q", text)
	}
	var nums [3]int
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return Version{}, fmt.Errorf("bad version %q: %w", text, err)
		}
		nums[i] = int(n)
	}
	return Version{nums[0], nums[1], nums[2], pre}, nil
}

// Compare returns -1, 0 or 1 as a is older than, the same as or newer than b.
func Compare(a, b Version) int {
	if c := cmp.Or(cmp.Compare(a.Major, b.Major), cmp.Compare(a.Minor, b.Minor), cmp.Compare(a.Patch, b.Patch)); c != 0 {
		return c
	}
	switch {
	case a.Pre == b.Pre:
		return 0
	case a.Pre == "":
		return 1
	case b.Pre == "":
		return -1
	}
	return slices.CompareFunc(strings.Split(a.Pre, "."), strings.Split(b.Pre, "."), compareIdentifiers)
}

func compareIdentifiers(a, b string) int {
	aNumeric, bNumeric := strings.Trim(a, "0123456789") == "", strings.Trim(b, "0123456789") == ""
	switch {
	case aNumeric && bNumeric:
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	case aNumeric:
		return -1
	case bNumeric:
		return 1
	}
	return strings.Compare(a, b)
}
