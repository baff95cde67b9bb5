package core

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pawl-dev/pawl/internal/goal/plan"
	"github.com/pawl-dev/pawl/pkg/clip"
	"github.com/pawl-dev/pawl/pkg/contracts"
	"github.com/pawl-dev/pawl/pkg/lists"
)

const (
	// MaxRepairs is how often a proposal goes back to the model with the validator's findings.
	MaxRepairs = 3
	// MaxClarifications is how many questions the model may ask about a request.
	MaxClarifications = 3
)

// rulesAndWorld returns the rules and the world with all that the goal has heard, of which a result holds only the latest.
func (d *decider) rulesAndWorld() (plan.Rules, contracts.World) {
	rules := d.rules
	world := d.world()
	rules.Later = d.laterSources(d.Observations)
	world.Observations = d.Observations
	return rules, world
}

func (d *decider) startPlanning() {
	switch {
	case d.Terms.Graph.Written:
		if err := d.proposeFirst(d.rules.Spec.PlanFile); err != nil {
			d.end(contracts.Errored, contracts.ReasonInvalidGoal, "The plan is not valid:\n"+err.Error())
		}
	case d.hasModelFor(contracts.Planning):
		d.draft(contracts.Drafted{Stage: contracts.StageInterpret})
	default:
		d.stop(contracts.ReasonNeedsModel, "A plan needs a model. Set a provider's key, name one with --model or --plan-model, or write the plan yourself and give it with --plan-file.")
	}
}

func (d *decider) draft(drafted contracts.Drafted) {
	d.emit(contracts.Event{Drafted: &drafted})
	d.tell(contracts.Place{}, contracts.Entry{Kind: contracts.EntryBrief, Blob: d.Trunk.Decision.Packet})
}

func (d *decider) advancePlanning() {
	switch {
	case d.Result.World == nil || d.isBusyAt(contracts.Place{}):
	case d.Drafting == nil:
		d.advanceReplanning()
	case d.Drafting.Case.Question == "":
		d.askModel(contracts.Place{}, contracts.Planning, false)
	}
}

// onPlanningReply takes the planning model's reply, or sends it back with what is wrong.
func (d *decider) onPlanningReply(ask Ask, thought contracts.Thought) {
	var call contracts.Intent
	if len(thought.Calls) > 0 {
		// The message has the arguments, and a plan is too large to record twice.
		call = thought.Calls[0]
		thought.Calls = slices.Clone(thought.Calls[:1])
		thought.Calls[0].Value = ""
	}
	d.emit(contracts.Event{Request: ask.ID, Thought: &thought})
	if thought.Overflow {
		thought.Failure = &contracts.Failure{Reason: contracts.ReasonBudget, Message: tooLong}
	}
	if call.Tool == contracts.ToolGiveUp {
		thought.Failure = &contracts.Failure{Reason: contracts.ReasonGaveUp, Message: "The model gave up: " + cmp.Or(call.Words, "it gave no reason.")}
	}
	if thought.Failure != nil {
		d.abandon(*thought.Failure)
		return
	}
	switch err := d.takeProposal(call); {
	case err == nil:
	case d.Drafting.replies() > MaxRepairs:
		d.abandon(contracts.Failure{Reason: contracts.ReasonGaveUp, Message: fmt.Sprintf("The model's proposal was still not valid after %d repairs:\n%s", MaxRepairs, err)})
	default:
		d.answerCall(contracts.Place{}, contracts.Entry{Kind: contracts.EntryFindings, Text: err.Error()})
	}
}

func (b Branch) replies() int {
	return len(lists.Without(b.Transcript, func(e contracts.Entry) bool { return !isReply(e) }))
}

var stageTools = map[contracts.Stage]string{
	contracts.StageInterpret: contracts.ToolInterpret, contracts.StagePlan: contracts.ToolPlan,
	contracts.StageAssess: contracts.ToolAssess, contracts.StageReplan: contracts.ToolPatch,
}

// takeProposal emits nothing if it returns an error.
func (d *decider) takeProposal(call contracts.Intent) error {
	switch stage := d.Drafting.Case.Stage; {
	case call.Malformed:
		return errors.New("the call's arguments were not one complete JSON object")
	case stage == contracts.StageInterpret && call.Tool == contracts.ToolClarify:
		return d.clarify(call.Words)
	case call.Tool != stageTools[stage]:
		return fmt.Errorf("reply with one call of the tool %s", stageTools[stage])
	case stage == contracts.StageInterpret:
		return d.takeInterpretation(call.Value)
	case stage == contracts.StagePlan:
		return d.proposeFirst(call.Value)
	case stage == contracts.StageAssess:
		return d.takeAssessment(call.Value)
	default:
		return d.proposePatch(call.Value)
	}
}

// abandon ends a conversation that led nowhere. A plan that is in force stays so.
func (d *decider) abandon(failure contracts.Failure) {
	switch {
	case d.world().Version > 0:
		d.drop(d.Drafting.Case.Cause, failure.Message)
	case failure.Reason == contracts.ReasonGaveUp && d.Terms.Graph.Optional:
		d.planOneStep()
	case failure.Reason == contracts.ReasonGaveUp:
		d.stop(failure.Reason, failure.Message)
	default:
		d.fail(failure)
	}
}

func (d *decider) clarify(question string) error {
	if question == "" || len(d.Answers) >= MaxClarifications {
		return fmt.Errorf("no such question can be put: go by what you have, and call %s", contracts.ToolInterpret)
	}
	d.emit(contracts.Event{Drafted: &contracts.Drafted{Stage: contracts.StageInterpret, Question: question}})
	return nil
}

// onClarification starts again, with what a person said as one more source.
func (d *decider) onClarification(asked string, choice contracts.Choice, text string) {
	if choice != contracts.Tell {
		text = ""
	}
	d.emit(contracts.Event{Sourced: &contracts.Source{Name: fmt.Sprint("answer-", len(d.Answers)+1), Text: text, Asked: clip.Line(asked, maxCause)}})
	d.draft(contracts.Drafted{Stage: contracts.StageInterpret})
}

func (d *decider) takeInterpretation(interpretation contracts.JSON) error {
	rules, _ := d.rulesAndWorld()
	if err := rules.Interpretation(interpretation); err != nil {
		return err
	}
	d.emit(contracts.Event{Interpreted: &interpretation})
	d.draft(contracts.Drafted{Stage: contracts.StagePlan})
	return nil
}

func (d *decider) proposeFirst(document contracts.JSON) error {
	rules, world := d.rulesAndWorld()
	proposal, err := rules.First(document, world)
	if err != nil {
		return err
	}
	// A plan that the user wrote has had their approval.
	if d.Terms.Graph.Written && len(d.Answers) == 0 {
		proposal.Mode = contracts.Automatic
	}
	if d.Terms.Graph.Review {
		proposal.Mode = contracts.Confirm
	}
	return d.propose(proposal)
}
