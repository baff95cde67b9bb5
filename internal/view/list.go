package view

import (
	"fmt"
	"text/tabwriter"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// List writes a line for each goal.
func (s Screen) List(results []contracts.Result, stalled func(contracts.Result) bool) error {
	rows := [][]string{{"ID", "STARTED", "OUTCOME", "ENERGY", "GOAL"}}
	for _, r := range results {
		energy := "-"
		if len(r.Energy.Curve) > 0 {
			energy = curve([]float64{r.Energy.Before, r.Energy.After})
		}
		rows = append(rows, []string{r.ID, r.Started.Local().Format("2006-01-02 15:04"), standing(r, stalled(r)), energy, clip.Line(Inert(r.Goal), 60)})
	}
	return s.Table(rows)
}

// Table lines up rows of cells.
func (s Screen) Table(rows [][]string) error {
	table := tabwriter.NewWriter(s, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			if i > 0 {
				fmt.Fprint(table, "\t")
			}
			fmt.Fprint(table, oneLine(cell))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}
