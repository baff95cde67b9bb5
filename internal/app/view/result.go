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
	// HasDraft says that the goal has a last draft which it does not deliver, even if its result names none.
	HasDraft bool
	// IsOnCluster says that someone else sets the goal's limits.
	IsOnCluster bool
}

var outcomeTones = map[contracts.Outcome]tone{
	contracts.Verified: good,
	contracts.Unproven: doubtful,
	contracts.Partial:  doubtful,
	contracts.Rejected: bad,
	contracts.Errored:  bad,
}

// Result says what became of a goal: what changed, what proves it, and what to type next.
func (s Screen) Result(r contracts.Result, report Report) {
	p := &page{Screen: s, Report: report, result: r}
	p.headline()
	if r.World != nil {
		p.world(*r.World)
	}
	if r.Question != nil {
		p.question(*r.Question)
	}
	if outage := OutageLine(r.Outage); outage != "" {
		p.row("Provider", outage)
	}
	p.findings()
	if r.Certificate != nil {
		p.certificate(*r.Certificate)
	}
	p.figures()
	if p.Full {
		p.origins()
	}
	p.names("Notes", r.Notes, r.Omitted["notes"])
	p.row("Delivered", each(report.Delivered, oneLine)...)
	if r.Pushed != nil {
		p.row("Push", pushed(r.Pushed))
	}
	p.row("Next", p.nextCommands()...)
}

// Unfinished writes only what can be done with a goal's unfinished work, for when the result itself is written for a program.
func (s Screen) Unfinished(r contracts.Result, report Report) {
	p := &page{Screen: s, Report: report, result: r}
	p.row("Next", p.unfinishedCommands()...)
}

// Review writes what a person must weigh before they approve changes to tests, but for the patch.
func (s Screen) Review(r contracts.Result) {
	p := &page{Screen: s, Report: Report{Full: true}, result: r}
	p.words("Summary", Explanation(r))
	p.approval()
}

func (p *page) headline() {
	r := p.result
	outcome := p.paint(outcomeTones[r.Outcome], outcomeOf(r, p.Stalled))
	fmt.Fprintf(p, "%s  %s  %s\n", outcome, r.ID, clip.Line(Inert(r.Goal), 200))
	if r.Detail != "" {
		fmt.Fprintln(p, Inert(r.Detail))
	}
	fmt.Fprintln(p)
}

func (p *page) question(q contracts.Question) {
	lines := []string{Inert(q.Text)}
	if !q.Expires.IsZero() {
		lines = append(lines, p.paint(faint, "until "+q.Expires.Local().Format(time.DateTime)))
	}
	p.row("Question", lines...)
}

// findings shows what the change does, and what stood in its way.
func (p *page) findings() {
	r := p.result
	if r.Continues != "" {
		p.row("Continues", oneLine(r.Continues))
	}
	p.words("Summary", Explanation(r))
	if r.Targets != nil {
		p.row("Targets", TargetsLine(r.Targets))
	}
	p.names("Changed", r.Files, r.Omitted["files"])
	p.names("Fixed", r.Fixed, r.Omitted["fixed"])
	p.names("Witnesses", r.Witnesses, r.Omitted["witnesses"])
	p.coverage()
	p.names("To confirm", r.Unconfirmed, r.Omitted["unconfirmed"])
	p.names("Flaky", r.Flaky, r.Omitted["flaky"])
	p.names("Tolerated", r.ToleratedLines(), r.Omitted["tolerances"])
	p.names("Unmeasured", r.UnmeasuredLines(), r.Omitted["unmeasured"])
	p.names("Frozen", r.Frozen, r.Omitted["frozen"])
	p.names("Depends", r.Dependencies, r.Omitted["dependencies"])
	p.names("Waived", r.Waivers, r.Omitted["waivers"])
	p.names("Responses", r.Responses, 0)
	p.names("Remarks", each(r.Remarks, remarkLine), 0)
	p.list("Branches", each(r.Searches, searchLines), 0)
	// The vetoes of a goal that waits for an approval only repeat that, and would read as a rejection.
	if !AwaitsApproval(r) {
		p.vetoes()
	}
	p.approval()
	p.residuals("Last try", r.Obstacles, 0)
}

func remarkLine(r contracts.Remark) string {
	return fmt.Sprintf("%s: %s “%s”", r.Act, r.About, r.Text)
}

// searchLines says how each branch of a stuck step ended.
func searchLines(s contracts.Search) string {
	var lines []string
	for _, b := range s.Branches {
		ending := cmp.Or(b.Why, "nothing")
		if b.Verdict != "" {
			ending = fmt.Sprintf("%s, energy %s", b.Verdict, number(b.Energy))
		}
		if b.Branch == s.Winner {
			ending += ", chosen"
		}
		lines = append(lines, fmt.Sprintf("%s/%s: %s (%s)", s.Step, b.Strategy, clip.Line(ending, 120), spend(b.Usage)))
	}
	if s.Advice != "" {
		lines = append(lines, "the domain's advice: "+s.Advice)
	}
	return strings.Join(each(lines, oneLine), "\n")
}

