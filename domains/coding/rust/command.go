package rust

import (
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/domain"
)

// argv returns a command in the words that every version of cargo's resolver takes as it is meant.
func (w *workspace) argv(call invocation, more ...string) []string {
	call.toolchain = ""
	current := slices.IndexFunc(w.crates, func(c *crate) bool { return w.InTree(path.Dir(c.Manifest)) == w.Check.Dir })
	// The first resolver gives the feature flags to the package of the manifest, whichever one is named.
	if len(call.packages) == 1 && !call.workspace {
		current = slices.IndexFunc(w.crates, func(c *crate) bool { return c.Name == call.packages[0] })
		isTop := w.InTree(path.Dir(w.crates[current].Manifest)) == w.Check.Dir
		if !isTop {
			call.manifest = w.crates[current].Manifest
			call.packages = nil
		}
	}
	if current >= 0 {
		call.features = unqualified(call.features, w.crates[current].Name)
	}
	// A name alone is ambiguous if a dependency brings in another version of the member.
	specs := slices.Clone(call.packages)
	for _, c := range w.crates {
		if i := slices.Index(specs, c.Name); i >= 0 && strings.Contains(c.ID, "#") {
			specs[i] = c.ID
		}
	}
	call.packages = specs
	return call.words(more...)
}

func (w *workspace) run(ctx context.Context, argv []string, stdout io.Writer) (domain.Output, error) {
	command := domain.Command{Argv: argv, Dir: w.Check.Dir, Stdout: stdout}
	// Cargo check leaves a second copy of each library among the dependencies, where a test that calls rustc would find both.
	if w.built != "" && len(argv) > 1 && (argv[1] == "check" || argv[1] == "clippy") {
		command.Env = []string{"CARGO_TARGET_DIR=" + path.Join(w.built, "checked")}
	}
	if len(argv) > 1 && argv[1] == "test" {
		command.Argv = w.afterSweep(`exec "$@"`, argv)
	}
	if w.sysroot != "" {
		command.Argv = slices.Concat([]string{"sh", "-c", `PATH=$1/bin:$PATH; shift; exec "$@"`, "sh", w.sysroot}, command.Argv)
		command.ReadOnly = []string{w.sysroot}
	}
	return w.Site.Run(ctx, command)
}
