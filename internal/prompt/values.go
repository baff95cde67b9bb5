package prompt

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	maxLine   = 200
	maxOthers = 20
)

// specValues returns the common variables.
func specValues(spec contracts.Spec) Values {
	return Values{
		"domain_id":  spec.Domain.ID,
		"goal":       spec.Goal,
		"checks":     list("", spec.Checks, showCheck),
		"rejections": strconv.Itoa(spec.Energy.Budget),
		"waivers":    strings.Join(spec.Options.AllowTestChange, ", "),
		"guidance":   spec.Guidance,
		"layout":     spec.Layout,
		"commands":   spec.Commands,
		"sources":    Sources(spec.Sources),
		"input":      string(spec.Input),
	}
}

// packetValues returns the variables that tell a model what the gate found.
func packetValues(p contracts.Packet) Values {
	vetoes := list("Vetoes:\n", p.Vetoes, showVeto)
	cluster := list("\nStart with these:\n", p.Cluster, showInFull)
	others := list(fmt.Sprintf("\nAlso wrong (%d in all):\n", len(p.Others)), lists.First(p.Others, maxOthers), showInBrief)
	values := Values{
		"findings":   strings.TrimSpace(vetoes + cluster + others),
		"directions": list("", joinedByInstruction(p.Directions), showDirection),
		"tried":      list("", p.Tried, showAttempt),
		"rejected":   p.Why,
	}
	if p.Verdict.Accepted() {
		values["rejected"] = ""
		values["kept"] = p.Why
	}
	return values
}

func showCheck(c contracts.Check) string {
	if c.Required {
		return clip.Line(c.ID, maxLine)
	}
	return clip.Line(c.ID, maxLine) + " (advisory)"
}

func showVeto(v contracts.Veto) string { return fmt.Sprintf("%s: %s: %s", v.Kind, v.Subject, v.Detail) }

func showDirection(d contracts.Direction) string { return d.Subject + ": " + d.Instruction }

// joinedByInstruction returns one direction for each instruction, with all of the subjects that have it.
func joinedByInstruction(directions []contracts.Direction) (joined []contracts.Direction) {
	for _, d := range directions {
		i := slices.IndexFunc(joined, func(earlier contracts.Direction) bool { return earlier.Instruction == d.Instruction })
		if i < 0 {
			joined = append(joined, d)
		} else {
			joined[i].Subject += ", " + d.Subject
		}
	}
	return joined
}

func showAttempt(a contracts.Attempt) string {
	return clip.Line(a.Summary, maxLine) + ": " + clip.Line(a.Why, maxLine)
}

func showInFull(r contracts.Residual) string {
	return headingOf(r) + "\n  " + strings.ReplaceAll(r.Message, "\n", "\n  ")
}

func showInBrief(r contracts.Residual) string {
	return headingOf(r) + ": " + clip.Line(r.Message, maxLine)
}

func headingOf(r contracts.Residual) string {
	if r.Line > 0 {
		return fmt.Sprintf("[%s] %s (%s:%d)", r.Class, r.Subject, r.Path, r.Line)
	}
	return fmt.Sprintf("[%s] %s", r.Class, r.Subject)
}

// list returns a Markdown list under a heading, or "" if there are no items.
func list[T any](heading string, items []T, show func(T) string) string {
	var lines []string
	for _, item := range items {
		lines = append(lines, "- "+show(item))
	}
	if len(lines) == 0 {
		return ""
	}
	return heading + strings.Join(lines, "\n")
}

// List returns a list in Markdown, or "".
func List(items []string) string { return list("", items, func(item string) string { return item }) }

// Sources returns each text under the name by which it is quoted.
func Sources(sources []contracts.Source) string {
	var parts []string
	for _, s := range sources {
		heading := "Source " + s.Name
		if s.Asked != "" {
			heading += fmt.Sprintf(", the user's answer to %q", s.Asked)
		}
		parts = append(parts, heading+":\n"+cmp.Or(s.Text, "[nothing]"))
	}
	return strings.Join(parts, "\n\n")
}
