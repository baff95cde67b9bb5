// Package sandboxtest runs a test under each real sandbox.
package sandboxtest

import (
	"testing"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/internal/workspace/sandbox"
)

// Need returns a sandbox, or skips the test where it does not work.
func Need(t *testing.T, kind sandbox.Kind) sandbox.Sandbox {
	t.Helper()
	s, err := sandbox.Try(t.Context(), kind)
	if err != nil {
		fixture.Skip(t, string(kind), err)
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
