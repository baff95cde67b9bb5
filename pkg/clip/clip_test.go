package clip_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/pkg/clip"
)

func TestBufferKeepsHeadAndTailHoweverItIsWritten(t *testing.T) {
	const text = "0123456789abcdefghijklmnopqrstuvwxyz"
	for size := 1; size <= len(text); size++ {
		b := clip.NewBuffer(8)
		for rest := text; rest != ""; rest = rest[min(size, len(rest)):] {
			_, _ = b.Write([]byte(rest[:min(size, len(rest))]))
		}
		require.Equal(t, "0123\n[28 bytes left out]\nwxyz", b.String(), "writes of %d", size)
	}
}

func TestShortTextIsWhole(t *testing.T) {
	require.Equal(t, "aéé", clip.Middle("aéé", 8))
	require.Equal(t, "a b", clip.Line(" a\n b ", 3))
	require.Equal(t, "éé…", clip.Line("éééé", 3))
}
