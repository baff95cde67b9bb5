package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/goal/plan"
)

func TestAPatternMentionsWholePartsOfAName(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		mentions      bool
	}{
		{"TestTotal", "example.com/cart.TestTotal/empty", true},
		{"TestTotal", "example.com/cart.TestTotalTax", false},
		{"Total", "example.com/cart.TestTotal", false},
		{"TestTo*", "example.com/cart.TestTotalTax", true},
		{"test_total", "tests/test_cart.py::test_total[0]", true},
		{"tests/test_cart.py", "tests/test_cart.py::test_total[0]", true},
		{"test_total[0]", "tests/test_cart.py::test_total[1]", false},
		{"adds tax", "cart.test.js > total > adds tax", true},
		{"adds", "cart.test.js > total > adds tax", false},
		{"(\xff", "cart", false},
		{"", "tests/", false},
		{"*", "", false},
	} {
		assert.Equal(t, c.mentions, plan.Mentioning(c.pattern)(c.name), "%q in %q", c.pattern, c.name)
	}
}
