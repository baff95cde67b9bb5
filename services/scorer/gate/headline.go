package gate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
	"github.com/pawl-dev/pawl/services/scorer/gate/rules"
	"github.com/pawl-dev/pawl/services/scorer/gate/survey"
)

// vetoHeadline names the first veto. Only the author of a patch is told what
// to do, because an actuator gets its directions apart from the headline.
func vetoHeadline(g Goal, vetoes []contracts.Veto, approval *contracts.Approval) string {
	first := vetoes[0]
	headline := fmt.Sprintf("Vetoed as %s: %s: %s.", first.Kind, first.Subject, first.Detail)
	if len(vetoes) > 1 {
		headline += fmt.Sprintf(" That is the first of %d vetoes.", len(vetoes))
	}
	switch {
	case !g.isPatch():
	case approval == nil:
		headline += " " + rules.AdviceFor(first.Kind).ToAuthor
	case g.Spec.Options.Approve != "":
		headline += " These are not the changes to tests that --approve " + g.Spec.Options.Approve + " covers. Read them again."
	default:
		headline += " All else passes. If the tests are meant to change, approve that."
	}
	return strings.TrimSpace(headline)
}

// describeTargets counts the targets by kind, and names the first. What the change has brought in comes before what it has left.
func describeTargets(targets []survey.Residual, isOriginal map[string]bool) string {
	isOld := func(r survey.Residual) bool { return isOriginal[r.ID] }
	targets = slices.Concat(lists.Without(targets, isOld), lists.Only(targets, isOld))
	var kinds []string
	counts := map[string]int{}
	for _, r := range targets {
		kind := "new " + r.Noun()
		if isOld(r) {
			kind = "remaining " + r.Noun()
		}
		if counts[kind] == 0 {
			kinds = append(kinds, kind)
		}
		counts[kind]++
	}
	for i, kind := range kinds {
		kinds[i] = plural(counts[kind], kind, kind+"s")
	}
	first := targets[0]
	if len(targets) == 1 {
		return fmt.Sprintf("%s%s: %s", kinds[0], first.Place(), first.Cause())
	}
	return fmt.Sprintf("%s. The first is%s: %s", strings.Join(kinds, ", "), strings.TrimPrefix(first.Place(), ","), first.Cause())
}

// passHeadline says what a hard pass amounts to. It claims that nothing broke only if everything was measured.
func passHeadline(found contracts.Findings) string {
	var sentences []string
	switch {
	case len(found.Unconfirmed) > 0:
		sentences = append(sentences, "The checks pass, but the change asserts what none of them can confirm.")
	case len(found.Fixed)+len(found.Witnesses) > 0:
		// The proof speaks for itself.
	case len(found.Unmeasured) > 0:
		sentences = append(sentences, "No check found a new fault, and none shows that the change does anything.")
	case found.Coverage != nil && found.Coverage.Changed > 0 && found.Coverage.Run == found.Coverage.Changed:
		sentences = append(sentences, "Nothing broke, and passing tests ran every changed line. No test shows a change of behaviour.")
	default:
		sentences = append(sentences, "Nothing broke, but no check or test shows that the change does anything.")
	}
	if len(found.Unmeasured) > 0 {
		subject := found.Unmeasured[0].Subject + " was"
		if others := len(found.Unmeasured) + found.Omitted["unmeasured"] - 1; others > 0 {
			subject = fmt.Sprintf("%s and %d more were", found.Unmeasured[0].Subject, others)
		}
		sentences = append(sentences, subject+" not measured.")
	}
	return strings.Join(sentences, " ")
}

// summarise sums up the tolerated residuals: one entry for each check and kind, with its commonest cause.
func summarise(tolerated []survey.Residual) (summary []contracts.Tolerance) {
	type group struct{ check, kind string }
	var order []group
	members := map[group][]survey.Residual{}
	for _, r := range tolerated {
		g := group{r.Sensor, r.Noun()}
		if members[g] == nil {
			order = append(order, g)
		}
		members[g] = append(members[g], r)
	}
	for _, g := range order {
		example := commonest(members[g])
		summary = append(summary, contracts.Tolerance{
			Check:   g.check,
			Kind:    g.kind,
			Count:   len(members[g]),
			Example: clip.Line(example.Subject, survey.MaxSubject),
			Cause:   example.Cause(),
		})
	}
	return summary
}

// commonest returns the first of the residuals that have the commonest cause.
func commonest(residuals []survey.Residual) survey.Residual {
	causes := make([]string, len(residuals))
	counts := map[string]int{}
	for i, r := range residuals {
		causes[i] = r.Cause()
		counts[causes[i]]++
	}
	best := 0
	for i := range residuals {
		if counts[causes[i]] > counts[causes[best]] {
			best = i
		}
	}
	return residuals[best]
}

// sentence ends some text with a full stop, unless it has one.
func sentence(text string) string { return strings.TrimSuffix(text, ".") + "." }

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprint(n, " ", many)
}
