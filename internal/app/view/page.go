package view

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Unless a report is full, a list shows only a few entries, and a message only a few lines.
const (
	fewEntries = 8
	fewLines   = 6
)

// labelWidth is the width of a page's left column.
const labelWidth = 10

// page is a result being written, as rows with a label on the left. A row with nothing in it is left out.
type page struct {
	Screen
	Report
	result contracts.Result
	// cut says that something was left out, which pawl show would print.
	cut bool
}

// names is list for entries that each get one line, whatever they hold.
func (p *page) names(label string, names []string, omitted int) {
	p.list(label, each(names, oneLine), omitted)
}

// list writes a row of entries, and counts those that it leaves out. Omitted is how many the result itself has left out.
func (p *page) list(label string, entries []string, omitted int) {
	if len(entries) > fewEntries && !p.Full {
		omitted += len(entries) - fewEntries
		entries = entries[:fewEntries]
		p.cut = true
	}
	if omitted > 0 {
		entries = append(entries, andMore(omitted))
	}
	p.row(label, entries...)
}

// row writes a label, with its entries one under another on its right.
func (p *page) row(label string, entries ...string) {
	if len(entries) == 0 {
		return
	}
	margin := strings.Repeat(" ", labelWidth+1)
	text := strings.ReplaceAll(strings.Join(entries, "\n"), "\n", "\n"+margin)
	fmt.Fprintln(p, p.paint(strong, fmt.Sprintf("%-*s", labelWidth, label)), text)
}
