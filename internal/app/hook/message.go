package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/internal/redact"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

// A message names a few problems, each with a little of its output. Claude Code takes 10,000 characters at most.
const (
	fewProblems = 6
	maxHeading  = 300
	maxOutput   = 700
	maxMessage  = 8000
)

// plain makes some text safe to show, and short enough.
func plain(text string) string { return clip.Middle(view.Inert(redact.Text(text)), maxMessage) }

// mend tells the agent what it has broken. It leaves out the changed tests that are the user's to decide on.
func (v voice) mend(r contracts.Result, referred []string) string {
	r.Vetoes = lists.Without(r.Vetoes, func(veto contracts.Veto) bool {
		return veto.Kind != contracts.Regression && slices.Contains(referred, veto.Subject)
	})
	return plain("Pawl ran the project's checks on your changes, and the work is not done:\n\n" +
		list(problemsOf(r), true) + "\n\n" +
		"Mend the code. Do not skip, delete or loosen a test to make it pass. " +
		"If the task calls for this, or you cannot mend it, tell the user so.")
}

// restore asks the agent to put back what some tests used to check.
func (v voice) restore(weakenings []contracts.Veto) string {
	return plain("Pawl found that the tests now check less than they did:\n\n" +
		list(problemsOf(contracts.Result{Vetoes: weakenings}), true) + "\n\n" +
		"Put back what they checked, and make that pass. " +
		"If the task calls for this change, keep it and tell the user why. They will be asked to approve it.")
}

func (v voice) letGo(r contracts.Result) string {
	return plain(fmt.Sprintf("Pawl let %s stop, but its work does not pass:\n%s\nFor all of it, run %s show %s",
		v.agent.Title, list(problemsOf(r), false), v.program, r.ID))
}

func (v voice) needsApproval(r contracts.Result) string {
	return plain(fmt.Sprintf("Pawl: the work passes only with changes to tests, which need your approval:\n%s\n"+
		"Read the old and the new with %s show %s, and accept them with %[2]s approve %[3]s", list(problemsOf(r), false), v.program, r.ID))
}

func (v voice) noVerdict(r contracts.Result) string {
	const words = "Pawl could not judge this work, so nothing shows that it is sound. Goal %s is %s: %s"
	return plain(fmt.Sprintf(words, r.ID, r.Outcome, r.Detail))
}

func (v voice) stillJudging(id string) string {
	return fmt.Sprintf("Pawl: the work is still being judged, and the answer will be ready the next time that %s stops. "+
		"To wait for it, run %s watch %s", v.agent.Title, v.program, id)
}

// doubts returns what the user should look at in a change that passes, or "".
func (v voice) doubts(r contracts.Result) string {
	if len(r.Unconfirmed) == 0 {
		return ""
	}
	var found []problem
	for _, doubt := range r.Unconfirmed {
		found = append(found, problem{heading: doubt})
	}
	return plain("Pawl: the checks pass, and these places deserve a look:\n" + list(found, false))
}

// problem is one thing to mend, with what its check printed.
type problem struct{ heading, output string }

// problemsOf returns a result's vetoes, and then its other new failures. There is always at least one.
func problemsOf(r contracts.Result) (found []problem) {
	failures := r.Obstacles
	if len(failures) == 0 && r.Certificate != nil {
		failures = r.Certificate.Residuals
	}
	failures = lists.Without(failures, func(f contracts.Residual) bool { return f.Tolerated })
	for _, cause := range view.Causes(r.Vetoes) {
		veto, _ := lists.Find(r.Vetoes, func(v contracts.Veto) bool { return v.Subject == cause.Subjects[0] })
		failure, _ := lists.Find(failures, func(f contracts.Residual) bool { return f.Subject == veto.Subject })
		subjects := withPlace(veto.Subject, veto.Path, veto.Line)
		if len(cause.Subjects) > 1 {
			subjects += fmt.Sprintf(" and %d more, such as %s", len(cause.Subjects)-1, cause.Subjects[1])
		}
		found = append(found, problem{heading: subjects + ": " + cause.Detail, output: failure.Message})
	}
	for _, f := range failures {
		if !slices.ContainsFunc(r.Vetoes, func(v contracts.Veto) bool { return v.Subject == f.Subject }) {
			heading := withPlace(f.Subject, f.Path, f.Line) + ": " + f.Sensor + " reports this, and did not before"
			found = append(found, problem{heading: heading, output: f.Message})
		}
	}
	if len(found) == 0 {
		return []problem{{heading: r.Detail}}
	}
	return found
}

func withPlace(subject, path string, line int) string {
	if path == "" || line == 0 {
		return subject
	}
	return fmt.Sprintf("%s (%s:%d)", subject, path, line)
}

// list shows the first few problems. What a check printed is set off, so that no line of it can pass for Pawl's.
func list(problems []problem, withOutput bool) string {
	var lines []string
	for _, p := range lists.First(problems, fewProblems) {
		lines = append(lines, "- "+clip.Line(p.heading, maxHeading))
		if !withOutput {
			continue
		}
		for line := range strings.Lines(clip.Middle(strings.TrimSpace(p.output), maxOutput)) {
			lines = append(lines, "  | "+strings.TrimSuffix(line, "\n"))
		}
	}
	if len(problems) > fewProblems {
		lines = append(lines, fmt.Sprintf("- and %d more", len(problems)-fewProblems))
	}
	return strings.Join(lines, "\n")
}
