package typescript

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/testkit/fixture"
)

func TestWhetherAScriptHeedsItsRunner(t *testing.T) {
	p := readProject(fixture.Files{"package.json": `{"scripts": {"unit": "jest", "lax": "jest; echo done"}}`}.Tree(), ".")
	for script, isHeeded := range map[string]bool{
		"jest":                  true,
		"jest && echo done":     true,
		"echo start; jest":      true,
		"set -eu; jest; echo":   true,
		"jest; exit":            true,
		"jest; exit 0":          false,
		"exit 0; jest":          false,
		"jest && tsc; echo":     false,
		"npm run unit; echo":    false,
		"npm run lax && tsc":    false,
		"c8 npm run unit; true": false,
	} {
		assert.Equal(t, isHeeded, !isUnheeded(step{dir: ".", text: "jest"}, p.expand(script)), script)
	}
}

func TestWhatCountsAsAnotherRunner(t *testing.T) {
	for scripts, want := range map[[2]string]bool{
		{"node --test", "vitest run"}:            true,
		{"tsc && mocha", "c8 ava"}:               true,
		{"node test.js", "jest"}:                 true,
		{"jest", "jest -t easy"}:                 false,
		{"jest", "jest && vitest"}:               false,
		{"jest && mocha", "jest"}:                false,
		{"jest", "exit 0"}:                       false,
		{"node test.js", "node test.js && jest"}: false,
	} {
		assert.Equal(t, want, changesRunner(split(".", scripts[0]), split(".", scripts[1])), scripts)
	}
}
