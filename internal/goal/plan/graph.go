package plan

import (
	"slices"
	"time"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// graph lists, for each step, the indexes of the steps that it is after. All its walks take linear time.
type graph [][]int

// graphOf leaves out dependencies on steps that do not exist. Of two steps with one id, it takes the first.
func graphOf(steps []contracts.Step) graph {
	index := make(map[string]int, len(steps))
	for i, step := range slices.Backward(steps) {
		index[step.ID] = i
	}
	g := make(graph, len(steps))
	for i, step := range steps {
		for _, id := range step.After {
			if j, known := index[id]; known {
				g[i] = append(g[i], j)
			}
		}
	}
	return g
}

func (g graph) reversed() graph {
	r := make(graph, len(g))
	for i, edges := range g {
		for _, j := range edges {
			r[j] = append(r[j], i)
		}
	}
	return r
}

// walk goes depth first from a node, and appends each node that it has not seen before as it leaves that node.
func (g graph) walk(from int, seen []bool, order []int) []int {
	if seen[from] {
		return order
	}
	seen[from] = true
	for _, next := range g[from] {
		order = g.walk(next, seen, order)
	}
	return append(order, from)
}

// order lists every step after its dependencies, as far as cycles allow.
func (g graph) order() (order []int) {
	seen := make([]bool, len(g))
	for i := range g {
		order = g.walk(i, seen, order)
	}
	return order
}

// cycles returns the groups of steps that wait for one another, by Kosaraju's algorithm.
func (g graph) cycles() (groups [][]int) {
	back := g.reversed()
	seen := make([]bool, len(g))
	for _, i := range slices.Backward(g.order()) {
		group := back.walk(i, seen, nil)
		waitsForItself := len(group) == 1 && slices.Contains(g[i], i)
		if len(group) > 1 || waitsForItself {
			slices.Sort(group)
			groups = append(groups, group)
		}
	}
	return groups
}

// Reach returns the steps that a patch may touch: the assessed ones, and all that depend on them.
// An assessed id that is not in the plan maps to false.
func Reach(world contracts.World, assessed []string) map[string]bool {
	steps := Of(world).Steps
	reach := map[string]bool{}
	for _, id := range assessed {
		reach[id] = false
	}
	dependents := graphOf(steps).reversed()
	seen := make([]bool, len(steps))
	var found []int
	for i, step := range steps {
		if _, named := reach[step.ID]; named {
			found = dependents.walk(i, seen, found)
		}
	}
	for _, i := range found {
		reach[steps[i].ID] = true
	}
	return reach
}

// Depths returns, for each step, the length of the longest chain of steps before it.
func Depths(world contracts.World) []int {
	g := graphOf(Of(world).Steps)
	depths := make([]int, len(g))
	for _, i := range g.order() {
		for _, j := range g[i] {
			depths[i] = max(depths[i], depths[j]+1)
		}
	}
	return depths
}

// Length is how long a step is expected to take.
func Length(step contracts.Step) time.Duration {
	if step.Estimate == 0 && step.Wait != nil {
		return time.Duration(step.Wait.For)
	}
	return time.Duration(step.Estimate)
}

// chain is a run of steps in which each is after the one before.
type chain struct {
	seconds float64
	steps   int
	// last is the index of its last step, or -1 if it has none.
	last int
}

// isLongerThan compares chains by their time. Of two that take as long, the one with more steps is longer.
func (c chain) isLongerThan(other chain) bool {
	return c.seconds > other.seconds || (c.seconds == other.seconds && c.steps > other.steps)
}

// criticalPath returns the longest chain of unfinished steps.
func criticalPath(world contracts.World) (path []string) {
	g := graphOf(Of(world).Steps)
	longest := chain{last: -1}
	// For each step, these hold the longest chain that ends in it, and the step before it in that chain.
	endingAt := make([]chain, len(g))
	before := make([]int, len(g))
	for _, i := range g.order() {
		if world.Steps[i].State.Final() {
			continue
		}
		lead := chain{last: -1}
		for _, j := range g[i] {
			if endingAt[j].isLongerThan(lead) {
				lead = endingAt[j]
			}
		}
		endingAt[i] = chain{seconds: lead.seconds + Length(world.Steps[i].Step).Seconds(), steps: lead.steps + 1, last: i}
		before[i] = lead.last
		if endingAt[i].isLongerThan(longest) {
			longest = endingAt[i]
		}
	}
	for i := longest.last; i >= 0; i = before[i] {
		path = append(path, world.Steps[i].ID)
	}
	slices.Reverse(path)
	return path
}
