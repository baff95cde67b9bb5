package declarative

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/config"
	"github.com/pawl-dev/pawl/internal/workspace/usercheck"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Any declared check can come to these, a workspace's own included.
var stockClasses = []struct {
	contracts.Weight
	direction string
}{
	{contracts.Weight{Class: "test_failure", Component: "log", Weight: 2}, "Make this pass without changing what it demands."},
	{contracts.Weight{Class: "lint", Component: "str", Weight: 0.5}, "Remove the cause of the finding."},
	{contracts.Weight{Class: "tool_failure", Component: "boot", Weight: 1}, ""},
	{contracts.Weight{Class: contracts.AcceptanceClass, Component: "log", Weight: 4}, "This measures the goal itself. Make it pass, and leave its scripts as they are."},
}

func (b *builder) measuring() {
	if len(b.Checks) == 0 {
		return
	}
	directions := b.energy()
	checks, err := config.Checks(b.Checks)
	if err != nil {
		b.faults = append(b.faults, fmt.Errorf("%s: %w", mainFile, err))
	}
	for i, check := range checks {
		_, weighed := directions[check.Reader.Class]
		b.require(weighed, "check "+check.ID, fmt.Sprintf("has the class %q: give that a [[class]]", check.Reader.Class))
		checks[i].TestClass = cmp.Or(b.Checks[i].Class, check.TestClass)
		if check.Required {
			checks[i].Sensor = check.ID
			b.d.HardGate.Sensors = append(b.d.HardGate.Sensors, check.ID)
		}
	}
	isTest := b.globs("test_files", b.TestFiles)
	b.d.Suite = domain.Suite{
		Checks: func(files domain.Files, _ string) ([]contracts.Check, error) {
			return withFrozenTests(checks, files, isTest), nil
		},
		Measure: func(ctx context.Context, site domain.Site, check contracts.Check, _ contracts.Scope) (contracts.Report, error) {
			return usercheck.Measure(ctx, site, check)
		},
		Cadence: cmp.Or(b.Cadence, domain.MaxCadence), Risky: b.globs("risky", b.Risky),
	}
	b.require(b.d.Suite.Cadence >= 1 && b.Cadence <= domain.MaxCadence, "cadence", fmt.Sprint("must be from 1 to ", domain.MaxCadence))
	b.d.Graft = grafter(isTest)
	b.d.HardGate.Predicates = append(b.d.HardGate.Predicates, func(residuals []contracts.Residual) string {
		return answerOrFailure(call[string](b.hooks, "hard_gate", append([]contracts.Residual{}, residuals...)))
	})
	b.d.Direct = func(r contracts.Residual) string {
		return cmp.Or(answerOrFailure(call[string](b.hooks, "direct", r)), directions[r.Class])
	}
	if b.hooks.has("packet") {
		b.d.Packet = func(targets []contracts.Residual) *domain.Correction {
			correction, err := call[*domain.Correction](b.hooks, "packet", targets)
			if err != nil {
				return &domain.Correction{Directions: []contracts.Direction{{Subject: hooksFile, Instruction: answerOrFailure("", err)}}}
			}
			return correction
		}
	}
	if b.hooks.has("scoped") {
		b.d.Scoped = b.scoped
	}
}

// energy returns each class's direction.
func (b *builder) energy() map[string]string {
	k := b.Energy
	directions := map[string]string{}
	e := contracts.EnergyModel{Rho: cmp.Or(k.Rho, 0.5), Tolerance: k.Tolerance, Budget: cmp.Or(k.Budget, 4), Stability: contracts.Claim{Claimed: k.Stability}}
	b.require(e.Rho > 0 && e.Tolerance >= 0 && e.Budget > 0, "energy", "needs a positive rho and budget, and a tolerance of 0 or more")
	if k.Stability == "" {
		e.Stability.NotClaimed = "the domain's author states none"
	}
	for _, c := range b.Classes {
		_, twice := directions[c.Name]
		b.require(c.Name != "" && c.Weight > 0 && !twice, "class "+c.Name, "needs a name of its own and a positive weight")
		directions[c.Name] = c.Direction
		e.Weights = append(e.Weights, contracts.Weight{Class: c.Name, Component: cmp.Or(c.Component, c.Name), Weight: c.Weight, HardThreshold: c.HardThreshold})
	}
	for _, stock := range stockClasses {
		if _, own := directions[stock.Class]; !own {
			directions[stock.Class] = stock.direction
			e.Weights = append(e.Weights, stock.Weight)
		}
	}
	b.d.Energy = e
	return directions
}

