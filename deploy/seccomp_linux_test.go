package deploy

import (
	"encoding/json"
	"flag"
	"os"
	"testing"

	"github.com/moby/profiles/seccomp"
	"github.com/opencontainers/runtime-spec/specs-go"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "write seccomp.json again")

// sandboxCalls are the system calls by which bubblewrap, or Pawl itself, makes namespaces and fills them.
// Outside the namespaces that it has made, a process with no capabilities can do nothing with them.
var sandboxCalls = []string{"clone", "unshare", "mount", "umount2", "pivot_root", "open_tree", "move_mount", "mount_setattr"}

func TestTheWorkersProfileIsDockersDefaultAndWhatASandboxNeeds(t *testing.T) {
	profile := seccomp.DefaultProfile()
	profile.Syscalls = append(profile.Syscalls, &seccomp.Syscall{
		LinuxSyscall: specs.LinuxSyscall{Names: sandboxCalls, Action: specs.ActAllow},
		Comment:      "Pawl's sandbox needs these. The other rules are Docker's default profile, from github.com/moby/profiles (Apache-2.0).",
	})
	want, err := json.MarshalIndent(profile, "", "\t")
	require.NoError(t, err)
	if *update {
		require.NoError(t, os.WriteFile("seccomp.json", append(want, '\n'), 0o644))
	}
	written, err := os.ReadFile("seccomp.json")
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(written), "run make docs")
}
