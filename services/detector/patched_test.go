package detector

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

func TestAPatchWaitsForItsPoliciesAndForALoopbackOfItsOwn(t *testing.T) {
	patch := contracts.Spec{Patch: "a patch", Options: contracts.Options{Sandbox: "auto"}}
	require.Equal(t, runtime.GOOS == "linux", mayMeasureEarly(patch))

	governed := patch
	governed.Policies = map[string]string{"deny.star": ""}
	require.False(t, mayMeasureEarly(governed))

	bare := patch
	bare.Options.Sandbox = "none"
	require.False(t, mayMeasureEarly(bare))

	require.False(t, mayMeasureEarly(contracts.Spec{Options: patch.Options}))
}
