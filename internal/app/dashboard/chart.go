package dashboard

import (
	"fmt"
	"math"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// These are the edges of the plot, in a picture of 640 by 220.
const (
	left   = 44.0
	right  = 620.0
	top    = 24.0
	bottom = 192.0
)

// chart shows the energy of each checkpoint as a staircase, with the rejected candidates beside it.
type chart struct {
	// Line is the staircase and Area is what lies under it, as SVG paths.
	Line, Area string
	Marks      []mark
	// Ticks are the levels that are labelled on the axis.
	Ticks []mark
}

// mark is an energy with its place in the picture.
type mark struct {
	X, Y, Energy float64
	Label        string
	Verdict      contracts.Verdict
}

// chartOf returns nil for a goal of which nothing has been measured.
func chartOf(goal contracts.Result, attempts []*attempt) *chart {
	marks := marksOf(goal, attempts)
	if len(marks) == 0 {
		return nil
	}
	highest := axisTop(marks)
	heightOf := func(energy float64) float64 { return math.Round(bottom - (bottom-top)*energy/highest) }
	for i := range marks {
		// Each mark stands in the middle of its share of the width.
		marks[i].X = math.Round(left + (right-left)*(float64(i)+0.5)/float64(len(marks)))
		marks[i].Y = heightOf(marks[i].Energy)
	}

	c := &chart{Marks: marks, Line: staircase(marks)}
	c.Area = fmt.Sprintf("%sV%gH%gZ", c.Line, bottom, left)
	for _, energy := range []float64{0, highest / 2, highest} {
		c.Ticks = append(c.Ticks, mark{Y: heightOf(energy), Energy: energy})
	}
	return c
}

// axisTop returns an energy that no mark exceeds, and whose half is a round number too.
func axisTop(marks []mark) float64 {
	highest := 1.0
	for _, m := range marks {
		highest = max(highest, m.Energy)
	}
	step := math.Pow(10, math.Floor(math.Log10(highest/2)))
	return 2 * step * math.Ceil(highest/2/step)
}

// staircase returns a path that starts level with the first mark, and steps to each later one that was accepted.
func staircase(marks []mark) string {
	path := fmt.Sprintf("M%g %g", left, marks[0].Y)
	for _, m := range marks[1:] {
		if m.Verdict.Accepted() {
			path += fmt.Sprintf("H%gV%g", m.X, m.Y)
		}
	}
	return path + fmt.Sprintf("H%g", right)
}

// marksOf returns a mark for the base and for each candidate after it, with no place yet.
// A checkpoint's energy comes from the result's curve, which is restated when a repair shows more faults.
func marksOf(goal contracts.Result, attempts []*attempt) (marks []mark) {
	curve := goal.Energy.Curve
	for _, a := range attempts {
		isBeforeBase := a.isCandidate() && len(marks) == 0
		// A step's own candidates are measured on a scale of its own.
		isOfOneStep := goal.World != nil && a.Purpose == contracts.ForGate
		if a.Decision == nil || isBeforeBase || isOfOneStep {
			continue
		}
		m := mark{Energy: a.Decision.Energy, Verdict: a.Decision.Verdict, Label: a.Label()}
		isCheckpoint := !a.isCandidate() || m.Verdict.Accepted()
		if isCheckpoint {
			if len(curve) == 0 {
				continue
			}
			m.Energy = curve[0]
			curve = curve[1:]
		}
		marks = append(marks, m)
	}
	return marks
}
