package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
)

// A build that has no git repository at hand, such as that of an image, sets these with the linker's -X.
var release, commit string

// version returns the release and the commit that this program was built from.
func version() string {
	var stampedRelease, stampedCommit string
	if build, isKnown := debug.ReadBuildInfo(); isKnown {
		stampedRelease = build.Main.Version
		for _, setting := range build.Settings {
			if setting.Key == "vcs.revision" {
				stampedCommit = setting.Value
			}
		}
	}
	return fmt.Sprintf("%s, commit %s", cmp.Or(release, stampedRelease, "unknown"), cmp.Or(commit, stampedCommit, "unknown"))
}
