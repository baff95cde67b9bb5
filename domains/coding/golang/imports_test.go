package golang

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMendingImportsFormatsNothingElse(t *testing.T) {
	const (
		untidy = "\n\n// F is   odd.\nfunc  F( ) {  }\n"
		tidy   = "\n\n// F is   odd.\nfunc F() {}\n"
	)
	cases := map[string]struct{ before, after string }{
		"the first":      {"package a // note", "package a // note\n\nimport \"fmt\""},
		"the last":       {"package a\n\nimport \"os\" // unused", "package a"},
		"one of several": {"package a\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)", "package a\n\nimport (\n\t\"fmt\"\n)"},
		"beside cgo": {
			"package a\n\n// #include <a.h>\nimport \"C\"",
			"package a\n\n// #include <a.h>\nimport \"C\"\nimport \"os\"",
		},
	}
	for name, c := range cases {
		assert.Equal(t, c.after+untidy, string(withImportsOf([]byte(c.before+untidy), []byte(c.after+tidy))), name)
	}
}
