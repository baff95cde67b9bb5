package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// YAML returns a value with the keys that it has in JSON, in their order.
func YAML(value any) string {
	var node yaml.Node
	var text strings.Builder
	data, _ := json.Marshal(value) // it is plain data
	if yaml.Unmarshal(data, &node) != nil {
		return string(data) + "\n"
	}
	var plain func(*yaml.Node)
	plain = func(n *yaml.Node) {
		n.Style = 0
		for _, child := range n.Content {
			plain(child)
		}
	}
	plain(&node)
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	_ = encoder.Encode(&node) // it has just been decoded
	return text.String()
}

// Proposal shows what a person is asked to approve.
func (s Screen) Proposal(r contracts.Result) {
	(&page{Screen: s, Report: Report{Full: true}, r: r}).proposal(*r.World)
}

const fewSteps = 30

var stepTones = map[contracts.StepState]tone{
	contracts.StepCompleted: good, contracts.StepFailed: bad, contracts.StepPaused: doubtful, contracts.StepBlocked: faint, contracts.StepSkipped: faint,
}

func (p *page) world(w contracts.World) {
	steps := w.Steps
	if len(steps) > fewSteps && !p.Full {
		steps = lists.Without(steps, func(step contracts.LiveStep) bool { return step.State.Final() })
		steps = steps[:min(len(steps), fewSteps)]
		p.cut = true
	}
	width := 0
	for _, step := range steps {
		width = max(width, len(step.ID))
	}
	lines := each(steps, func(step contracts.LiveStep) string {
		return p.paint(stepTones[step.State], fmt.Sprintf("%-9s", step.State)) + " " + p.step(step, width, p.Full)
	})
	if left := len(w.Steps) - len(steps); left > 0 {
		lines = append(lines, fmt.Sprint("and ", left, " more"))
	}
	p.rows("Plan", lines...)
	p.criticalPath(w)
	p.names("Resources", each(slices.Sorted(maps.Keys(w.Resources)), func(name string) string {
		return fmt.Sprintf("%s: %d of %d in use", name, w.Resources[name].Used, w.Resources[name].Capacity)
	}), "")
	p.names("Rules", w.Constraints, "")
	if p.Full {
		p.names("Events", each(w.Observations, func(o contracts.Observation) string { return o.ID + " " + string(o.Event) }), "")
	}
	p.names("Replans", each(w.Replans, replan), "")
	p.proposal(w)
}

func replan(r contracts.Replan) string {
	if r.Version > 0 {
		return fmt.Sprintf("version %d: %s", r.Version, clip.Line(r.Cause.Text, 200))
	}
	return strings.TrimPrefix(cmp.Or(r.Cause.Event, r.Cause.Step)+": "+clip.Line(r.Why, 300), ": ")
}

// step shows the quotes too, if asked.
func (p *page) step(step contracts.LiveStep, width int, quotes bool) string {
	facts := []string{string(step.Executor)}
	add := func(when bool, fact string) {
		if when {
			facts = append(facts, fact)
		}
	}
	wait := *cmp.Or(step.Wait, new(contracts.Wait))
	due := cmp.Or(step.Due, wait.Until)
	add(plan.Length(step.Step) > 0, span(plan.Length(step.Step)))
	add(!due.IsZero(), "until "+due.Local().Format(time.DateTime))
	add(wait.Event != "", "for the event "+wait.Event)
	add(len(step.After) > 0, "after "+strings.Join(step.After, ", "))
	add(len(step.Writes) > 0, "writes "+strings.Join(step.Writes, ", "))
	add(len(step.Resources) > 0, "needs "+strings.Join(slices.Sorted(maps.Keys(step.Resources)), ", "))
	add(step.Capability != "", strings.TrimSpace("uses "+step.Capability+" "+string(step.Input)))
	lines := []string{fmt.Sprintf("%-*s  %s", width, oneLine(step.ID), strings.TrimSpace(oneLine(step.Title)+" "+p.paint(faint, oneLine("("+strings.Join(facts, "; ")+")"))))}
	for _, text := range []string{step.Note, string(step.Output)} {
		if text != "" {
			lines = append(lines, oneLine(text))
		}
	}
	if quotes && step.Detail != "" {
		lines = append(lines, oneLine(step.Detail))
	}
	for _, ref := range step.Refs {
		if quotes {
			lines = append(lines, p.paint(faint, oneLine(fmt.Sprintf("%s: “%s”", ref.Source, ref.Quote))))
		}
	}
	return strings.Join(lines, "\n"+strings.Repeat(" ", len("completed ")+width+2))
}

