package dashboard

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

const (
	nodeWidth, nodeHeight  = 176, 48
	columnWidth, rowHeight = 220, 62
	// A larger plan is only listed.
	maxDrawn = 150
)

// planView is a plan with each step one column to the right of all that it is after.
type planView struct {
	Proposed      bool
	Nodes         []node
	Edges         []edge
	Width, Height int
}

type node struct {
	contracts.LiveStep
	X, Y     int
	Critical bool
	Actions  []contracts.StepAction
}

type edge struct {
	Path     string
	Critical bool
}

func planOf(goal contracts.Result) *planView {
	world := *cmp.Or(goal.World, new(contracts.World))
	v := new(planView)
	if p := world.Proposal; p != nil && p.Plan != nil {
		world = plan.Under(world, p.Plan, nil)
		v.Proposed = true
	}
	if len(world.Steps) == 0 {
		return nil
	}
	depths := plan.Depths(world)
	rows := map[int]int{}
	index := map[string]int{}
	for i, step := range world.Steps {
		n := node{LiveStep: step, X: 2 + depths[i]*columnWidth, Y: 2 + rows[depths[i]]*rowHeight, Critical: slices.Contains(world.CriticalPath, step.ID)}
		if goal.Ended.IsZero() && !v.Proposed {
			n.Actions = actionsOf(step)
		}
		rows[depths[i]]++
		v.Nodes = append(v.Nodes, n)
		index[step.ID] = i
		v.Width = max(v.Width, n.X+nodeWidth+2)
		v.Height = max(v.Height, n.Y+nodeHeight+2)
	}
	if len(v.Nodes) > maxDrawn {
		v.Width = 0
		return v
	}
	for _, to := range v.Nodes {
		for _, id := range to.After {
			from := v.Nodes[index[id]]
			x := from.X + nodeWidth
			y := from.Y + nodeHeight/2
			bend := to.X - (columnWidth-nodeWidth)/2
			v.Edges = append(v.Edges, edge{fmt.Sprintf("M%d %dC%d %d %d %d %d %[6]d", x, y, bend, y, bend, to.Y+nodeHeight/2, to.X), from.Critical && to.Critical})
		}
	}
	return v
}

func actionsOf(step contracts.LiveStep) []contracts.StepAction {
	switch {
	case step.State == contracts.StepFailed:
		return []contracts.StepAction{contracts.ActionRetry, contracts.ActionSkip}
	case step.Executor != contracts.ByHuman || step.State.Final() || step.State == contracts.StepBlocked:
		return nil
	default:
		return []contracts.StepAction{contracts.ActionDone, contracts.ActionSkip, contracts.ActionFail}
	}
}
