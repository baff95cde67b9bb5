package typescript

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// plant adds failing tests to those of some files that it knows how to.
func (r reading) plant(files []string) (plants []sense.Plant) {
	for _, name := range files {
		if !inTree(r.Site, name) {
			continue
		}
		plant := sense.NewPlant(name)
		text := planted(dialect.Parse(language.Read(r.Site, name)), plant)
		if text != "" && language.Append(r.Site, name, text) {
			plants = append(plants, plant)
		}
	}
	return plants
}

var (
	registers = regexp.MustCompile(`(?m)^\s*(it|test)\s*[(.]`)
	// A call at the start of a line shows a name that the end of the file can use too.
	registersAtTop = regexp.MustCompile(`(?m)^(test|tape|t\.test|tap\.test)(?:\.serial)?\s*\(`)
	endsAtTop      = regexp.MustCompile(`(?m)^(t|tap)\.(plan|end)\(`)
	runsAtTop      = regexp.MustCompile(`(?m)^(\w+)\.run\(\)`)
	imported       = regexp.MustCompile(`(?:from|require\()\s*['"](ava|tape|tap|uvu)['"]`)
	expects        = regexp.MustCompile(`\)\s*\.(toBe|toEqual|toStrictEqual)\(`)
	asserts        = regexp.MustCompile(`(?m)(?:^|[^.\w])((?:assert\.)?(?:equal|strictEqual|deepEqual|deepStrictEqual|ok)|assert)\(`)
)

// planted returns failing tests for the end of a file, or "" if it cannot tell how the file would write one.
func planted(source *language.Source, plant sense.Plant) string {
	framework := imported.FindStringSubmatch(source.Code)
	if framework == nil {
		return plantedAssertions(registers.FindStringSubmatch(source.Bare), source, plant)
	}
	if framework[1] == "uvu" {
		suite := runsAtTop.FindStringSubmatch(source.Bare)
		if suite == nil {
			return ""
		}
		return plantedAssertions(suite, source, plant) + suite[0] + ";\n"
	}
	register := registersAtTop.FindStringSubmatch(source.Bare)
	if register == nil || endsAtTop.MatchString(source.Bare) {
		return ""
	}
	body := "t.equal(Number(1), 2); t.end();"
	if framework[1] == "ava" {
		body = "t.is(Number(1), 2);"
	}
	return fmt.Sprintf(";%s(\"%s\", (t) => { %s });\n", register[1], plant.Name, body)
}

// plantedAssertions returns a failing test for each kind of assertion that a file uses. The match names the function that adds a test.
func plantedAssertions(register []string, source *language.Source, plant sense.Plant) string {
	if register == nil {
		return ""
	}
	bodies := []string{`throw new Error("planted")`}
	for _, found := range expects.FindAllStringSubmatch(source.Bare, -1) {
		bodies = append(bodies, "expect(1)."+found[1]+"(2)")
	}
	for _, found := range asserts.FindAllStringSubmatch(source.Bare, -1) {
		bodies = append(bodies, found[1]+"(Number(0), String(2))")
	}
	var text strings.Builder
	for i, body := range lists.SortedSet(bodies) {
		fmt.Fprintf(&text, ";%s(\"%s %d\", () => { %s; });\n", register[1], plant.Name, i, body)
	}
	return text.String()
}
