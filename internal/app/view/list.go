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
		started := r.Started.Local().Format("2006-01-02 15:04")
		goal := clip.Line(Inert(r.Goal), 60)
		rows = append(rows, []string{r.ID, started, outcomeOf(r, stalled(r)), energy, goal})
	}
	return s.Table(rows)
}

// Table lines up rows of cells.
func (s Screen) Table(rows [][]string) error {
	table := tabwriter.NewWriter(s, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(each(row, oneLine), "\t"))
	}
	return table.Flush()
}

// Batch writes a line for each goal, and then the totals.
func (s Screen) Batch(results []contracts.Result) error {
	rows := [][]string{{"ID", "OUTCOME", "WORKSPACE", "DETAIL"}}
	outcomes := map[contracts.Outcome]int{}
	spent := contracts.Usage{}
	for _, r := range results {
		workspace := cmp.Or(r.Workspace.Git, r.Workspace.Path, "-")
		detail := clip.Line(cmp.Or(pushed(r.Pushed), r.Detail), 120)
		rows = append(rows, []string{r.ID, outcomeOf(r, false), workspace, detail})
		outcomes[r.Outcome]++
		spent = spent.Plus(r.Usage)
	}
	fmt.Fprintln(s)
	err := s.Table(rows)
	var totals []string
	for _, outcome := range slices.Sorted(maps.Keys(outcomes)) {
		totals = append(totals, fmt.Sprint(outcomes[outcome], " ", outcome))
	}
	fmt.Fprintf(s, "\n%s: %s. Spent: %s.\n", Count(len(results), "goal"), strings.Join(totals, ", "), spend(spent))
	return err
}
