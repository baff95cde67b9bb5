package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const testsOfCache = `package m

import (
	"os"
	"testing"
)

func TestCacheIsClean(t *testing.T) {
	_, err := os.Stat(os.Getenv("GOCACHE") + "/mark")
	if err == nil {
		t.Fatal("the build cache holds a mark")
	}
}

func TestCacheIsNamed(t *testing.T) {
	if os.Getenv("GOCACHE") == "" {
		t.Fatal("there is no build cache")
	}
}
`

const codeThatMarksCache = `package m

import "os"

func init() {
	_ = os.WriteFile(os.Getenv("GOCACHE")+"/mark", nil, 0o600)
}
`

// If the base saw the mark, its test would fail too, and the patch would not be blamed for it.
func TestWhatAPatchLeavesInABuildCacheNeverReachesItsBase(t *testing.T) {
	base := fixture.Files{
		"go.mod":    "module m\n\ngo 1.24\n",
		"m.go":      "package m\n",
		"m_test.go": testsOfCache,
	}
	patched := base.With(fixture.Files{"m.go": codeThatMarksCache})
	u := newUser(t, base)

	// The first gate leaves the mark. The second measures the base again, with the mark in place.
	u.gate(base, patched).exits(1)
	r := u.gate(base, patched, "--fresh").exits(1).result()

	assert.Equal(t, contracts.Counts{Passed: 2}, r.Tests.Before)
	require.Len(t, r.Vetoes, 1)
	assert.Equal(t, contracts.Regression, r.Vetoes[0].Kind)
	assert.Equal(t, "m.TestCacheIsClean", r.Vetoes[0].Subject)
}
