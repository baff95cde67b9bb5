package dashboard

import (
	"cmp"

	"github.com/pawl-dev/pawl/internal/app/view"
	"github.com/pawl-dev/pawl/pkg/contracts"
)

// Verdict says in one sentence where the goal stands, for someone who knows none of Pawl's words.
func (e entry) Verdict() string {
	switch e.State {
	case ended:
		return verdictOnEnd(e.Result)
	case interrupted:
		return "Interrupted: the process that ran this goal has stopped. Its work so far is kept."
	case notStarted:
		return "Not started: the goal was submitted, and nothing runs it yet."
	case queued:
		return "The goal waits for its turn, and then goes on by itself."
	case expired:
		return "The question expired, which counts as a rejection. The goal is about to go on."
	default:
		return verdictOnOpen(e)
	}
}

func verdictOnOpen(e entry) string {
	switch {
	case e.Need == needsAnswer:
		return "The goal waits for your answer."
	case e.Need == needsApproval:
		return "The goal waits for your approval."
	case e.Need == needsSteps:
		return "The goal waits for you to report on " + counted(len(e.OpenSteps()), "step") + "."
	case e.State == waiting && !e.Until.IsZero():
		return "The goal waits for a timer, and then goes on by itself."
	case e.State == waiting:
		return "The goal waits for an event."
	case e.Outage != nil:
		return "The goal waits for the model's provider to recover."
	default:
		return "The goal is being worked on."
	}
}

func verdictOnEnd(r contracts.Result) string {
	switch {
	case r.CanBeApproved():
		return "The change passes only if you approve its changes to tests."
	case hasFailedPush(r):
		return "The change passed, but it could not be pushed or proposed."
	}
	switch r.Outcome {
	case contracts.Verified:
		return "The change passes the checks, and something that fails without it now passes."
	case contracts.Unproven:
		return verdictOnUnproven(r)
	case contracts.NoChange:
		return "Nothing was changed, and the checks pass as things stand."
	case contracts.Partial:
		return "Some progress was accepted, but the work is not finished. " + shortfallOf(r) + "."
	case contracts.Rejected:
		return "No change was accepted. " + shortfallOf(r) + "."
	case contracts.Cancelled:
		return "The goal was cancelled before it finished."
	default:
		return "An error stopped the goal. " + shortfallOf(r) + "."
	}
}

func verdictOnUnproven(r contracts.Result) string {
	switch {
	case r.World != nil && r.Sandbox == "":
		return "The plan is complete, on the word of those who reported its steps."
	case len(r.Unconfirmed) > 0:
		return "The change passes the checks, but something in it needs your eye."
	default:
		return "The change passes the checks, but nothing proves that it does what was asked."
	}
}

func hasFailedPush(r contracts.Result) bool { return r.Pushed != nil && r.Pushed.Error != "" }

var reasonWords = map[contracts.Reason]string{
	contracts.ReasonVetoed:      "The work was turned down",
	contracts.ReasonNoDescent:   "The attempts stopped making progress",
	contracts.ReasonBudget:      "A budget ran out",
	contracts.ReasonGaveUp:      "The model or the agent gave up",
	contracts.ReasonNoDirection: "Pawl found nothing to try for what is wrong",
	contracts.ReasonNeedsModel:  "The work needs a model, and none was named",
	contracts.ReasonEnvironment: "The project or the machine could not run what was needed",
	contracts.ReasonProvider:    "The model's provider failed",
	contracts.ReasonInvalidGoal: "The goal is not valid as it was submitted",
}

var vetoWords = map[contracts.VetoKind]string{
	contracts.Regression:   "The last attempt made a passing test or check fail",
	contracts.TestLost:     "The last attempt removed or skipped a test",
	contracts.TestChanged:  "The last attempt changed what a test expects",
	contracts.TestWeakened: "The last attempt made a test weaker",
	contracts.Tampering:    "The last attempt tampered with the checks",
	contracts.Barrier:      "The last attempt changed a file that it may not",
	contracts.Objection:    "The reviewing model objected to the last attempt",
}

// shortfallOf says why a goal fell short, as a sentence without its full stop.
func shortfallOf(r contracts.Result) string {
	if r.Reason == contracts.ReasonVetoed && len(r.Vetoes) > 0 {
		return cmp.Or(vetoWords[r.Vetoes[0].Kind], reasonWords[r.Reason])
	}
	return cmp.Or(reasonWords[r.Reason], "It gave no reason")
}

// questionView is a question as it is put to a person.
type questionView struct {
	contracts.Question
	// Call is set if the question is whether a call may run.
	Call *view.HeldCall
	// NeedsPage says that there is more to read than the question before it can be approved: a diff or a plan.
	NeedsPage bool
}

func questionOf(q contracts.Question) questionView {
	v := questionView{Question: q}
	switch q.Kind {
	case contracts.ApproveCall:
		v.Call = view.HeldCallOf(q.Text)
	case contracts.ApproveChange, contracts.ApprovePlan, contracts.ApproveEnd:
		v.NeedsPage = true
	default:
		// The text, or the expectations of the tests, are all that there is to read.
	}
	return v
}
