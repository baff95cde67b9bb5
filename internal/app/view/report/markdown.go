package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

func markdown(w io.Writer, r contracts.Result) error {
	page := new(strings.Builder)
	fmt.Fprintf(page, "## Pawl: %s\n\n", r.Outcome)
	if r.Detail != "" {
		page.WriteString(code(r.Detail) + "\n\n")
	}
	page.WriteString("| | Energy | Passed | Failed | Skipped | Blocked |\n|---|--:|--:|--:|--:|--:|\n")
	writeRow(page, "Base", r.Energy.Before, r.Tests.Before)
	if r.Delivered != nil {
		writeRow(page, "Change", r.Energy.After, r.Tests.After)
	}

	var inTheWay []string
	for _, p := range problems(r) {
		inTheWay = append(inTheWay, p.rule+": "+p.subject+": "+p.message)
	}
	writeSection(page, "In the way", inTheWay)
	writeSection(page, "Not measured", r.UnmeasuredLines())
	writeSection(page, "Fixed", r.Fixed)
	writeSection(page, "Witnesses", r.Witnesses)
	writeSection(page, "Flaky", r.Flaky)
	writeSection(page, "Tolerated", r.ToleratedLines())
	writeSection(page, "Waived", r.Waivers)
	writeSection(page, "Dependencies", r.Dependencies)
	writeSection(page, "Notes", r.Notes)
	_, err := io.WriteString(w, page.String())
	return err
}

func writeRow(page *strings.Builder, name string, energy float64, c contracts.Counts) {
	fmt.Fprintf(page, "| %s | %g | %d | %d | %d | %d |\n", name, energy, c.Passed, c.Failed, c.Skipped, c.Blocked)
}

// writeSection writes a list under its title, unless it is empty.
func writeSection(page *strings.Builder, title string, entries []string) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(page, "\n### %s\n\n", title)
	for _, entry := range entries {
		page.WriteString("- " + code(entry) + "\n")
	}
}

// code keeps text from being read as Markdown or HTML, or as orders to a terminal.
func code(text string) string {
	text = view.Inert(strings.Join(strings.Fields(text), " "))
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}
