// Package sandboxtest runs a test under each real sandbox.
package sandboxtest

import (
	"os"
	"testing"

	"github.com/pawl-dev/pawl/internal/sandbox"
)

// Need returns a sandbox. Where it does not work the test is skipped, or fails
// if PAWL_TEST_ALL_SANDBOXES is set, as it is in CI.
func Need(t *testing.T, kind sandbox.Kind) sandbox.Sandbox {
	t.Helper()
	s, err := sandbox.Try(t.Context(), kind)
	if err != nil && os.Getenv("PAWL_TEST_ALL_SANDBOXES") != "" {
		t.Fatalf("%s does not work here: %v", kind, err)
	}
	if err != nil {
		t.Skipf("%s does not work here: %v", kind, err)
	}
	return s
}

// Each runs test under bubblewrap and under Landlock.
func Each(t *testing.T, test func(t *testing.T, s sandbox.Sandbox)) {
	t.Helper()
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Landlock} {
		t.Run(string(kind), func(t *testing.T) { test(t, Need(t, kind)) })
	}
}