// withFrozenTests holds the test files still for the checks that list no tests, which the gate cannot cross with their originals.
func withFrozenTests(checks []contracts.Check, files domain.Files, isTest func(string) bool) []contracts.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		if !checks[i].Tests {
			checks[i].Frozen = lists.Without(files.Paths, func(path string) bool { return !isTest(path) })
		}
	}
	return checks
}

func grafter(isTest func(string) bool) func(contracts.Part, domain.Files, domain.Files, []string) (map[string][]byte, error) {
	return func(part contracts.Part, _, from domain.Files, changed []string) (_ map[string][]byte, err error) {
		files := map[string][]byte{}
		for _, path := range changed {
			if part == contracts.PartTests && isTest(path) && err == nil {
				files[path], err = from.Read(path)
			}
		}
		return files, err
	}
}

func (b *builder) barrier() {
	k := b.Barrier
	b.globs("barrier.protected", k.Protected)
	b.d.Barrier.NotClaimed = k.NotClaimed
	if len(k.Protected) > 0 {
		b.d.Barrier.Channels = append(b.d.Barrier.Channels, protecting(k.Protected))
	}
	if b.hooks.has("barrier") {
		b.d.Barrier.Channels = append(b.d.Barrier.Channels, func(path string, before, after []byte) *contracts.Breach {
			if detail := answerOrFailure(call[string](b.hooks, "barrier", path, textOf(before), textOf(after))); detail != "" {
				return &contracts.Breach{Path: path, Detail: detail}
			}
			return nil
		})
	}
	b.require((len(b.d.Barrier.Channels) > 0) != (k.NotClaimed != ""), "barrier", "needs protected paths or a barrier hook, or else the reason why it is not_claimed")
}

func textOf(content []byte) *string {
	if content == nil {
		return nil
	}
	return new(string(content))
}

func protecting(globs []string) domain.Channel {
	return func(path string, _, _ []byte) *contracts.Breach {
		if matches(globs, path) {
			return &contracts.Breach{Path: path, Detail: "the domain protects it", Protected: true, Always: true}
		}
		return nil
	}
}

// scoped applies what the hook changes for one step. A hook that fails lets nothing through.
func (b *builder) scoped(scope domain.Scope, d domain.Domain) domain.Domain {
	scope.Paths = append([]string{}, scope.Paths...)
	own, err := call[struct {
		Rho       float64
		Tolerance *float64
		Budget    int
		Weights   map[string]float64
		Protected []string
	}](b.hooks, "scoped", scope)
	if err != nil {
		d.Barrier = domain.Barrier{Channels: []domain.Channel{func(path string, _, _ []byte) *contracts.Breach {
			return &contracts.Breach{Path: path, Detail: err.Error()}
		}}}
		return d
	}
	e := &d.Energy
	e.Rho = cmp.Or(own.Rho, e.Rho)
	e.Tolerance = *cmp.Or(own.Tolerance, &e.Tolerance)
	e.Budget = cmp.Or(own.Budget, e.Budget)
	e.Weights = slices.Clone(e.Weights)
	for i, w := range e.Weights {
		e.Weights[i].Weight = cmp.Or(own.Weights[w.Class], w.Weight)
	}
	if len(own.Protected) > 0 {
		d.Barrier = domain.Barrier{Channels: lists.Plus(d.Barrier.Channels, protecting(own.Protected))}
	}
	return d
}
