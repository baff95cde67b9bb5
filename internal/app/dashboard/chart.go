package dashboard

import (
	"fmt"
	"math"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// The edges of the plot, in a picture of 640 by 220.
const left, right, top, bottom = 44.0, 620.0, 24.0, 192.0

// chart shows the energy of each checkpoint as a staircase, with the rejected candidates beside it.
type chart struct {
	Line, Area string
	Marks      []mark
	Ticks      []mark
}

type mark struct {
	X, Y, Energy float64
	Label        string
	Verdict      contracts.Verdict
}

func chartOf(goal contracts.Result, attempts []*attempt) *chart {
	marks := marksOf(goal, attempts)
	if len(marks) == 0 {
		return nil
	}
	c := &chart{Marks: marks}
	highest := 1.0
	for _, m := range marks {
		highest = max(highest, m.Energy)
	}
	step := math.Pow(10, math.Floor(math.Log10(highest/2)))
	highest = 2 * step * math.Ceil(highest/2/step)
	height := func(energy float64) float64 { return math.Round(bottom - (bottom-top)*energy/highest) }
	for _, energy := range []float64{0, highest / 2, highest} {
		c.Ticks = append(c.Ticks, mark{Y: height(energy), Energy: energy})
	}
	for i := range marks {
		m := &marks[i]
		m.X, m.Y = math.Round(left+(right-left)*(float64(i)+0.5)/float64(len(marks))), height(m.Energy)
		if i == 0 {
			c.Line = fmt.Sprintf("M%g %g", left, m.Y)
		} else if m.Verdict.Accepted() {
			c.Line += fmt.Sprintf("H%gV%g", m.X, m.Y)
		}
	}
	c.Line += fmt.Sprintf("H%g", right)
	c.Area = fmt.Sprintf("%sV%gH%gZ", c.Line, bottom, left)
	return c
}

// marksOf takes the checkpoints' energies from the result's curve, which is restated when a repair shows more faults.
func marksOf(goal contracts.Result, attempts []*attempt) (marks []mark) {
	curve := goal.Energy.Curve
	for _, a := range attempts {
		switch d := a.Decision; {
		case d == nil || len(marks) == 0 && a.Number > 0:
		// A step's own candidates are measured on a scale of its own.
		case goal.World != nil && a.Purpose == contracts.ForGate:
		case a.Number > 0 && !d.Verdict.Accepted():
			marks = append(marks, mark{Energy: d.Energy, Verdict: d.Verdict, Label: fmt.Sprint("#", a.Number)})
		case len(curve) > 0:
			marks = append(marks, mark{Energy: curve[0], Verdict: d.Verdict, Label: strings.Replace(fmt.Sprint("#", a.Number), "#0", "base", 1)})
			curve = curve[1:]
		}
	}
	return marks
}