// pushed says how a push went, or returns "" if there was none.
func pushed(p *contracts.Pushed) string {
	switch {
	case p == nil:
		return ""
	case p.Error != "" && p.Commit != "":
		return oneLine("pushed to " + p.Branch + ", but no pull request was opened: " + p.Error)
	case p.PullRequest != "" && p.IsDraft:
		return oneLine("pushed to " + p.Branch + ", with the draft pull request " + p.PullRequest)
	case p.PullRequest != "":
		return oneLine("pushed to " + p.Branch + ", with the pull request " + p.PullRequest)
	case p.Error != "":
		return oneLine("not pushed to " + p.Branch + ": " + p.Error)
	default:
		return oneLine(fmt.Sprintf("pushed to %s as %.12s", p.Branch, p.Commit))
	}
}

// outcomeOf returns a goal's outcome, with its reason in brackets.
func outcomeOf(r contracts.Result, stalled bool) string {
	switch {
	case stalled && r.Head == "":
		return string(r.Outcome) + " (not started)"
	case stalled:
		return string(r.Outcome) + " (interrupted)"
	case r.Reason != "":
		return fmt.Sprintf("%s (%s)", r.Outcome, r.Reason)
	default:
		return string(r.Outcome)
	}
}

// certificate shows what is still wrong, what was tried, and what to try next.
func (p *page) certificate(c contracts.Certificate) {
	targets := lists.Without(c.Residuals, func(r contracts.Residual) bool { return r.Tolerated })
	p.residuals("Remaining", targets, p.result.Omitted["residuals"])
	// The headline has all there is to say of a patch.
	if !isOnlyAPatch(p.result) {
		p.names("Tried", each(c.Attempts, attemptLine), 0)
	}
	p.names("Try", each(c.Directions, directionLine), 0)
	if p.Full || p.result.Reason == contracts.ReasonBudget {
		budgets := []string{
			usedOf(c.Budgets.Rejections, "rejections"),
			usedOf(c.Budgets.Turns, "turns"),
			usedOf(c.Budgets.Tokens, "tokens"),
			usedOf(c.Budgets.Seconds, "seconds"),
		}
		p.row("Budgets", strings.Join(budgets, ", "))
	}
}

func attemptLine(a contracts.Attempt) string {
	line := fmt.Sprintf("%s: %s", a.Actuator, a.Why)
	if a.Number == 0 {
		return line
	}
	return fmt.Sprintf("#%d %s", a.Number, line)
}

func directionLine(d contracts.Direction) string { return d.Subject + ": " + d.Instruction }

func usedOf(budget contracts.Spent, unit string) string {
	return fmt.Sprintf("%d of %d %s", budget.Used, budget.Limit, unit)
}

// residuals lists things that are wrong, each with its message under it.
func (p *page) residuals(label string, residuals []contracts.Residual, omitted int) {
	var entries []string
	for _, r := range residuals {
		head := r.Class + " " + r.Subject
		if r.Line > 0 && r.Path == r.Subject {
			head += fmt.Sprint(":", r.Line)
		}
		lines := strings.Split(Inert(r.Message), "\n")
		if len(lines) > fewLines && !p.Full {
			lines = append(lines[:fewLines], "…")
			p.cut = true
		}
		entries = append(entries, oneLine(head)+"\n  "+strings.Join(lines, "\n  "))
	}
	p.list(label, entries, omitted)
}

// figures shows what was measured and what was spent.
func (p *page) figures() {
	r := p.result
	if r.Drift != nil {
		p.row("Drift", fmt.Sprintf("%.3g from what was proposed, against a claimed bound of %g", r.Drift.Distance, r.Drift.Bound))
	}
	// A plan that ran no check has a curve too, which says nothing.
	isUnmeasuredPlan := r.World != nil && r.Sandbox == ""
	if len(r.Energy.Curve) > 0 && !isUnmeasuredPlan {
		energy := curve(r.Energy.Curve)
		if p.Full {
			energy += componentsOf(r.Certificate)
		}
		p.row("Energy", energy)
	}
	if r.Tests != (contracts.TestCounts{}) {
		tests := Tally(r.Tests.Before)
		switch {
		case len(r.Files) > 0:
			tests += " → " + Tally(r.Tests.After)
		case r.Outcome != contracts.NoChange:
			tests += ", before any change"
		}
		p.row("Tests", tests)
	}
	spent := spend(r.Usage)
	if !r.Ended.IsZero() {
		spent += ", " + Took(r.Ended.Sub(r.Started))
	}
	p.row("Spent", spent)
	if r.Sandbox != "" {
		p.row("Sandbox", r.Sandbox)
	}
}

// componentsOf says, in brackets, what the remaining energy is made of. It returns "" if no certificate says so.
func componentsOf(c *contracts.Certificate) string {
	if c == nil || len(c.Components) == 0 {
		return ""
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(c.Components)) {
		parts = append(parts, name+" "+number(c.Components[name]))
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// origins says under what terms the goal ran.
func (p *page) origins() {
	r := p.result
	if c := r.Claims; c != nil {
		domain := fmt.Sprintf("%s, version %d", r.Domain, r.DomainVersion)
		p.row("Domain", domain, "stability: "+claimLine(c.Stability), "barrier: "+claimLine(c.Barrier))
	}
	if place := cmp.Or(r.Workspace.Git, r.Workspace.Path); place != "" {
		p.row("Workspace", oneLine(place+" "+r.Workspace.Commit))
	}
	if r.Head != "" {
		p.row("Chain", string(r.Head))
	}
	if r.Signature != nil {
		p.row("Signed by", oneLine(r.Signature.Key))
	}
}

func claimLine(c contracts.Claim) string {
	return oneLine(cmp.Or(c.Claimed, "not claimed: "+c.NotClaimed))
}
