package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Proposal shows what a person is asked to approve.
func (s Screen) Proposal(r contracts.Result) {
	p := &page{Screen: s, Report: Report{Full: true}, result: r}
	p.proposal(*r.World)
}

// Unless a report is full, a plan with more steps than this shows only its first unfinished ones.
const fewSteps = 30

// stateWidth is the width of the column before a step's id, which holds its state or what a patch does to it.
const stateWidth = len(contracts.StepCompleted)

var stepTones = map[contracts.StepState]tone{
	contracts.StepCompleted: good,
	contracts.StepFailed:    bad,
	contracts.StepPaused:    doubtful,
	contracts.StepBlocked:   faint,
	contracts.StepSkipped:   faint,
}

// world shows a goal's plan as it stands, and any change to it that is proposed.
func (p *page) world(w contracts.World) {
	p.steps(w.Steps)
	p.criticalPath(w)
	var resources []string
	for _, name := range slices.Sorted(maps.Keys(w.Resources)) {
		resource := w.Resources[name]
		resources = append(resources, fmt.Sprintf("%s: %d of %d in use", name, resource.Used, resource.Capacity))
	}
	p.names("Resources", resources, 0)
	p.names("Rules", w.Constraints, 0)
	if p.Full {
		p.names("Events", each(w.Observations, observationLine), 0)
	}
	p.names("Replans", each(w.Replans, replanLine), 0)
	p.proposal(w)
}

func (p *page) steps(all []contracts.LiveStep) {
	shown := all
	if len(all) > fewSteps && !p.Full {
		unfinished := lists.Without(all, func(step contracts.LiveStep) bool { return step.State.Final() })
		shown = lists.First(unfinished, fewSteps)
		p.cut = true
	}
	idWidth := 0
	for _, step := range shown {
		idWidth = max(idWidth, len(step.ID))
	}
	var entries []string
	for _, step := range shown {
		state := p.paint(stepTones[step.State], stateColumn(string(step.State)))
		entries = append(entries, state+" "+p.stepLines(step, idWidth, p.Full))
	}
	if len(shown) < len(all) {
		entries = append(entries, andMore(len(all)-len(shown)))
	}
	p.row("Plan", entries...)
}

func stateColumn(text string) string { return fmt.Sprintf("%-*s", stateWidth, text) }

func observationLine(o contracts.Observation) string { return o.ID + " " + string(o.Event) }

// replanLine gives the cause of a replan that made a new version, and for any other the reason why it did not.
func replanLine(r contracts.Replan) string {
	if r.Version > 0 {
		return fmt.Sprintf("version %d: %s", r.Version, clip.Line(r.Cause.Text, 200))
	}
	why := clip.Line(r.Why, 300)
	if cause := cmp.Or(r.Cause.Event, r.Cause.Step); cause != "" {
		return cause + ": " + why
	}
	return why
}

// stepLines describes a step, to follow its state column. In full, that includes its detail and the quotes that it rests on.
func (p *page) stepLines(step contracts.LiveStep, idWidth int, inFull bool) string {
	facts := p.paint(faint, oneLine("("+strings.Join(factsOf(step), "; ")+")"))
	title := strings.TrimSpace(oneLine(step.Title) + " " + facts)
	lines := []string{fmt.Sprintf("%-*s  %s", idWidth, oneLine(step.ID), title)}
	if step.Note != "" {
		lines = append(lines, oneLine(step.Note))
	}
	if step.Output != "" {
		lines = append(lines, oneLine(string(step.Output)))
	}
	if inFull {
		if step.Detail != "" {
			lines = append(lines, oneLine(step.Detail))
		}
		for _, ref := range step.Refs {
			lines = append(lines, p.paint(faint, oneLine(fmt.Sprintf("%s: “%s”", ref.Source, ref.Quote))))
		}
	}
	underTitle := strings.Repeat(" ", stateWidth+1+idWidth+2)
	return strings.Join(lines, "\n"+underTitle)
}

