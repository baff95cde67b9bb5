package typescript

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// suite is a run of a package's tests so far. Each file is a unit.
type suite struct {
	reading
	// failed holds each file that was run, and whether it failed to load.
	failed map[string]bool
	seen   map[string]int
}

func (r reading) test(ctx context.Context) error {
	var files []string
	var plants []sense.Plant
	for _, name := range r.Selected() {
		if _, present := slices.BinarySearch(r.Site.Paths, name); !present {
			continue
		}
		files = append(files, "./"+language.Relative(name, r.Check.Dir))
		plant := sense.NewPlant(name)
		if text := planted(dialect.Parse(language.Read(r.Site, name)), plant); r.Scope.Plant && text != "" && language.Append(r.Site, name, text) {
			plants = append(plants, plant)
		}
	}
	// Tests that are built first are not in the tree, so they cannot be named.
	if script := r.Check.Command[2]; !strings.HasSuffix(script, `"$@"`) || strings.Contains(script, ">&2;") {
		files = nil
	} else if len(files) == 0 && len(r.Selected()) > 0 {
		return nil
	}
	s := suite{reading: r, failed: map[string]bool{}, seen: map[string]int{}}
	run := s.runJest
	if strings.HasPrefix(path.Base(r.Check.ID), "node-test") {
		run = s.runNode
	}
	out, err := run(ctx, files)
	if err == nil && out.ExitCode == notFound {
		return r.missing()
	}
	listed := map[string]bool{}
	for _, t := range r.Tests {
		listed[t.Unit] = true
	}
	for _, name := range slices.Sorted(maps.Keys(s.failed)) {
		unit := contracts.Unit{ID: name, Files: []string{name}}
		if s.failed[name] && !listed[name] {
			unit.BlockedAt, unit.Unlisted = 1, true
		}
		r.Units = append(r.Units, unit)
	}
	if r.Mark(plants); err == nil {
		r.Explain(out, language.Runtime)
	}
	return err
}

var (
	registers = regexp.MustCompile(`(?m)^\s*(it|test)\s*[(.]`)
	expects   = regexp.MustCompile(`\)\s*\.(toBe|toEqual|toStrictEqual)\(`)
	asserts   = regexp.MustCompile(`(?m)(?:^|[^.\w])((?:assert\.)?(?:equal|strictEqual|deepEqual|deepStrictEqual|ok)|assert)\(`)
)

// planted returns a failing test for each kind of assertion that a file uses, or "" if it cannot tell how.
func planted(source *language.Source, plant sense.Plant) (text string) {
	register := registers.FindStringSubmatch(source.Bare)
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
	for i, body := range slices.Compact(slices.Sorted(slices.Values(bodies))) {
		text += fmt.Sprintf(";%s(\"%s %d\", () => { %s; });\n", register[1], plant.Name, i, body)
	}
	return text
}

// record adds a test. Those whose titles are made up as they run are the cases of one parent.
func (s suite) record(file string, titles []string, status contracts.Status, output string) {
	title, group := titles[len(titles)-1], strings.Join(append([]string{file}, titles[:len(titles)-1]...), " > ")
	t := contracts.Test{ID: group + " > " + title, Status: status, Unit: file, Path: file, Output: frames.ReplaceAllString(output, "")}
	if s.Full() {
		return
	}
	if s.seen[t.ID]++; s.seen[t.ID] > 1 {
		t.ID += fmt.Sprint(" #", s.seen[t.ID])
	}
	source, at := s.Source(file), -1
	for _, quote := range []string{`"`, `'`, "`"} {
		at = max(at, strings.Index(source.Code, quote+title+quote))
	}
	if at < 0 {
		t.Parent = group + " > (generated)"
	} else {
		t.Line, t.Body = source.Line(at), source.Sketch(at+len(title)+2, source.Closing(max(strings.LastIndexByte(source.Bare[:at], '('), 0)))
	}
	s.RecordCase(t)
}

var (
	frames = regexp.MustCompile(`\n\s+at .*(node_modules/|node:|<anonymous>\)).*`)
	thrown = regexp.MustCompile(`(?m)^\s*(\w*Error\b.*|Cannot find module.*|.*error.? TS\d+.*)$`)
)

// fileFailed reports a failure that is no one test's.
func (s suite) fileFailed(file, text string) {
	text = sense.Text(frames.ReplaceAllString(text, ""))
	first, _, _ := strings.Cut(text, "\n")
	message := cmp.Or(strings.TrimSpace(thrown.FindString(text)), first, "the file failed outside any test")
	s.failed[file] = true
	s.Place(contracts.Diagnostic{Class: language.Runtime, Unit: file, Path: file, Message: message, Detail: strings.TrimPrefix(text, message)}, 0)
}
