package style_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/style"
)

func TestOneStepToALine(t *testing.T) {
	for statement, faults := range map[string]int{
		"if err := run(); err != nil {}":         0,
		"a, b = b, a":                            0,
		"a, b = pair()":                          0,
		"if a++; a > 1 {}":                       1,
		"if a = run(); a > 1 {}":                 1,
		"if a {} else if run(); b {}":            1,
		"switch a += 2; {}":                      1,
		"a, b := 1, 2":                           1,
		"a, b = b, a+b":                          1,
		"if a, b = 1, 2; a > b {}":               2,
		"a = map[bool]int{true: 1, false: 2}[b]": 1,
	} {
		found, err := style.Check("f.go", []byte("package p\nfunc f() {\n"+statement+"\n}"))
		require.NoError(t, err)
		assert.Len(t, found, faults, statement)
	}
}
