package rust

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/language"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/pkg/sense"
)

// checkedTargets returns those that the command of cargo check or clippy asks for.
func (w *workspace) checkedTargets() []*target {
	return lists.Only(w.targets, func(t *target) bool {
		if len(w.call.targets) == 0 {
			return t.crate.selected && (t.kind() == "lib" || t.kind() == "bin")
		}
		return t.crate.selected && t.kind() != "custom-build" && w.call.names(t.kind(), t.Name, t.Test)
	})
}

// checkArgv leaves out the targets that the command names and this tree does not have.
func (w *workspace) checkArgv() []string {
	call := w.call
	call.targets = lists.Only(call.targets, func(flag string) bool {
		alone := invocation{targets: []string{flag}}
		return slices.ContainsFunc(w.checkedTargets(), func(t *target) bool { return alone.names(t.kind(), t.Name, t.Test) })
	})
	return w.argv(call, "--keep-going", jsonMessages)
}

// check type-checks the workspace.
func (w *workspace) check(ctx context.Context) error {
	if len(w.checkedTargets()) == 0 {
		return nil
	}
	lack, err := w.equip(ctx)
	if err != nil {
		return err
	}
	if lack != "" {
		subject := w.call
		subject.platforms = subject.platforms[:min(len(subject.platforms), 1)]
		w.Omit(subject.String(), "it would type-check code that the change touches, but "+lack)
		return nil
	}
	b, err := w.compile(ctx, w.checkArgv(), w.noteError)
	if err != nil {
		return err
	}
	usable, err := w.explain(b)
	if usable {
		w.listChecked()
	}
	return err
}

func (w *workspace) listChecked() {
	for _, t := range w.checkedTargets() {
		if !w.lacksFeatures(t) {
			w.Units = append(w.Units, w.unit(t, t.blockedAt(t.compiled || t.compiledTests)))
		}
	}
}

// equip finds the toolchain and one of the platforms that the command names. It returns what is lacking, or "".
func (w *workspace) equip(ctx context.Context) (string, error) {
	if w.call.toolchain != "" {
		found, err := findToolchain(ctx, w.call.toolchain)
		if err != nil {
			lack := fmt.Sprintf("Rust %[1]s is not installed. Run rustup toolchain install %[1]s", w.call.toolchain)
			return lack, nil //nolint:nilerr // The check is passed over.
		}
		w.sysroot = found.root
	}
	if len(w.call.platforms) == 0 {
		return "", nil
	}
	const firstInstalled = `root=$(rustc --print=sysroot); for triple; do ` +
		`[ -d "$root/lib/rustlib/$triple/lib" ] && echo "$triple" && break; done`
	out, err := w.run(ctx, slices.Concat([]string{"sh", "-c", firstInstalled, "sh"}, w.call.platforms), nil)
	installed := strings.TrimSpace(out.Stdout)
	if !slices.Contains(w.call.platforms, installed) {
		return "that platform is not installed. Run rustup target add " + w.call.platforms[0], err
	}
	w.call.platforms = []string{installed}
	return "", err
}

// lint runs clippy. Where the project enforces it, only what would fail the project's own command is a finding.
func (w *workspace) lint(ctx context.Context) error {
	if len(w.checkedTargets()) == 0 {
		return nil
	}
	lack, err := w.equip(ctx)
	if err != nil {
		return err
	}
	if lack != "" {
		return w.Missing(w.Check, "the project's version of clippy cannot run: "+lack)
	}
	warningsCount := !w.Check.Required || w.Check.Unenforced || deniesWarnings(w.call)
	if warningsCount {
		// A denied lint would stop the build, and hide what is wrong in all that depends on its target.
		w.call.trailing = append(w.call.trailing, "--cap-lints=warn")
	}
	b, err := w.compile(ctx, w.checkArgv(), func(t *target, d diagnostic) {
		class, _ := classify(d)
		switch {
		case class == language.Lint && (d.isError() || warningsCount):
			t.compiled = true
			w.report(t, d)
		case d.isError():
			t.stopAt(d)
		}
	})
	// Being linted is not being measured.
	w.Reached = nil
	switch {
	case err != nil:
		return err
	case noSuchCommand.MatchString(b.out.Stderr):
		return w.Missing(w.Check, "clippy is not installed. Run rustup component add clippy")
	case !b.finished:
		w.Unreadable(language.Build, "cargo stopped before it had built the workspace", w.Unrooted(b.out.Stderr))
	default:
		w.listChecked()
	}
	return nil
}

func (w *workspace) format(ctx context.Context) error {
	lack, err := w.equip(ctx)
	if err != nil {
		return err
	}
	if lack != "" {
		return w.Missing(w.Check, "the project's version of rustfmt cannot run: "+lack)
	}
	lines := sense.Lines{Take: func(line []byte) {
		if name := w.InTree(sense.Text(string(line))); path.Ext(name) == ".rs" {
			w.Place(contracts.Diagnostic{Class: language.Format, Unit: name, Path: name, Message: "the file is not formatted as rustfmt would"}, 0)
		}
	}}
	out, err := w.run(ctx, lists.Only(w.Check.Command, func(word string) bool { return !strings.HasPrefix(word, "+") }), &lines)
	if err != nil {
		return err
	}
	if noSuchCommand.MatchString(out.Stderr) {
		return w.Missing(w.Check, "rustfmt is not installed. Run rustup component add rustfmt")
	}
	stopped := strings.Contains("\n"+strings.ToLower(out.Stderr), "\nerror")
	w.FileUnits(w.sourcesUnder(w.Check.Dir), func(string) bool { return stopped })
	w.Explain(out, language.ToolFailure)
	return nil
}
