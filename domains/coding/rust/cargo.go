package rust

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// The stages at which a target can be stopped. Each hides all that follow it.
const (
	atDependency = iota + 1
	atSyntax
	atNames
	atTypes
	atBorrows
	atLints
	atRun
)

// workspace is a check of one Cargo workspace.
type workspace struct {
	*language.Reading
	targets []*target
	// built is the folder that cargo builds in.
	built string
}

// target is a library, a program or a file of tests, and so a unit.
type target struct {
	Name          string
	Kind          []string
	Source        string `json:"src_path"`
	Edition       string
	Test, Doctest bool

	id         string
	crate      *crate
	compiled   bool
	stage      int
	executable string
	files      []string
}

type crate struct {
	Name, Version string
	Manifest      string `json:"manifest_path"`
	Targets       []*target
}

func (t *target) isLibrary() bool {
	return !slices.Contains([]string{"bin", "test", "example", "bench", "custom-build"}, t.Kind[0])
}

func load(ctx context.Context, site domain.Site, check contracts.Check, scope contracts.Scope) (*workspace, error) {
	w := &workspace{Reading: &language.Reading{Site: site, Check: check, Scope: scope, Dialect: dialect, Undeclared: undeclared}}
	var stdout sense.Document
	out, err := site.Run(ctx, domain.Command{Argv: []string{"cargo", "metadata", "--no-deps", "--format-version=1"}, Dir: check.Dir, Stdout: &stdout})
	data, tooMuch := stdout.Bytes()
	if err := cmp.Or(err, tooMuch); err != nil {
		return w, err
	}
	var metadata struct {
		Packages []*crate
		Built    string `json:"target_directory"`
	}
	if json.Unmarshal(data, &metadata) != nil || len(metadata.Packages) == 0 || slices.Contains(metadata.Packages, nil) {
		w.Dark = true
		w.Place(contracts.Diagnostic{Class: language.Manifest, Path: path.Join(check.Dir, "Cargo.toml"), Message: "the workspace does not load", Detail: out.Stderr}, 0)
		return w, nil //nolint:nilerr // what cannot be read is a finding
	}
	for _, c := range metadata.Packages {
		for _, t := range c.Targets {
			if t == nil || len(t.Kind) == 0 {
				continue
			}
			if t.crate, t.id = c, c.Name; !t.isLibrary() {
				t.id += "/" + t.Kind[0] + "/" + t.Name
			}
			w.targets, w.built = append(w.targets, t), metadata.Built
		}
	}
	return w, nil
}

// message is a line of cargo's --message-format=json.
type message struct {
	Reason, Executable string
	Success            bool
	Target             target
	Profile            struct{ Test bool }
	Filenames          []string
	Message            diagnostic
}

type diagnostic struct {
	Level, Message, Rendered string
	Code                     struct{ Code string }
	Spans                    []span
	Children                 []diagnostic
}

type span struct {
	File          string `json:"file_name"`
	Start         int    `json:"byte_start"`
	End           int    `json:"byte_end"`
	Line          int    `json:"line_start"`
	Column        int    `json:"column_start"`
	Primary       bool   `json:"is_primary"`
	Replacement   string `json:"suggested_replacement"`
	Applicability string `json:"suggestion_applicability"`
}

// compile runs the check's command, and passes on each diagnostic of the workspace's own targets.
func (w *workspace) compile(ctx context.Context, take func(*target, diagnostic)) (domain.Output, error) {
	finished := false
	lines := sense.Lines{Take: func(line []byte) {
		var m message
		if json.Unmarshal(line, &m) != nil {
			return
		}
		i := slices.IndexFunc(w.targets, func(t *target) bool { return t.Source == m.Target.Source && t.Name == m.Target.Name })
		switch finished = finished || m.Reason == "build-finished"; {
		case i < 0:
		case m.Reason == "compiler-message":
			take(w.targets[i], m.Message)
		case m.Reason == "compiler-artifact" && m.Profile.Test == slices.Contains(w.Check.Command, "--tests"):
			t := w.targets[i]
			t.compiled, t.executable, t.files = true, m.Executable, w.inputs(m.Filenames)
		}
	}}
	out, err := w.Site.Run(ctx, domain.Command{Argv: w.Check.Command, Dir: w.Check.Dir, Stdout: &lines})
	if err == nil && !finished && !noSuchCommand.MatchString(out.Stderr) {
		w.Unreadable(language.Build, "cargo stopped before it had built the workspace", w.Unrooted(out.Stderr))
	}
	return out, err
}

// inputs reads which files the compiler took in, from what it wrote beside an artifact.
func (w *workspace) inputs(artifacts []string) (files []string) {
	built, err := os.OpenRoot(w.built)
	if err != nil || len(artifacts) == 0 {
		return nil
	}
	defer built.Close()
	dir, name := filepath.Split(strings.TrimPrefix(artifacts[0], w.built+"/"))
	if filepath.Ext(name) != "" {
		name = strings.TrimPrefix(strings.TrimSuffix(name, filepath.Ext(name)), "lib")
	}
	for line := range strings.Lines(language.Read(domain.Site{Files: built}, dir+name+".d")) {
		if input, listed := strings.CutSuffix(line, ":\n"); listed && w.InTree(strings.ReplaceAll(input, `\ `, " ")) != "" {
			files = append(files, w.InTree(strings.ReplaceAll(input, `\ `, " ")))
		}
	}
	return files
}

