package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// Report says how a result is shown.
type Report struct {
	// Program is how the user starts Pawl.
	Program string
	// Full shows every entry of each list, and not only the first few.
	Full bool
	// Stalled says that the goal has not ended and nothing runs it.
	Stalled bool
	// Applied says that the patch has just been written into the workspace.
	Applied bool
	// Delivered says where else the patch has just gone.
	Delivered []string
}

const (
	fewEntries = 8
	fewLines   = 6
	labelWidth = 10
)

var tones = map[contracts.Outcome]tone{
	contracts.Verified: good, contracts.Unproven: doubtful, contracts.Partial: doubtful, contracts.Rejected: bad, contracts.Errored: bad,
}

// page is a result being written.
type page struct {
	Screen
	Report
	r contracts.Result
	// cut says that something was left out.
	cut bool
}

// Result says what became of a goal: what changed, what proves it, and what to type next.
func (s Screen) Result(r contracts.Result, report Report) {
	p := &page{Screen: s, Report: report, r: r}
	fmt.Fprintf(s, "%s  %s  %s\n", s.paint(tones[r.Outcome], standing(r, report.Stalled)), r.ID, clip.Line(Inert(r.Goal), 200))
	if r.Detail != "" {
		fmt.Fprintln(s, Inert(r.Detail))
	}
	fmt.Fprintln(s)
	if r.World != nil {
		p.world(*r.World)
	}
	if q := r.Question; q != nil && q.Expires.IsZero() {
		p.rows("Question", Inert(q.Text))
	} else if q != nil {
		p.rows("Question", Inert(q.Text), p.paint(faint, "until "+q.Expires.Local().Format(time.DateTime)))
	}
	p.names("Changed", r.Files, "files")
	p.names("Fixed", r.Fixed, "fixed")
	p.names("Witnesses", r.Witnesses, "witnesses")
	p.names("To confirm", r.Unconfirmed, "unconfirmed")
	p.names("Flaky", r.Flaky, "flaky")
	p.names("Tolerated", r.ToleratedLines(), "tolerances")
	p.names("Unmeasured", r.UnmeasuredLines(), "unmeasured")
	p.names("Frozen", r.Frozen, "frozen")
	p.names("Depends", r.Dependencies, "dependencies")
	p.names("Waived", r.Waivers, "waivers")
	p.names("Responses", r.Responses, "")
	p.list("Branches", each(r.Searches, search), 0)
	p.list("Vetoes", each(r.Vetoes, func(v contracts.Veto) string { return oneLine(fmt.Sprintf("%s: %s: %s", v.Kind, v.Subject, v.Detail)) }), 0)
	p.list("Last try", each(r.Obstacles, p.residual), 0)
	if r.Certificate != nil {
		p.certificate(*r.Certificate)
	}
	p.figures()
	if p.Full {
		p.origins()
	}
	p.names("Notes", r.Notes, "notes")
	p.rows("Delivered", each(report.Delivered, oneLine)...)
	if r.Pushed != nil {
		p.rows("Push", pushed(r.Pushed))
	}
	p.rows("Next", p.next()...)
}

func pushed(p *contracts.Pushed) string {
	switch {
	case p == nil:
		return ""
	case p.Error != "":
		return oneLine("not pushed to " + p.Branch + ": " + p.Error)
	default:
		return oneLine(fmt.Sprintf("pushed to %s as %.12s", p.Branch, p.Commit))
	}
}

func standing(r contracts.Result, stalled bool) string {
	switch {
	case stalled:
		return string(r.Outcome) + " (interrupted)"
	case r.Reason != "":
		return fmt.Sprintf("%s (%s)", r.Outcome, r.Reason)
	default:
		return string(r.Outcome)
	}
}

func (p *page) certificate(c contracts.Certificate) {
	targets := lists.Without(c.Residuals, func(r contracts.Residual) bool { return r.Tolerated })
	p.list("Remaining", each(targets, p.residual), p.r.Omitted["residuals"])
	p.list("Tried", each(c.Attempts, func(a contracts.Attempt) string { return oneLine(fmt.Sprintf("%s: %s", a.Actuator, a.Why)) }), 0)
	p.list("Try", each(c.Directions, func(d contracts.Direction) string { return oneLine(d.Subject + ": " + d.Instruction) }), 0)
	if b := c.Budgets; p.Full || p.r.Reason == contracts.ReasonBudget {
		p.rows("Budgets", fmt.Sprintf("%d of %d rejections, %d of %d turns, %d of %d tokens, %d of %d seconds",
			b.Rejections.Used, b.Rejections.Limit, b.Turns.Used, b.Turns.Limit, b.Tokens.Used, b.Tokens.Limit, b.Seconds.Used, b.Seconds.Limit))
	}
}

