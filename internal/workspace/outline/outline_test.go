package outline_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pawl-dev/pawl/internal/workspace/outline"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// many returns paths that are made from a format with one number in it.
func many(format string, count int) (paths []string) {
	for i := range count {
		paths = append(paths, fmt.Sprintf(format, i))
	}
	return paths
}

func outlineOf(parts ...[]string) string {
	return outline.Files(slices.Sorted(slices.Values(slices.Concat(parts...))))
}

func TestASmallProjectIsListedWhole(t *testing.T) {
	assert.Equal(t, "a.go\n\"b\\nc.go\"\nd/e.go", outlineOf([]string{"a.go", "b\nc.go", "d/e.go"}))
}

func TestTheCodeOfALargeProjectIsNotHiddenByItsData(t *testing.T) {
	text := outlineOf(
		[]string{"pom.xml", "core/src/main/java/org/shop/Cart.java", "core/src/main/java/org/shop/tax/Rate.java"},
		many("api/data/service%d/schema.json", 900),
		many("docs/page%d.md", 2000),
		many("vendor/lib/file%d.go", 5000),
		many("web/a%d_test.go", 3000),
		[]string{"web/server.go"},
	)
	assert.LessOrEqual(t, len(text), 6000)
	assert.Greater(t, len(text), 5000, "the room is used")
	for _, line := range []string{
		"./: pom.xml\n",
		"api/data/ (900 files in 900 folders, mostly .json)\n",
		"core/src/main/java/org/shop/: Cart.java\n",
		"core/src/main/java/org/shop/tax/: Rate.java\n",
		"vendor/lib/ (5000 files, mostly .go)\n",
		"web/: server.go, a0_test.go, ",
	} {
		assert.Contains(t, text, line)
	}
}

func TestAnOutlineIsBoundedWhateverTheTree(t *testing.T) {
	for _, paths := range [][]string{
		many("file%d", 100_000),
		many("folder%d/file", 20_000),
		many(strings.Repeat("long", 60)+"%d/file", 90),
		many(strings.Repeat("long", 60)+"%d", 90),
	} {
		text := outlineOf(paths)
		assert.NotEmpty(t, text)
		assert.LessOrEqual(t, len(text), 6100)
	}
}

func TestCommandsAreThoseThatDecideWithTheTestsFirst(t *testing.T) {
	script := func(text string) []string { return []string{"sh", "-c", text} }
	checks := []contracts.Check{
		{ID: "lint", Dir: "my app", Required: true, Command: []string{"lint", "a b"}},
		{ID: "advice", Dir: ".", Command: []string{"advise"}},
		{ID: "format", Dir: ".", Required: true, Unenforced: true, Command: []string{"format"}},
		{ID: "internal", Dir: ".", Required: true},
		{ID: "long", Dir: ".", Required: true, Command: script(strings.Repeat("x", 2000))},
		{ID: "test", Dir: ".", Required: true, Tests: true, Command: script("make test && echo ok")},
		{ID: "held-out", Dir: ".", Required: true, Tests: true, Hidden: true, Command: script("secret")},
		{ID: "accept-1", Dir: ".", Required: true, Acceptance: true, Command: script("./try")},
	}
	const left = "[and 1 more, for which there is no room]"
	want := "- test: make test && echo ok\n- accept-1: ./try\n- lint: cd 'my app' && lint 'a b'\n" + left
	assert.Equal(t, want, outline.Commands(checks, domain.Suite{}))

	suite := domain.Suite{ByHand: func(c contracts.Check) string { return map[string]string{"test": "simpler"}[c.ID] }}
	assert.Equal(t, "- test: simpler\n- accept-1: ./try", outline.Commands(checks, suite))
}