// sources returns a target's files: those that it was built from, or else those that it may have.
func (w *workspace) sources(t *target) []string {
	root := w.InTree(t.Source)
	if t.files == nil && (t.Kind[0] == "test" && path.Base(root) != "main.rs") {
		t.files = []string{root}
	}
	if t.files == nil {
		t.files = slices.DeleteFunc(slices.Clone(w.Site.Paths), func(name string) bool { return path.Ext(name) != ".rs" || !language.Within(name, path.Dir(root)) })
	}
	return t.files
}

var (
	noSuchCommand = regexp.MustCompile("no such (sub)?command|is not installed")
	noLinker      = regexp.MustCompile("linker `.*` not found")
	summary       = regexp.MustCompile(`^aborting due to|^\d+ warnings? emitted`)
	borrowing     = regexp.MustCompile(`^E0(373|38[1-4]|499|50[0-9]|515|521|59[467]|716)$`)
	unparsed      = regexp.MustCompile(`^(expected|unexpected|unclosed|unterminated|mismatched closing|this file contains|unknown start|missing )`)
)

func classify(d diagnostic) (class string, stage int) {
	switch code := d.Code.Code; {
	case code == "" && unparsed.MatchString(d.Message), code == "E0765", code == "E0758":
		return language.Syntax, atSyntax
	case code == "E0432" || code == "E0583":
		return language.ImportGraph, atNames
	case borrowing.MatchString(code):
		return language.OwnershipViolation, atBorrows
	case code != "" && !strings.HasPrefix(code, "E0"):
		return language.Lint, atLints
	default:
		return language.Type, atTypes
	}
}

// note records an error or, for clippy, a lint. An error that is not the check's to report still blocks.
func (w *workspace) note(t *target, d diagnostic) {
	class, stage := classify(d)
	failed, linting := strings.HasPrefix(d.Level, "error"), w.Check.Sensor == "clippy"
	if summary.MatchString(d.Message) || (!failed && (!linting || class != language.Lint)) {
		return
	}
	if failed && (!linting || class != language.Lint) {
		t.stage = min(cmp.Or(t.stage, stage), stage)
	}
	if linting && class != language.Lint {
		return
	}
	t.compiled = t.compiled || linting
	found := contracts.Diagnostic{Class: class, Unit: t.id, Message: strings.TrimPrefix(d.Code.Code+": "+d.Message, ": "), Detail: d.Rendered}
	var at span
	if i := slices.IndexFunc(d.Spans, func(s span) bool { return s.Primary }); i >= 0 {
		at = d.Spans[i]
		found.Path, found.Line = w.InTree(at.File), at.Line
	}
	w.Place(found, at.Column)
}

func (t *target) blockedAt() int {
	if t.compiled && t.stage == 0 {
		return 0
	}
	return cmp.Or(t.stage, atDependency)
}

// broken returns the error of a build that no change to the tree would mend, and explains any other that left no finding.
func (w *workspace) broken(out domain.Output) error {
	for _, d := range w.Diagnostics {
		if noLinker.MatchString(d.Message) {
			return fmt.Errorf("%s. Install a C compiler", d.Message)
		}
	}
	if out.ExitCode != 0 && len(w.Diagnostics) == 0 && w.Check.Sensor != "clippy" {
		w.Place(contracts.Diagnostic{Class: language.Build, Message: "a dependency or a build script does not build", Detail: out.Stderr}, 0)
	}
	return nil
}

func (w *workspace) check(ctx context.Context) error {
	out, err := w.compile(ctx, w.note)
	if err != nil {
		return err
	}
	if noSuchCommand.MatchString(out.Stderr) {
		return w.Missing(w.Check, "clippy is not installed. Run rustup component add clippy")
	}
	for _, t := range w.targets {
		if (w.Check.Sensor == "clippy" && t.Test) || (w.Check.Sensor != "clippy" && (t.isLibrary() || t.Kind[0] == "bin")) {
			w.Units = append(w.Units, contracts.Unit{ID: t.id, Files: w.sources(t), BlockedAt: t.blockedAt()})
		}
	}
	return w.broken(out)
}

func (w *workspace) format(ctx context.Context) error {
	lines := sense.Lines{Take: func(line []byte) {
		if name := w.InTree(sense.Text(string(line))); path.Ext(name) == ".rs" {
			w.Place(contracts.Diagnostic{Class: language.Format, Unit: name, Path: name, Message: "the file is not formatted as rustfmt would"}, 0)
		}
	}}
	out, err := w.Run(ctx, &lines)
	if err != nil {
		return err
	}
	if noSuchCommand.MatchString(out.Stderr) {
		return w.Missing(w.Check, "rustfmt is not installed. Run rustup component add rustfmt")
	}
	files := slices.DeleteFunc(slices.Clone(w.Site.Paths), func(name string) bool { return path.Ext(name) != ".rs" || !language.Within(name, w.Check.Dir) })
	w.FileUnits(files, func(string) bool { return strings.Contains("\n"+strings.ToLower(out.Stderr), "\nerror") })
	w.Explain(out, language.ToolFailure)
	return nil
}