// factsOf says who does a step, how long it takes, and what it waits for, writes and uses.
func factsOf(step contracts.LiveStep) []string {
	var wait contracts.Wait
	if step.Wait != nil {
		wait = *step.Wait
	}
	facts := []string{string(step.Executor)}
	if length := plan.Length(step.Step); length > 0 {
		facts = append(facts, shortDuration(length))
	}
	if due := cmp.Or(step.Due, wait.Until); !due.IsZero() {
		facts = append(facts, "until "+due.Local().Format(time.DateTime))
	}
	if wait.Event != "" {
		facts = append(facts, "for the event "+wait.Event)
	}
	if len(step.After) > 0 {
		facts = append(facts, "after "+strings.Join(step.After, ", "))
	}
	if len(step.Writes) > 0 {
		facts = append(facts, "writes "+strings.Join(step.Writes, ", "))
	}
	if len(step.Resources) > 0 {
		facts = append(facts, "needs "+strings.Join(slices.Sorted(maps.Keys(step.Resources)), ", "))
	}
	if step.Capability != "" {
		facts = append(facts, strings.TrimSpace("uses "+step.Capability+" "+string(step.Input)))
	}
	return facts
}

// shortDuration leaves out the zeros at a duration's end, as in "2h" for 2h0m0s.
func shortDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func (p *page) criticalPath(w contracts.World) {
	if len(w.CriticalPath) == 0 || !p.result.Ended.IsZero() {
		return
	}
	lengths := map[string]time.Duration{}
	for _, step := range w.Steps {
		lengths[step.ID] = plan.Length(step.Step)
	}
	var total time.Duration
	for _, id := range w.CriticalPath {
		total += lengths[id]
	}
	path := "path: " + clip.Line(strings.Join(w.CriticalPath, " → "), 400)
	if total > 0 {
		path += " (" + shortDuration(total) + ")"
	}
	p.row("Critical", path)
}

// proposal shows the plan or the patch that waits for a person, after how the request was read.
func (p *page) proposal(w contracts.World) {
	proposal := w.Proposal
	isWholePlan := proposal != nil && proposal.Plan != nil
	if w.Interpretation != "" && (p.Full || isWholePlan) {
		p.row("Read as", Inert(strings.TrimSpace(YAML(w.Interpretation))))
	}
	if proposal == nil || !p.result.Ended.IsZero() {
		return
	}
	label := "Proposed"
	if proposal.Mode == contracts.Suggest {
		label = "Suggested"
	}
	if !isWholePlan {
		p.patch(label, *proposal.Patch)
		return
	}
	// A whole plan is shown as the patch that adds all of it.
	whole := proposal.Plan
	p.patch(label, contracts.PlanPatch{Add: whole.Steps, Resources: whole.Resources, Constraints: whole.Constraints})
	p.criticalPath(plan.Under(w, whole, nil))
}

// patch lists what a patch would do to the plan.
func (p *page) patch(label string, patch contracts.PlanPatch) {
	idWidth := 0
	for _, step := range slices.Concat(patch.Add, patch.Update) {
		idWidth = max(idWidth, len(step.ID))
	}
	var entries []string
	for _, step := range patch.Update {
		entries = append(entries, stateColumn("update")+" "+p.stepLines(contracts.LiveStep{Step: step}, idWidth, true))
	}
	for _, step := range patch.Add {
		entries = append(entries, stateColumn("add")+" "+p.stepLines(contracts.LiveStep{Step: step}, idWidth, true))
	}
	for _, id := range patch.Remove {
		entries = append(entries, stateColumn("remove")+" "+id)
	}
	for _, name := range slices.Sorted(maps.Keys(patch.Resources)) {
		entries = append(entries, oneLine(fmt.Sprintf("capacity %s: %d", name, patch.Resources[name])))
	}
	for _, rule := range patch.Constraints {
		entries = append(entries, stateColumn("rule")+" "+oneLine(rule))
	}
	p.row(label, entries...)
}
