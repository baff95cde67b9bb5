package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// Unless a report is full, a cause or an edit names only a few tests, and an expectation shows only its start.
	fewSubjects         = 3
	fewExpectationLines = 12
	// pipeColumns is the width that a log is taken to have.
	pipeColumns = 140
	gutter      = " │ "
	indent      = "  "
)

// Nothing stands for the side of an edit that has no text, as after a test is gone.
const Nothing = "(nothing)"

// AwaitsApproval reports whether a goal is open, and waits for a person to accept the changes to tests that its actuator has declared.
func AwaitsApproval(r contracts.Result) bool {
	return r.Question != nil && r.Question.Kind == contracts.ApproveTests
}

// vetoes shows each cause once.
func (p *page) vetoes() {
	p.list("Vetoes", each(Causes(p.result.Vetoes), p.causeLines), 0)
}

func (p *page) causeLines(cause Cause) string {
	if len(cause.Subjects) == 1 {
		return oneLine(fmt.Sprintf("%s: %s: %s", cause.Kind, cause.Subjects[0], cause.Detail))
	}
	head := oneLine(fmt.Sprintf("%s, %d times: %s", cause.Kind, len(cause.Subjects), cause.Detail))
	return indented(head, p.firstFew(each(cause.Subjects, oneLine), fewSubjects))
}

// approval shows what each test expected, beside what it expects now.
func (p *page) approval() {
	approval := p.result.Approval
	if approval == nil {
		return
	}
	p.list("To approve", each(Edits(approval), p.editLines), 0)
	if approval.Omitted > 0 {
		p.row("", OmittedChanges(approval.Omitted))
	}
	p.words("Why", Reasons(p.result))
	p.row("Digest", oneLine(approval.Digest)+"  "+p.paint(faint, "# for --approve, where the change is judged anew"))
}

// OmittedChanges warns that an approval covers more than it shows.
func OmittedChanges(n int) string {
	return "The digest also covers " + Count(n, "change") + " that did not fit here. Read the change itself before you approve it."
}

func (p *page) editLines(edit Edit) string {
	tests := p.firstFew(each(edit.Tests, oneLine), fewSubjects)
	head := oneLine(string(edit.Kind)) + ": " + strings.Join(tests, "\n"+strings.Repeat(" ", len(edit.Kind)+len(": ")))
	before := p.side(edit.Before, edit.After, "- ")
	after := p.side(edit.After, edit.Before, "+ ")

	room := pipeColumns
	if p.Terminal() {
		room = p.Width()
	}
	room -= labelWidth + 1 + len(indent)
	if widthOf(before)+displaywidth.String(gutter)+widthOf(after) <= room {
		return indented(head, p.sideBySide(before, after))
	}
	return indented(head, slices.Concat(p.painted(bad, before), p.painted(good, after)))
}

// side marks the lines of an expectation that the other side lacks, so that they stand out without colour.
func (p *page) side(lines, other []string, mark string) []string {
	if len(lines) == 0 {
		return []string{Nothing}
	}
	marked := each(lines, func(line string) string {
		if slices.Contains(other, line) {
			return indent + line
		}
		return mark + line
	})
	return p.firstFew(marked, fewExpectationLines)
}

func (p *page) sideBySide(before, after []string) (rows []string) {
	width := widthOf(before)
	for i := range max(len(before), len(after)) {
		left := lineAt(before, i)
		padding := strings.Repeat(" ", width-displaywidth.String(left))
		row := p.paint(bad, left) + padding + gutter + p.paint(good, lineAt(after, i))
		rows = append(rows, strings.TrimRight(row, " "))
	}
	return rows
}

// firstFew cuts some lines short unless the report is full, and counts those that it leaves out.
func (p *page) firstFew(lines []string, few int) []string {
	// To count a single line would take as much room as to show it.
	if p.Full || len(lines) <= few+1 {
		return lines
	}
	p.cut = true
	return lists.Plus(lines[:few], andMore(len(lines)-few))
}

func (p *page) painted(t tone, lines []string) []string {
	return each(lines, func(line string) string { return p.paint(t, line) })
}

func indented(head string, lines []string) string {
	return head + "\n" + indent + strings.Join(lines, "\n"+indent)
}

func widthOf(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, displaywidth.String(line))
	}
	return width
}

func lineAt(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}
