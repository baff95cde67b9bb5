package core

import (
	"fmt"
	"strings"

	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// A model whose submission passes with changed lines that no test runs is told so, once. That is an offer and no rejection,
// so nothing may be lost by it. The pass becomes the goal's Fallback, and whatever would end the goal with less ends it with that.

// maxUntested bounds the list of places that the model is shown.
const maxUntested = 4000

// shouldTellOfUntested reports whether a pass has lines that no test runs, and its author is a model that can afford to hear of it.
func (s State) shouldTellOfUntested(at contracts.Place, passed Checkpoint) bool {
	share := s.share(at)
	hasMoney := share.cost > 0 || s.Terms.Limits.MaxCost == 0
	canReply := share.turns > 0 && share.tokens > 0 && hasMoney && s.Time.Before(s.Deadline)
	// A person who has approved the change has seen all of it, and expects no more work.
	return s.branch(at).Actuator == contracts.Model && s.Approved == "" && len(missedLines(passed)) > 0 && canReply
}

func missedLines(passed Checkpoint) []contracts.FileLines {
	account := passed.Decision.Account
	if account == nil || account.Coverage == nil {
		return nil
	}
	return account.Coverage.Missed
}

// describeLines returns a line of text for each file, such as "tax.py: 4, 7-9".
func describeLines(files []contracts.FileLines) string {
	var described []string
	for _, file := range files {
		var runs []string
		for first := 0; first < len(file.Lines); {
			last := first
			for last+1 < len(file.Lines) && file.Lines[last+1] == file.Lines[last]+1 {
				last++
			}
			run := fmt.Sprint(file.Lines[first])
			if last > first {
				run += fmt.Sprint("-", file.Lines[last])
			}
			runs = append(runs, run)
			first = last + 1
		}
		described = append(described, file.Path+": "+strings.Join(runs, ", "))
	}
	return clip.Middle(strings.Join(described, "\n"), maxUntested)
}

// afterSecondPass ends the goal with the later of two passes, unless that has lost the proof or the whole change.
func (d *decider) afterSecondPass(second Checkpoint) {
	first := d.Fallback.Decision.Outcome
	outcome := second.Decision.Outcome
	if outcome != first && outcome != contracts.Verified {
		d.restoreFallback()
	}
	d.passInTime()
}

// canFallBack reports whether a tree has passed, and the goal has yet to start ending with it.
func (s State) canFallBack() bool { return s.Fallback != nil && !s.isFinishing() }

// fallBack drops the work since the model was told, and ends the goal as it would have ended then.
func (d *decider) fallBack() {
	d.restoreFallback()
	d.passInTime()
}

// restoreFallback repeats the gate's decision on the earlier pass, so that the result says nothing of later candidates.
func (d *decider) restoreFallback() {
	if d.Result.Question != nil {
		d.closeQuestion(contracts.Expire, "")
	}
	at := mainLine(d.Steps[0].ID)
	earlier := *d.Fallback
	again := contracts.Offered{Purpose: contracts.ForGate, Candidate: earlier.Snapshot, Summary: earlier.Summary, Again: true}
	again.By = contracts.Model
	d.emit(contracts.Event{Place: at, Offered: &again})
	d.emit(contracts.Event{Place: at, Judged: &earlier.Decision})
}

// passInTime completes the goal. A confirmation and a push get the time that they would have had after the first pass.
func (d *decider) passInTime() {
	deadline := d.now.Add(d.Fallback.TimeLeft)
	if (d.Terms.Confirm || d.Terms.Push != "") && deadline.After(d.Deadline) {
		d.setDeadline(deadline)
	}
	d.pass()
}
