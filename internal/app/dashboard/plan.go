package dashboard

import (
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// These are sizes in the picture of a plan.
const (
	nodeWidth   = 176
	nodeHeight  = 48
	columnWidth = 220
	rowHeight   = 62
	margin      = 2
)

// A plan with more steps than this is listed, and not drawn.
const maxDrawn = 150

// planView is a plan with each step one column to the right of all that it is after.
type planView struct {
	Proposed bool
	Nodes    []node
	Edges    []edge
	// Width is 0 for a plan that is not drawn.
	Width, Height int
}

// node is a step with its place in the picture, and with what a person can report of it.
type node struct {
	contracts.LiveStep
	X, Y     int
	Critical bool
	Actions  []contracts.StepAction
	// Remark is the latest note that a person gave with a report, unless the step's own note repeats it.
	Remark string
}

// edge joins a step to one that comes after it.
type edge struct {
	Path     string
	Critical bool
}

// planOf lays out the plan that a goal proposes, or else the one that it has. It returns nil if there is neither.
func planOf(goal contracts.Result, remarks []remark) *planView {
	if goal.World == nil {
		return nil
	}
	world := *goal.World
	isProposed := world.Proposal != nil && world.Proposal.Plan != nil
	if isProposed {
		world = plan.Under(world, world.Proposal.Plan, nil)
	}
	if len(world.Steps) == 0 {
		return nil
	}

	takesReports := goal.Ended.IsZero() && !isProposed
	v := &planView{Proposed: isProposed, Nodes: nodesOf(world, takesReports)}
	for i, n := range v.Nodes {
		v.Nodes[i].Remark = latestRemarkOn(n.LiveStep, remarks)
	}
	if len(v.Nodes) > maxDrawn {
		return v
	}
	v.Edges = edgesBetween(v.Nodes)
	for _, n := range v.Nodes {
		v.Width = max(v.Width, n.X+nodeWidth+margin)
		v.Height = max(v.Height, n.Y+nodeHeight+margin)
	}
	return v
}

func latestRemarkOn(step contracts.LiveStep, remarks []remark) string {
	for _, said := range slices.Backward(remarks) {
		if said.Question != nil || said.About != "step "+step.ID {
			continue
		}
		if said.Text == step.Note {
			return ""
		}
		return said.Text
	}
	return ""
}

// nodesOf puts each step in the column of its depth, under the steps that are there already.
func nodesOf(world contracts.World, takesReports bool) (nodes []node) {
	depths := plan.Depths(world)
	rowsTaken := map[int]int{}
	for i, step := range world.Steps {
		column := depths[i]
		n := node{
			LiveStep: step,
			X:        margin + column*columnWidth,
			Y:        margin + rowsTaken[column]*rowHeight,
			Critical: slices.Contains(world.CriticalPath, step.ID),
		}
		if takesReports {
			n.Actions = actionsOf(step)
		}
		rowsTaken[column]++
		nodes = append(nodes, n)
	}
	return nodes
}

func edgesBetween(nodes []node) (edges []edge) {
	index := map[string]int{}
	for i, n := range nodes {
		index[n.ID] = i
	}
	for _, to := range nodes {
		for _, id := range to.After {
			from := nodes[index[id]]
			edges = append(edges, edge{Path: curveBetween(from, to), Critical: from.Critical && to.Critical})
		}
	}
	return edges
}

// curveBetween returns an SVG path from one node's right side to another's left, which bends in the gap before the second.
func curveBetween(from, to node) string {
	startX := from.X + nodeWidth
	startY := from.Y + nodeHeight/2
	endY := to.Y + nodeHeight/2
	bendX := to.X - (columnWidth-nodeWidth)/2
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", startX, startY, bendX, startY, bendX, endY, to.X, endY)
}

// actionsOf returns what a person can report of a step, the likeliest first.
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
