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

// stockClasses are the classes that any declared check can report, a workspace's own included. A domain may weigh them otherwise.
var stockClasses = []struct {
	contracts.Weight
	direction string
}{
	{contracts.Weight{Class: "test_failure", Component: "log", Weight: 2}, "Make this pass without changing what it demands."},
	{contracts.Weight{Class: "lint", Component: "str", Weight: 0.5}, "Remove the cause of the finding."},
	{contracts.Weight{Class: "tool_failure", Component: "boot", Weight: 1}, ""},
	{
		contracts.Weight{Class: contracts.AcceptanceClass, Component: "log", Weight: 4},
		"This measures the goal itself. Make it pass, and leave its scripts as they are.",
	},
}

// addMeasuring gives the domain its checks, and all that turns their reports into a decision. A domain that only plans has none.
func (b *builder) addMeasuring() {
	if len(b.Checks) == 0 {
		return
	}
	directions := b.addEnergy()
	b.addSuite(directions)
	b.d.HardGate.Predicates = append(b.d.HardGate.Predicates, b.hardGate)
	b.d.Direct = func(r contracts.Residual) string {
		own := answerOrFailure(call[string](b.hooks, "direct", r))
		return cmp.Or(own, directions[r.Class])
	}
	if b.hooks.has("packet") {
		b.d.Packet = b.packet
	}
	if b.hooks.has("scoped") {
		b.d.Scoped = b.scoped
	}
}

// addSuite adds the checks. Each must report a class that has a direction, even if that is empty.
func (b *builder) addSuite(directions map[string]string) {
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
		Cadence: cmp.Or(b.Cadence, domain.MaxCadence),
		Risky:   b.globs("risky", b.Risky),
	}
	b.require(b.Cadence >= 0 && b.Cadence <= domain.MaxCadence, "cadence", fmt.Sprint("must be from 1 to ", domain.MaxCadence))
	b.d.Graft = func(part contracts.Part, _, from domain.Files, changed []string) (map[string][]byte, error) {
		// A declared domain knows its tests, and no other part of a tree.
		if part != contracts.PartTests {
			return map[string][]byte{}, nil
		}
		return readAll(from, lists.Only(changed, isTest))
	}
}

func (b *builder) hardGate(residuals []contracts.Residual) string {
	// The hook must get a list even if there is no residual, and nil would reach it as None.
	return answerOrFailure(call[string](b.hooks, "hard_gate", append([]contracts.Residual{}, residuals...)))
}

func (b *builder) packet(targets []contracts.Residual) *domain.Correction {
	correction, err := call[*domain.Correction](b.hooks, "packet", targets)
	if err != nil {
		return &domain.Correction{Directions: []contracts.Direction{{Subject: hooksFile, Instruction: answerOrFailure("", err)}}}
	}
	return correction
}

// addEnergy adds the energy model, and returns each class's direction: what a model is told to do about it.
func (b *builder) addEnergy() (directions map[string]string) {
	k := b.Energy
	e := contracts.EnergyModel{
		Rho:       cmp.Or(k.Rho, 0.5),
		Tolerance: k.Tolerance,
		Budget:    cmp.Or(k.Budget, 4),
		Stability: contracts.Claim{Claimed: k.Stability},
	}
	b.require(e.Rho > 0 && e.Tolerance >= 0 && e.Budget > 0, "energy", "needs a positive rho and budget, and a tolerance of 0 or more")
	if k.Stability == "" {
		e.Stability.NotClaimed = "the domain's author states none"
	}
	directions = map[string]string{}
	for _, c := range b.Classes {
		_, twice := directions[c.Name]
		b.require(c.Name != "" && c.Weight > 0 && !twice, "class "+c.Name, "needs a name of its own and a positive weight")
		directions[c.Name] = c.Direction
		e.Weights = append(e.Weights, contracts.Weight{
			Class:         c.Name,
			Component:     cmp.Or(c.Component, c.Name),
			Weight:        c.Weight,
			HardThreshold: c.HardThreshold,
		})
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

// withFrozenTests forbids changes to the test files for each check that lists no tests.
// The gate could not tell from such a check whether the original tests still pass.
func withFrozenTests(checks []contracts.Check, files domain.Files, isTest func(string) bool) []contracts.Check {
	checks = slices.Clone(checks)
	for i := range checks {
		if !checks[i].Tests {
			checks[i].Frozen = lists.Only(files.Paths, isTest)
		}
	}
	return checks
}

func readAll(from domain.Files, paths []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, path := range paths {
		content, err := from.Read(path)
		if err != nil {
			return nil, err
		}
		files[path] = content
	}
	return files, nil
}

// stepSettings is what the scoped hook may change for one step. What it leaves out stays as the domain has it.
type stepSettings struct {
	Rho       float64
	Tolerance *float64
	Budget    int
	Weights   map[string]float64
	Protected []string
}

// scoped applies what the hook changes for one step. A hook that fails lets nothing through.
func (b *builder) scoped(scope domain.Scope, d domain.Domain) domain.Domain {
	// The hook must get a list even if there is no path.
	scope.Paths = append([]string{}, scope.Paths...)
	own, err := call[stepSettings](b.hooks, "scoped", scope)
	if err != nil {
		refuseAll := func(path string, _, _ []byte) *contracts.Breach {
			return &contracts.Breach{Path: path, Detail: err.Error()}
		}
		d.Barrier = domain.Barrier{Channels: []domain.Channel{refuseAll}}
		return d
	}
	e := &d.Energy
	e.Rho = cmp.Or(own.Rho, e.Rho)
	if own.Tolerance != nil {
		e.Tolerance = *own.Tolerance
	}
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
