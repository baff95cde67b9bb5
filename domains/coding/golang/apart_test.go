package golang

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// importing returns a Go file that imports some packages of the module example.com/m.
func importing(names ...string) string {
	text := "package p\n"
	for _, name := range names {
		text += "import _ \"example.com/m/" + name + "\"\n"
	}
	return text
}

func TestApartFindsThePackagesThatAChangeCannotReach(t *testing.T) {
	shop := bareModule.With(fixture.Files{
		"m_test.go":         "package m\n",
		"tax/tax.go":        importing(),
		"tax/tax_test.go":   importing(),
		"cart/cart.go":      importing("tax"),
		"cart/cart_test.go": importing(),
		"mail/mail.go":      importing(),
		"mail/mail_test.go": importing("fake"),
		"fake/fake.go":      importing(),
	})
	const taxCode = "tax/tax.go"
	for _, c := range []struct {
		name    string
		with    fixture.Files
		changed string
		want    string
	}{
		{name: "a package that another imports", changed: taxCode, want: "mail"},
		{name: "a package that none imports", changed: "cart/cart.go", want: "mail tax"},
		{name: "only its tests", changed: "tax/tax_test.go", want: "cart mail"},
		{name: "a helper of tests", changed: "fake/fake.go", want: "cart tax"},
		{name: "prose at the top", changed: "README.md", want: "cart mail tax"},
		{name: "a new package", changed: "ship/ship.go", want: "cart mail tax"},
		{name: "the manifest", changed: "go.mod"},
		{name: "data", changed: "tax/rates.json"},
		{name: "Go code that is data", changed: "tax/testdata/a.go"},
		{name: "an import through a helper", with: fixture.Files{"fake/fake.go": importing("cart")}, changed: taxCode},
		{name: "an import behind a tag", with: fixture.Files{"mail/db.go": "//go:build db\n\n" + importing("tax")}, changed: taxCode},
		{name: "an import of what is new", with: fixture.Files{"cart/cart.go": importing("ship")}, changed: "ship/a.go", want: "mail tax"},
		{name: "a file that does not parse", with: fixture.Files{"fake/link.go": "../tax/tax.go"}, changed: taxCode},
		{name: "embedded prose", with: fixture.Files{"tax/help.go": "package p\n//go:embed doc\n"}, changed: "tax/doc/help.md", want: "mail"},
		{name: "a test that reads upwards", with: fixture.Files{"mail/a_test.go": "package p\nconst a = \"../tax\"\n"}, changed: taxCode},
		{name: "a test that joins its way up", with: fixture.Files{"mail/a_test.go": "package p\nvar a = Join(\"..\")\n"}, changed: taxCode},
		{name: "an ellipsis", with: fixture.Files{"mail/a_test.go": "package p\nconst a = \"wait...\"\n"}, changed: taxCode, want: "mail"},
		{name: "a test that starts programs", with: fixture.Files{"mail/a_test.go": "package p\nimport run \"os/exec\"\n"}, changed: taxCode},
		{name: "a helper that does", with: fixture.Files{"fake/run.go": "package p\nimport \"os/exec\"\n"}, changed: taxCode},
		{name: "code that looks for the top", with: fixture.Files{"mail/top.go": "package p\nvar a, _ = os.Getwd()\n"}, changed: taxCode},
		{name: "a dependency that imports the module", with: fixture.Files{"go.sum": "example.com/m v1.0.0/go.mod h1:a\n"}, changed: taxCode},
		{
			name: "an import of another module in the tree",
			with: fixture.Files{
				"lib/go.mod":   "module other.example/lib\r\n",
				"lib/lib.go":   importing("tax"),
				"mail/mail.go": "\ufeffpackage p\r\nimport _ \"other.example/lib\"\r\n",
			},
			changed: taxCode,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			units := apart(shop.With(c.with).Tree(), contracts.Check{Dir: "."}, []string{c.changed})
			assert.Equal(t, c.want, strings.ReplaceAll(strings.Join(units, " "), "example.com/m/", ""))
		})
	}
}
