package sandbox

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestTheRemedyFitsTheMachine(t *testing.T) {
	for _, c := range []struct {
		file, content string
		abi           int
		want          string
	}{
		{"proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n", 4, "sysctl kernel.apparmor_restrict_unprivileged_userns=0"},
		{"proc/sys/kernel/unprivileged_userns_clone", "0\n", 2, "sysctl kernel.unprivileged_userns_clone=1"},
		{"proc/sys/user/max_user_namespaces", "0\n", 6, "sysctl user.max_user_namespaces="},
		{".dockerenv", "", 6, "seccomp=deploy/seccomp.json"},
		{"proc/sys/user/max_user_namespaces", "9000\n", 1, "Install bubblewrap, or use a kernel with Landlock"},
		{"proc/sys/user/max_user_namespaces", "9000\n", 6, "A sandbox needs user namespaces"},
	} {
		said := remedy(fstest.MapFS{c.file: {Data: []byte(c.content)}}, c.abi)
		assert.Contains(t, said, c.want)
		assert.NotContains(t, said, "\n", "only the step that applies is given")
	}
}
