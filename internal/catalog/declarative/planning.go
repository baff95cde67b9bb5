package declarative

import (
	"cmp"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/domain"
)

// addPlanning starts from the stock planning, and changes what the folder has a word on.
func (b *builder) addPlanning() {
	p := domain.StockPlanning()
	k := b.Planning
	p.Schemas = domain.Schemas{
		Input:          b.schema("input"),
		Interpretation: b.schema("interpretation"),
		StepData:       b.schema("step"),
		Facts:          b.schema("facts"),
		Events:         cmp.Or(b.schema("events"), p.Schemas.Events),
	}
	b.require(len(b.Checks) > 0 || k.Instructions != "", "check",
		"is missing. A domain needs a [[check]], or else instructions under [planning] if it measures no files")
	p.Interpretation = k.Interpretation
	p.Instructions = cmp.Or(k.Instructions, p.Instructions)
	p.Objectives = k.Objectives
	p.Replanning.Instructions = k.Replanning
	p.Replanning.Mode = b.mode("planning.mode", k.Mode)
	p.Large = b.isLarge
	p.Validate = b.validatePlan
	b.require(p.Schemas.Facts == "" || b.hooks.has("reconcile"), "planning", "has a schema for facts, and no reconcile hook to make them")
	if b.hooks.has("reconcile") {
		p.Replanning.Reconcile = b.reconcile
	}
	for _, c := range b.Capabilities {
		p.Capabilities = append(p.Capabilities, domain.Capability{
			ID:          c.ID,
			Description: c.Description,
			Tools:       c.Tools,
			HighRisk:    c.HighRisk,
			Mode:        b.mode("capability.mode", c.Mode),
			Input:       b.schema(c.ID + ".input"),
			Output:      b.schema(c.ID + ".output"),
		})
	}
	b.d.Planning = &p
}

// mode reads a key that says how plans are revised. The default is automatic.
func (b *builder) mode(key, written string) contracts.ReplanMode {
	mode := cmp.Or(contracts.ReplanMode(strings.ToLower(written)), contracts.Automatic)
	b.require(mode.Valid(), key, "must be automatic, confirm or suggest")
	return mode
}

// isLarge is false if the hook is absent or fails.
func (b *builder) isLarge(goal string) bool {
	large, _ := call[bool](b.hooks, "large", goal)
	return large
}

// validatePlan returns what the hook finds wrong with a plan. A hook that fails lets no plan through.
func (b *builder) validatePlan(plan contracts.Plan) []string {
	findings, err := call[[]string](b.hooks, "validate_plan", plan)
	if err != nil {
		return []string{err.Error()}
	}
	return findings
}

func (b *builder) reconcile(plan contracts.Plan, world contracts.World) (contracts.JSON, error) {
	return call[contracts.JSON](b.hooks, "reconcile", plan, world)
}