func (p *page) residual(r contracts.Residual) string {
	head := r.Class + " " + r.Subject
	if r.Line > 0 && r.Path == r.Subject {
		head += fmt.Sprint(":", r.Line)
	}
	lines := strings.Split(Inert(r.Message), "\n")
	if len(lines) > fewLines && !p.Full {
		lines = append(lines[:fewLines], "…")
		p.cut = true
	}
	return oneLine(head) + "\n  " + strings.Join(lines, "\n  ")
}

func (p *page) figures() {
	r := p.r
	if r.World != nil && r.Sandbox == "" {
		r.Energy.Curve = nil
	}
	if r.Drift != nil {
		p.rows("Drift", fmt.Sprintf("%.3g from what was proposed, against a claimed bound of %g", r.Drift.Distance, r.Drift.Bound))
	}
	if energy := curve(r.Energy.Curve); energy != "" && r.Certificate != nil && len(r.Certificate.Components) > 0 {
		components := r.Certificate.Components
		parts := each(slices.Sorted(maps.Keys(components)), func(name string) string { return name + " " + number(components[name]) })
		p.rows("Energy", energy+" ("+strings.Join(parts, ", ")+")")
	} else if energy != "" {
		p.rows("Energy", energy)
	}
	if r.Tests != (contracts.TestCounts{}) && len(r.Files) > 0 {
		p.rows("Tests", Tally(r.Tests.Before)+" → "+Tally(r.Tests.After))
	} else if r.Tests != (contracts.TestCounts{}) {
		p.rows("Tests", Tally(r.Tests.Before))
	}
	spent := spend(r.Usage)
	if !r.Ended.IsZero() {
		spent += ", " + Took(r.Ended.Sub(r.Started))
	}
	p.rows("Spent", spent)
	if r.Sandbox != "" {
		p.rows("Sandbox", r.Sandbox)
	}
}

// origins says under what terms the goal ran.
func (p *page) origins() {
	r := p.r
	if c := r.Claims; c != nil {
		claim := func(c contracts.Claim) string { return oneLine(cmp.Or(c.Claimed, "not claimed: "+c.NotClaimed)) }
		p.rows("Domain", fmt.Sprintf("%s, version %d", r.Domain, r.DomainVersion), "stability: "+claim(c.Stability), "barrier: "+claim(c.Barrier))
	}
	if place := cmp.Or(r.Workspace.Git, r.Workspace.Path); place != "" {
		p.rows("Workspace", oneLine(place+" "+r.Workspace.Commit))
	}
	if r.Head != "" {
		p.rows("Chain", string(r.Head))
	}
	if r.Signature != nil {
		p.rows("Signed by", oneLine(r.Signature.Key))
	}
}

func (p *page) next() (commands []string) {
	offer := func(when bool, verb, purpose string) {
		if when {
			commands = append(commands, fmt.Sprintf("%s %-7s %s  %s", p.Program, verb, p.r.ID, p.paint(faint, "# "+purpose)))
		}
	}
	patch := p.r.Delivered != nil
	open := p.r.Ended.IsZero()
	if q := p.r.Question; q != nil {
		offer(q.Change != nil, "diff", "read the change")
		offer(q.Kind == contracts.ApprovePlan, "plan", "print it, to edit for approve --plan-file")
		offer(q.Takes(contracts.Approve), "approve", "allow it, and go on")
		offer(q.Takes(contracts.Tell), "answer", "put your answer after the id")
		offer(true, "reject", "refuse it, and go on")
	}
	commands = append(commands, p.nextSteps()...)
	offer(!p.r.Until.IsZero() && !p.Stalled, "resume", "go on once the timer is due, or at once with --stay")
	offer(p.Stalled, "resume", "go on from where it stopped")
	offer(open, "cancel", "end it")
	offer(patch, "diff", "read the patch")
	// A goal with a ref judged commits, which the repository already has.
	offer(patch && !p.Applied && (p.r.Workspace.Ref == "" || p.r.Workspace.Git != ""), "apply", "write it into the workspace")
	offer(p.Applied, "undo", "take it back")
	offer(!p.Full && !open && (p.cut || !patch), "show", "the whole result")
	return commands
}

func (p *page) names(label string, names []string, key string) {
	p.list(label, each(names, oneLine), p.r.Omitted[key])
}

func (p *page) list(label string, entries []string, omitted int) {
	if len(entries) > fewEntries && !p.Full {
		entries, omitted, p.cut = entries[:fewEntries], omitted+len(entries)-fewEntries, true
	}
	if omitted > 0 {
		entries = append(entries, fmt.Sprint("and ", omitted, " more"))
	}
	p.rows(label, entries...)
}

func (p *page) rows(label string, entries ...string) {
	if len(entries) > 0 {
		text := strings.ReplaceAll(strings.Join(entries, "\n"), "\n", "\n"+strings.Repeat(" ", labelWidth+1))
		fmt.Fprintln(p, p.paint(strong, fmt.Sprintf("%-*s", labelWidth, label)), text)
	}
}

func each[T any](list []T, show func(T) string) []string {
	shown := make([]string, len(list))
	for i, entry := range list {
		shown[i] = show(entry)
	}
	return shown
}