func span(d time.Duration) string {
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
	if len(w.CriticalPath) == 0 || !p.r.Ended.IsZero() {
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
		path += " (" + span(total) + ")"
	}
	p.rows("Critical", path)
}

func (p *page) proposal(w contracts.World) {
	proposal := w.Proposal
	if w.Interpretation != "" && (p.Full || (proposal != nil && proposal.Plan != nil)) {
		p.rows("Read as", Inert(strings.TrimSpace(YAML(w.Interpretation))))
	}
	if proposal == nil || !p.r.Ended.IsZero() {
		return
	}
	patch := proposal.Patch
	label := "Proposed"
	if proposal.Plan != nil {
		patch = &contracts.PlanPatch{Add: proposal.Plan.Steps, Resources: proposal.Plan.Resources, Constraints: proposal.Plan.Constraints}
	}
	if proposal.Mode == contracts.Suggest {
		label = "Suggested"
	}
	width := 0
	for _, step := range slices.Concat(patch.Add, patch.Update) {
		width = max(width, len(step.ID))
	}
	operation := func(name string) func(contracts.Step) string {
		return func(step contracts.Step) string {
			return fmt.Sprintf("%-9s %s", name, p.step(contracts.LiveStep{Step: step}, width, true))
		}
	}
	p.rows(label, slices.Concat(
		each(patch.Update, operation("update")), each(patch.Add, operation("add")), each(patch.Remove, func(id string) string { return "remove    " + id }),
		each(slices.Sorted(maps.Keys(patch.Resources)), func(name string) string { return oneLine(fmt.Sprintf("capacity  %s: %d", name, patch.Resources[name])) }),
		each(patch.Constraints, func(rule string) string { return "rule      " + oneLine(rule) }),
	)...)
	if proposal.Plan != nil {
		p.criticalPath(plan.Under(w, proposal.Plan, nil))
	}
}

func search(s contracts.Search) string {
	lines := each(s.Branches, func(b contracts.BranchResult) string {
		ending := cmp.Or(b.Why, "nothing")
		if b.Verdict != "" {
			ending = fmt.Sprintf("%s, energy %s", b.Verdict, number(b.Energy))
		}
		if b.Branch == s.Winner {
			ending += ", chosen"
		}
		return oneLine(fmt.Sprintf("%s/%s: %s (%s)", s.Step, b.Strategy, clip.Line(ending, 120), spend(b.Usage)))
	})
	if s.Advice != "" {
		lines = append(lines, oneLine("the domain's advice: "+s.Advice))
	}
	return strings.Join(lines, "\n")
}

// nextSteps returns the commands for the first few steps that wait for a person.
func (p *page) nextSteps() (commands []string) {
	for _, step := range cmp.Or(p.r.World, new(contracts.World)).Steps {
		action := "done"
		if step.State == contracts.StepFailed {
			action = "retry"
		}
		open := step.Executor == contracts.ByHuman && step.State != contracts.StepBlocked && !step.State.Final()
		if p.r.Ended.IsZero() && len(commands) < 3 && (open || action == "retry") {
			commands = append(commands, fmt.Sprintf("%s %-7s %s %s %s", p.Program, "step", p.r.ID, step.ID, action))
		}
	}
	return commands
}
