package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// goTestFile returns a file with one test, which fails if a condition holds.
func goTestFile(pkg, imports, condition string) string {
	head := "package " + pkg + "\n\nimport \"testing\"\n" + imports
	return head + "\nfunc TestIt(t *testing.T) {\n\tif " + condition + " {\n\t\tt.Fail()\n\t}\n}\n"
}

func TestGoSparesTheBaseThePackagesThatAPatchCannotReach(t *testing.T) {
	const note = "The change cannot reach 1 of the 5 units of go-test, so those ran only with it."
	rate := func(value string) fixture.Files {
		return fixture.Files{"tax/tax.go": "package tax\n\nfunc Rate() int { return " + value + " }\n"}
	}
	base := rate("10").With(fixture.Files{
		"go.mod":                "module m\n\ngo 1.24\n",
		"cart/cart_test.go":     goTestFile("cart", "import \"m/tax\"\n", "tax.Rate() == 0"),
		"mail/mail_test.go":     goTestFile("mail", "", "false"),
		"broken/broken_test.go": goTestFile("broken", "", "true"),
		// This test meets the changed file without importing it.
		"scan/scan_test.go": goTestFile("scan", "import \"os\"\nimport \"bytes\"\n",
			`text, _ := os.ReadFile("../tax/tax.go"); !bytes.Contains(text, []byte("20"))`),
	})
	u := newUser(t, base)

	r := u.gate(base, base.With(rate("20"))).exits(0).result()
	assert.Contains(t, r.Notes, note)
	assert.Equal(t, contracts.Counts{Passed: 2, Failed: 2}, r.Tests.Before)
	assert.Equal(t, contracts.Counts{Passed: 3, Failed: 1}, r.Tests.After)
	assert.Equal(t, []string{"m/broken.TestIt"}, r.Tolerated)

	r = u.gate(base, base.With(rate("0"))).exits(1).result()
	require.Len(t, r.Vetoes, 1)
	assert.Equal(t, contracts.Regression, r.Vetoes[0].Kind)
	assert.Equal(t, "m/cart.TestIt", r.Vetoes[0].Subject)
}

func TestGoUsesAWholeBaseThatWasMeasuredBefore(t *testing.T) {
	first := fixture.Files{
		"go.mod":            "module m\n\ngo 1.24\n",
		"cart/cart_test.go": goTestFile("cart", "", "false"),
		"mail/mail_test.go": goTestFile("mail", "", "false"),
	}
	second := first.With(fixture.Files{"cart/a.go": "package cart\n"})
	third := second.With(fixture.Files{"cart/b.go": "package cart\n"})
	u := newUser(t, first)

	assert.NotEmpty(t, u.gate(first, second).exits(0).result().Notes)
	fixture.Write(t, u.dir, second)
	assert.Empty(t, u.gate(second, third).exits(0).result().Notes, "no package is spared, since all have their own results")
}
