package golang

import (
	"context"
	_ "embed"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/language"
)

//go:embed typecheck/main.go
var typecheckSource string

// typesCheck returns a check of a variant's code and tests that runs none of them.
func typesCheck(id, dir string, o options) contracts.Check {
	// With -exec=true the tests are built, and the program "true" is run in their place.
	command := append(slices.Clone(testCommand), "-exec=true")
	if o.Variant.Platform != "" {
		const runInput = `program=$PAWL_GO_TESTS/typecheck.go; cat > "$program" && exec go run "$program" "$@"`
		command = []string{"sh", "-c", runInput, "sh", o.Variant.Platform}
	}
	return contracts.Check{
		ID:           id,
		Dir:          dir,
		Sensor:       "types",
		Command:      command,
		Settings:     o.encode(),
		Required:     true,
		FailureClass: language.Build,
	}
}

func (p *project) types(ctx context.Context) (err error) {
	command := p.command(p.check.Command)
	if p.options.Variant.Platform != "" {
		// The checker itself is built for this machine.
		command.Env = []string{p.workVariable()}
		command.Stdin = strings.NewReader(typecheckSource)
	}
	command.Sidecars = false
	var failed builds
	var out domain.Output
	if ids := loadable(p.selected); len(ids) > 0 {
		command.Argv = slices.Concat(command.Argv, p.flags, ids)
		failed, out, err = p.stream(ctx, command, func(event) {})
		if err != nil {
			return err
		}
	}
	for _, pkg := range p.selected {
		stage := p.buildStage(pkg, failed)
		p.addUnit(pkg, pkg.codeAndTests(), stage)
		if stage == 0 {
			p.reach(pkg, pkg.codeAndTests())
		}
	}
	p.report.Explain(out, language.Build)
	return nil
}
