package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/pawl-dev/pawl/internal/goal/journal"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Words are something that a model or an outside agent wrote. They are evidence of nothing, so they are shown only with their author.
type Words struct {
	// Text is inert, and may have several lines. It is empty if there are no such words.
	Text string
	// Whose is a phrase such as "the model's own words".
	Whose string
}

// Caption says, as a heading would, whose the words are and what they are worth.
func (w Words) Caption() string { return "In " + w.Whose + ", which nothing has checked" }

// Explanation returns a result's summary, unless that is in Pawl's words, which the story has told.
func Explanation(r contracts.Result) Words {
	return Words{Text: strings.TrimSpace(Inert(journal.OwnWords(r))), Whose: journal.Whose(r.SummaryBy)}
}

// Reasons returns why an actuator says that tests must change, while its goal waits for a person to approve that.
func Reasons(r contracts.Result) Words {
	if r.Question == nil {
		return Words{}
	}
	lines := each(r.Question.Declared, func(d contracts.DeclaredChange) string { return oneLine(d.Test + ": " + d.Why) })
	return Words{Text: strings.Join(lines, "\n"), Whose: journal.Whose(r.SummaryBy)}
}

// words shows all of some words, however long, since a warning may be anywhere in them. No line of them can pass for one of Pawl's.
func (p *page) words(label string, w Words) {
	if w.Text == "" {
		return
	}
	lines := []string{p.paint(faint, w.Caption()+":")}
	for line := range strings.SplitSeq(w.Text, "\n") {
		lines = append(lines, strings.TrimRight("> "+line, " "))
	}
	p.row(label, lines...)
}

// TargetsLine says which of the base's failures a goal is about, and who chose them. It returns "" if no targets were settled.
func TargetsLine(t *contracts.Targets) string {
	if t == nil {
		return ""
	}
	which := oneLine(strings.Join(t.Patterns, ", "))
	switch which {
	case "":
		which = "none of the base's failures"
	case "*":
		which = "all of the base's failures"
	}
	choosers := map[contracts.Chooser]string{
		contracts.ChosenByUser:    "named with --target",
		contracts.ChosenByModel:   "chosen by the model before any work",
		contracts.ChosenByDefault: "the model gave no valid choice",
	}
	return fmt.Sprintf("%s (%s)", which, choosers[t.By])
}

// OutageLine says what a goal waits for while its provider has a fault. It returns "" if there is no such wait.
func OutageLine(d *contracts.Deferred) string {
	if d == nil || d.Until.IsZero() {
		return ""
	}
	return fmt.Sprintf("Waiting for the provider, and trying again at %s: %s", d.Until.Local().Format(time.TimeOnly), reason(d.Cause))
}
