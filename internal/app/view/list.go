package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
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

// Batch writes a line for each goal, and then the totals.
func (s Screen) Batch(results []contracts.Result) error {
	rows := [][]string{{"ID", "OUTCOME", "WORKSPACE", "DETAIL"}}
	outcomes := map[contracts.Outcome]int{}
	spent := contracts.Usage{}
	for _, r := range results {
		rows = append(rows, []string{r.ID, standing(r, false), cmp.Or(r.Workspace.Git, r.Workspace.Path, "-"), clip.Line(cmp.Or(pushed(r.Pushed), r.Detail), 120)})
		outcomes[r.Outcome]++
		spent = spent.Plus(r.Usage)
	}
	fmt.Fprintln(s)
	err := s.Table(rows)
	totals := each(slices.Sorted(maps.Keys(outcomes)), func(o contracts.Outcome) string { return fmt.Sprint(outcomes[o], " ", o) })
	fmt.Fprintf(s, "\n%s: %s. Spent: %s.\n", count(len(results), "goal"), strings.Join(totals, ", "), spend(spent))
	return err
}
