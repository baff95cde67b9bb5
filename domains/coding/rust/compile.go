package rust

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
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

const jsonMessages = "--message-format=json"

// message is a line of cargo's --message-format=json.
type message struct {
	Reason, Executable  string
	Success             bool
	Target              target
	Profile             struct{ Test bool }
	Filenames, Features []string
	Message             diagnostic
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

// build follows cargo's messages about one build.
type build struct {
	workspace *workspace
	// take is given each diagnostic of the workspace's own targets.
	take                func(*target, diagnostic)
	finished, succeeded bool
	out                 domain.Output
}

func (b *build) read(line []byte) {
	var m message
	if err := json.Unmarshal(line, &m); err != nil {
		return
	}
	w := b.workspace
	var own *target
	for _, t := range w.targets {
		if t.Source == m.Target.Source && t.Name == m.Target.Name && slices.Equal(t.Kind, m.Target.Kind) {
			own = t
		}
	}
	switch {
	case m.Reason == "build-finished":
		b.finished = true
		b.succeeded = m.Success
	case m.Reason == "compiler-message" && own != nil:
		b.take(own, m.Message)
	case m.Reason == "compiler-artifact" && w.InTree(m.Target.Source) != "":
		w.noteArtifact(own, m)
	}
}

// noteArtifact records what was built from the tree's files. The target is nil for a package that is no member.
func (w *workspace) noteArtifact(t *target, m message) {
	files := w.compiledFiles(m.Filenames)
	w.Reached = lists.SortedSet(w.Reached, files)
	w.untraced = w.untraced || len(files) == 0
	if t == nil {
		return
	}
	t.crate.features = lists.SortedSet(t.crate.features, m.Features)
	t.files = lists.SortedSet(t.files, files)
	if m.Profile.Test {
		t.compiledTests = true
		t.executable = m.Executable
	} else {
		t.compiled = true
	}
}

// compile runs a command that builds and runs nothing.
func (w *workspace) compile(ctx context.Context, argv []string, take func(*target, diagnostic)) (*build, error) {
	b := &build{workspace: w, take: take}
	out, err := w.run(ctx, argv, &sense.Lines{Take: b.read})
	b.out = out
	return b, err
}

var (
	noSuchCommand = regexp.MustCompile("no such (sub)?command|is not installed")
	noLinker      = regexp.MustCompile("linker `[^`]*` not found")
	failedPackage = regexp.MustCompile("(?m)^error: (?:could not compile|failed to run custom build command for) `([\\w-]+)")
	summary       = regexp.MustCompile(`^aborting due to|^\d+ warnings? emitted`)
	borrowing     = regexp.MustCompile(`^E0(373|38[1-4]|499|50[0-9]|515|521|59[467]|716)$`)
	unparsed      = regexp.MustCompile(`^(expected|unexpected|unclosed|unterminated|mismatched closing` +
		`|this file contains|unknown start|missing )`)
)

func classify(d diagnostic) (class string, stage int) {
	code := d.Code.Code
	switch {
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

func (d diagnostic) isError() bool {
	return strings.HasPrefix(d.Level, "error") && !summary.MatchString(d.Message)
}

// noteError reports an error, which also blocks its target.
func (w *workspace) noteError(t *target, d diagnostic) {
	if d.isError() {
		t.stopAt(d)
		w.report(t, d)
	}
}

func (t *target) stopAt(d diagnostic) {
	_, stage := classify(d)
	t.stage = min(cmp.Or(t.stage, stage), stage)
}

func (w *workspace) report(t *target, d diagnostic) {
	class, _ := classify(d)
	found := contracts.Diagnostic{Class: class, Unit: t.id, Message: strings.TrimPrefix(d.Code.Code+": "+d.Message, ": "), Detail: d.Rendered}
	var at span
	if i := slices.IndexFunc(d.Spans, func(s span) bool { return s.Primary }); i >= 0 {
		at = d.Spans[i]
		found.Path = w.InTree(at.File)
		found.Line = at.Line
	}
	w.Place(found, at.Column)
}

// blockedAt returns the stage that stopped a target, given whether the build that matters came out.
func (t *target) blockedAt(compiled bool) int {
	if compiled && t.stage == 0 {
		return 0
	}
	return cmp.Or(t.stage, atDependency)
}

// explain makes sure that a build which failed leaves a finding, or an error if no change to
// the tree would mend it. It reports whether there is any point in going on with the check.
func (w *workspace) explain(b *build) (bool, error) {
	for _, d := range w.Diagnostics {
		if noLinker.MatchString(d.Message) {
			return false, fmt.Errorf("%s. Install it, or a C compiler", d.Message)
		}
	}
	failed := failedPackage.FindStringSubmatch(b.out.Stderr)
	foreign := failed != nil && !slices.ContainsFunc(w.crates, func(c *crate) bool { return c.Name == failed[1] })
	switch {
	case !b.finished:
		w.Unreadable(language.Build, "cargo stopped before it had built the workspace", w.Unrooted(b.out.Stderr))
		return false, nil
	case b.out.ExitCode == 0 || len(w.Diagnostics) > 0:
	case foreign && isExtra(w.Check):
		why := "its dependency " + failed[1] + " does not build here. It may need a system library or another toolchain"
		w.Omit(strings.Join(w.Check.Command, " "), why)
		w.Traced = true
		return false, nil
	default:
		w.Place(contracts.Diagnostic{Class: language.Build, Message: "a dependency or a build script does not build", Detail: b.out.Stderr}, 0)
	}
	return true, nil
}
