package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

func markdown(w io.Writer, r contracts.Result) error {
	page := new(strings.Builder)
	page.WriteString(strings.Join(Page{Result: r}.sections(), ""))
	writeUnfinished(page, r)
	_, err := io.WriteString(w, page.String())
	return err
}

// sections returns the parts of a page, each of which can stand without the others. Some are empty.
func (p Page) sections() (sections []string) {
	r := p.Result
	page := new(strings.Builder)
	endSection := func() {
		sections = append(sections, page.String())
		page.Reset()
	}
	addList := func(title string, entries []string) {
		writeSection(page, title, entries)
		endSection()
	}

	writeHead(page, r, p.Preface)
	endSection()
	writeWords(page, "Summary", view.Explanation(r))
	endSection()
	if r.Targets != nil {
		addList("Targets", []string{view.TargetsLine(r.Targets)})
	}
	writeInTheWay(page, r)
	endSection()
	writeApproval(page, r, p.HowToApprove)
	endSection()
	addList("To confirm", r.Unconfirmed)
	addList("Changed lines that no passing test ran", view.MissedLines(r))
	addList("Not measured", r.UnmeasuredLines())
	addList("Fixed", r.Fixed)
	addList("Witnesses", r.Witnesses)
	addList("Flaky", r.Flaky)
	addList("Tolerated", r.ToleratedLines())
	addList("Waived", r.Waivers)
	addList("Dependencies", r.Dependencies)
	addList("Notes", r.Notes)
	return sections
}

func writeHead(page *strings.Builder, r contracts.Result, preface []string) {
	fmt.Fprintf(page, "## Pawl: %s\n\n", r.Outcome)
	if r.Detail != "" {
		page.WriteString(code(r.Detail) + "\n\n")
	}
	for _, sentence := range preface {
		page.WriteString(code(sentence) + "\n\n")
	}
	page.WriteString("| | Energy | Passed | Failed | Skipped | Blocked |\n|---|--:|--:|--:|--:|--:|\n")
	writeRow(page, "Base", r.Energy.Before, r.Tests.Before)
	if r.Delivered != nil {
		writeRow(page, "Change", r.Energy.After, r.Tests.After)
	}
	if line := view.CoverageLine(r); line != "" {
		page.WriteString("\nCoverage: " + line + ".\n")
	}
}

// writeWords puts a model's words in a block of code, where no link, mention or markup of theirs takes effect.
func writeWords(page *strings.Builder, title string, words view.Words) {
	if words.Text != "" {
		fmt.Fprintf(page, "\n### %s\n\n%s:\n\n%s\n", title, words.Caption(), codeBlock(strings.Split(words.Text, "\n")))
	}
}

func writeUnfinished(page *strings.Builder, r contracts.Result) {
	hints := view.Unfinished(r, view.Report{Program: "pawl"})
	if len(hints) == 0 {
		return
	}
	page.WriteString("\n### Next, where this goal is kept\n\n")
	for _, hint := range hints {
		fmt.Fprintf(page, "- %s to %s\n", code(hint.Command), hint.Purpose)
	}
}

func writeRow(page *strings.Builder, name string, energy float64, c contracts.Counts) {
	fmt.Fprintf(page, "| %s | %g | %d | %d | %d | %d |\n", name, energy, c.Passed, c.Failed, c.Skipped, c.Blocked)
}

// writeInTheWay lists the vetoes by their causes, and then the other problems.
func writeInTheWay(page *strings.Builder, r contracts.Result) {
	all := problems(r)
	if len(all) == 0 {
		return
	}
	page.WriteString("\n### In the way\n\n")
	for _, cause := range view.Causes(r.Vetoes) {
		if len(cause.Subjects) == 1 {
			page.WriteString("- " + code(fmt.Sprintf("%s: %s: %s", cause.Kind, cause.Subjects[0], cause.Detail)) + "\n")
			continue
		}
		fmt.Fprintf(page, "- %d times: %s\n", len(cause.Subjects), code(string(cause.Kind)+": "+cause.Detail))
		writeFirstFew(page, "  - ", cause.Subjects)
	}
	for _, p := range all[len(r.Vetoes):] {
		page.WriteString("- " + code(p.rule+": "+p.subject+": "+p.message) + "\n")
	}
}

// writeFirstFew lists the first of some tests, and counts the rest.
func writeFirstFew(page *strings.Builder, bullet string, tests []string) {
	const few = 10
	for _, test := range lists.First(tests, few) {
		page.WriteString(bullet + code(test) + "\n")
	}
	if len(tests) > few {
		fmt.Fprintf(page, "%sand %d more\n", bullet, len(tests)-few)
	}
}

// writeApproval sets each old expectation beside the new one. A table of Markdown cannot hold lines of code, so it is one of HTML.
func writeApproval(page *strings.Builder, r contracts.Result, howToApprove string) {
	if r.Approval == nil {
		return
	}
	page.WriteString("\n### Changes to tests, for a person to approve\n")
	for _, edit := range view.Edits(r.Approval) {
		page.WriteString("\n" + code(string(edit.Kind)) + "\n\n")
		writeFirstFew(page, "- ", edit.Tests)
		page.WriteString("\n<table><tr><th>Before</th><th>After</th></tr><tr><td>\n\n")
		page.WriteString(codeBlock(edit.Before) + "\n\n</td><td>\n\n")
		page.WriteString(codeBlock(edit.After) + "\n\n</td></tr></table>\n")
	}
	if r.Approval.Omitted > 0 {
		page.WriteString("\n" + view.OmittedChanges(r.Approval.Omitted) + "\n")
	}
	writeWords(page, "Why they change", view.Reasons(r))
	if howToApprove != "" {
		page.WriteString("\n" + howToApprove + "\n")
		return
	}
	fmt.Fprintf(page, "\nTo accept exactly these, judge the change again with %s.", code("--approve "+r.Approval.Digest))
	if r.CanBeApproved() || view.AwaitsApproval(r) {
		fmt.Fprintf(page, " Where this goal is kept, %s does that.", code("pawl approve "+r.ID))
	}
	page.WriteString("\n")
}

// codeBlock keeps some inert lines from being read as Markdown or HTML.
func codeBlock(lines []string) string {
	if len(lines) == 0 {
		return view.Nothing
	}
	text := strings.Join(lines, "\n")
	fence := fenceFor(text, "```")
	return fence + "\n" + text + "\n" + fence
}

// fenceFor lengthens a fence until nothing in the text can close it.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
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
	fence := fenceFor(text, "`")
	return fence + " " + text + " " + fence
}
