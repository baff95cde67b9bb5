package rust

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// test builds the tests and then runs each program itself, because cargo test
// runs none of them once one fails to build.
func (w *workspace) test(ctx context.Context) error {
	plants := w.plant()
	out, err := w.compile(ctx, w.note)
	if err == nil {
		err = w.broken(out)
	}
	selected := w.Selected()
	dealt := -1
	wanted := func(id string) bool {
		dealt++
		return err == nil && !w.Dark && (len(selected) == 0 || slices.Contains(selected, id)) && w.Scope.Shard.Has(dealt)
	}
	for _, t := range w.targets {
		if t.Test && wanted(t.id) {
			unit := contracts.Unit{ID: t.id, Files: w.sources(t), BlockedAt: t.blockedAt()}
			if unit.BlockedAt == 0 {
				err = w.runTests(ctx, t, &unit, plants)
			}
			unit.Unlisted = unit.BlockedAt > 0 && w.mentions(t, "test]")
			w.Units = append(w.Units, unit)
		}
		if t.Doctest && wanted(t.id+"/doc") && (w.mentions(t, "```") || w.mentions(t, "include_str!")) {
			err = w.runDoctests(ctx, t)
		}
	}
	w.Mark(plants)
	return err
}

func (w *workspace) mentions(t *target, text string) bool {
	return slices.ContainsFunc(w.sources(t), func(name string) bool { return strings.Contains(w.Source(name).Text, text) })
}

func (w *workspace) plant() (plants []sense.Plant) {
	for _, t := range w.Scope.Tests {
		plant := sense.NewPlant(t.Unit)
		text := fmt.Sprintf("#[test]\nfn %[1]s_equal() { assert_eq!(1, 2); }\n#[test]\nfn %[1]s_true() { assert!(1 == 2); }\n", plant.Name)
		if w.Scope.Plant && t.Symbol != "" && !slices.ContainsFunc(plants, func(p sense.Plant) bool { return p.Unit == t.Unit }) && language.Append(w.Site, t.Path, text) {
			plants = append(plants, plant)
		}
	}
	return plants
}

// command runs a program of tests as cargo test would.
func (w *workspace) command(t *target) domain.Command {
	dir := path.Dir(t.crate.Manifest)
	c := domain.Command{Argv: []string{t.executable}, Dir: w.InTree(dir), Sidecars: true, Env: []string{
		"CARGO=cargo", "CARGO_MANIFEST_DIR=" + dir, "CARGO_MANIFEST_PATH=" + t.crate.Manifest, "CARGO_PKG_NAME=" + t.crate.Name, "CARGO_PKG_VERSION=" + t.crate.Version,
	}}
	for _, other := range t.crate.Targets {
		if other.Kind[0] == "bin" {
			c.Env = append(c.Env, "CARGO_BIN_EXE_"+other.Name+"="+path.Join(w.built, "debug", other.Name))
		}
	}
	return c
}

// hasHarness is false for a target that is a plain program, and so one test.
func (w *workspace) hasHarness(t *target) bool {
	type table struct {
		Name    string
		Harness *bool
	}
	var manifest struct {
		Lib       table
		Bin, Test []table
	}
	_ = language.TOML.Decode(language.Read(w.Site, w.InTree(t.crate.Manifest)), &manifest) // cargo has read it
	if t.isLibrary() {
		return manifest.Lib.Harness == nil || *manifest.Lib.Harness
	}
	return !slices.ContainsFunc(slices.Concat(manifest.Bin, manifest.Test), func(own table) bool { return own.Name == t.Name && own.Harness != nil && !*own.Harness })
}

var statuses = map[string]contracts.Status{"started": contracts.Blocked, "ok": contracts.Passed, "failed": contracts.Failed, "FAILED": contracts.Failed, "ignored": contracts.Skipped}

func (w *workspace) runTests(ctx context.Context, t *target, unit *contracts.Unit, plants []sense.Plant) error {
	c := w.command(t)
	if !w.hasHarness(t) {
		out, err := w.Site.Run(ctx, c)
		status := statuses[map[bool]string{true: "ok", false: "failed"}[out.ExitCode == 0]]
		w.RecordCase(contracts.Test{ID: t.id, Unit: t.id, Path: w.InTree(t.Source), Status: status, Output: out.Stdout + out.Stderr})
		return err
	}
	// The harness gives JSON only to those who say that they know it is unstable.
	c.Argv, c.Env = append(c.Argv, "-Zunstable-options", "--format=json"), append(c.Env, "RUSTC_BOOTSTRAP=1")
	for _, test := range w.Scope.Tests {
		c.Argv = append(c.Argv, strings.TrimPrefix(test.ID, test.Unit+"::"))
	}
	for _, plant := range plants {
		c.Argv = append(c.Argv, plant.Name)
	}
	ended := false
	c.Stdout = &sense.Lines{Take: func(line []byte) {
		var e struct{ Type, Event, Name, Stdout, Message string }
		// What a test prints past the harness can come first on the line.
		if json.Unmarshal(line[max(bytes.Index(line, []byte(`{ "type": `)), 0):], &e) != nil || statuses[e.Event] == "" {
			return
		}
		if ended = e.Type == "suite" && e.Event != "started"; e.Type == "test" {
			test := w.locate(t, e.Name)
			test.Status, test.Output = statuses[e.Event], backtraceHint.ReplaceAllString(e.Stdout, "")+e.Message
			w.RecordCase(test)
		}
	}}
	out, err := w.Site.Run(ctx, c)
	failed := false
	for _, test := range w.Tests {
		if test.Unit == t.id && test.Status == contracts.Blocked {
			test.Status, test.Output = contracts.Failed, "the test never ended\n"+out.Stderr
			w.RecordCase(test)
		}
		failed = failed || (test.Unit == t.id && test.Status == contracts.Failed)
	}
	if !ended {
		unit.BlockedAt = atRun
	}
	if err == nil && !failed && (!ended || out.ExitCode != 0) {
		w.Place(contracts.Diagnostic{Class: language.Runtime, Unit: t.id, Message: "the test program failed outside any test", Detail: out.Stderr}, 0)
	}
	return err
}

var backtraceHint = regexp.MustCompile(`note: run with .RUST_BACKTRACE.*`)

// locate finds a test's function, in the file whose path is most like its module's.
func (w *workspace) locate(t *target, name string) contracts.Test {
	if known := w.Test(t.id + "::" + name); known != nil {
		return *known
	}
	test, modules, best := contracts.Test{ID: t.id + "::" + name, Unit: t.id, Path: w.InTree(t.Source)}, strings.Split(name, "::"), -1
	function := modules[len(modules)-1]
	for _, file := range w.sources(t) {
		source, score := w.Source(file), 0
		for part := range strings.SplitSeq(strings.TrimSuffix(file, ".rs"), "/") {
			if slices.Contains(modules, part) {
				score++
			}
		}
		if at := strings.LastIndex(source.Bare, "fn "+function+"("); at >= 0 && score > best {
			open := source.Closing(at)
			best, test.Path, test.Line, test.Symbol = score, file, source.Line(at), function
			test.Body = source.Sketch(open, source.Closing(open+max(strings.IndexByte(source.Bare[open:], '{'), 0)))
		}
	}
	return test
}
